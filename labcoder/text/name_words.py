"""Words that help to tell a person's name from other words. All are plain: see `plain`."""

import re
import unicodedata
from functools import lru_cache
from importlib.resources import files

WORD = re.compile(r"[^\W\d_⁰¹²³⁴-⁹₀-₉]+(?:[\u0300-\u036f]+[^\W\d_⁰¹²³⁴-⁹₀-₉]*)*")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


@lru_cache(maxsize=200_000)
def plain(word: str) -> str:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", word.casefold().translate(_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def spellings(word: str) -> set[str]:
    """“Müller” is typed as “muller” and as “mueller”."""
    return {plain(word), plain(unicodedata.normalize("NFC", word).lower().translate(_SPELLED_OUT))}


def _listed(name: str) -> frozenset[str]:
    text = (files("labcoder") / "resources" / "names" / f"{name}.txt").read_text(encoding="utf-8")
    words = (
        word for line in text.splitlines() if not line.startswith("#") for word in line.split()
    )
    return frozenset(spelling for word in words for spelling in spellings(word))


def _words(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


USUAL_NAMES = _listed("usual")
WORD_NAMES = _listed("also-words")
EPONYMS = _listed("eponyms")
NOT_PEOPLE = _listed("not-people")

PARTICLES = _words(
    "al bin da de del della den der di do dos du el ibn la le mc o ten ter van von zu"
)
TITLES = _words("dr frau herr herrn miss mr mrs ms mx prof professor professorin")
ROLES = _words("""
    author authors by classmate friend instructor member members name named names partner partners
    signed ta teacher teammate thanks tutor
    betreuer betreuerin freund freundin heiße heißt mitglieder mitschüler mitschülerin namen
    partnerin protokollant protokollantin tutorin
""")
DEEDS = _words("""
    also and asked did does drew found got had has held is kept let made put ran read said saw says
    set then thinks thought told took was went will would wrote
    hat hatte hielt ist las maß meint meinte sagt sagte schrieb und war wird
""")
"""What follows a person at the start of a sentence."""

SYMBOLS = _words("ag al ba bo ca co cu fe ga ha he ho la li lu ma mo mu na ne ni nu pa pi si ti xi")
"""Short names that are also elements, units or Greek letters."""


def is_listed_name(word: str) -> bool:
    return any(plain(word) in names for names in (USUAL_NAMES, WORD_NAMES, EPONYMS))
