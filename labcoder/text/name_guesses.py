"""Guessing which words are names that no roster lists. A person decides on each."""

import re
from collections.abc import Iterator
from functools import lru_cache

from labcoder.domain.documents import Language
from labcoder.domain.people import Ground
from labcoder.text import name_words as words
from labcoder.text.lexicon import is_common, is_compound, is_proper_noun, is_slip, is_word
from labcoder.text.name_words import WORD, plain
from labcoder.text.placeholders import PLACEHOLDER
from labcoder.text.sentence_words import LABELS, OPENERS

_CAPITALISED = re.compile(r"(?:Ma?c|D[aei]|L[ae])?[^\W\d_a-z][^\W\d_A-Z]+")
_STARTS = re.compile(r"(?:^|[.!?] )[\W\d]*$")
_LONGEST_GERMAN_NAME = 12
_SURELY_NAMES = words.USUAL_NAMES - words.NOT_PEOPLE
_NAME_COLUMN = re.compile(
    r"(?:^|[ _]|first|last|full|sur|vor|nach|student|user)names?$"
    r"|^(?:partners?|students?|schüler(?:in)?|authors?|participant|person|respondent|)$"
)
_INTRODUCED = re.compile(
    r"\b(?:(?:names?|namen|partners?|partnerin|members|mitglieder|authors?) ?: ?([^.:=]{3,100})"
    r"|(?:me|ich) (?:and|und) (\w+)|(\w+) (?:and|und) (?:i|me|ich)\b)",
    re.IGNORECASE,
)
_MONTHS = {"jan", "april", "may", "mai", "june", "juni", "juli", "august"}
"""Those that are names too."""
_DAY = re.compile(r"\d\.? $")
_NOUN_ENDINGS = ("s", "heit", "keit", "ung", "ik", "anz", "enz", "chen", "ion", "ität")
_MIXED = re.compile(r"[^\W_]*\d[^\W_]*")
"""A random id holds runs of letters that look like names."""


def guesses(text: str, language: Language) -> Iterator[tuple[str, Ground]]:
    found = WORD.findall(text)
    if ":" in text or not {"I", "i", "me", "Me", "ich", "Ich"}.isdisjoint(found):
        yield from ((word, Ground.PLACE) for word in _introduced(text, language))
    if all(_is_ordinary(word, language, first=not n) for n, word in enumerate(found)):
        return
    tokens, after_name = list(WORD.finditer(text)), False
    for index, token in enumerate(tokens):
        if PLACEHOLDER.match(text, max(token.start() - 1, 0)):
            after_name = token[0] == "NAME"
            continue
        previous = tokens[index - 1] if index else None
        following = tokens[index + 1][0] if index + 1 < len(tokens) else ""
        ground = _ground(token, previous, following, after_name, language)
        after_name = bool(ground) and (language is Language.ENGLISH or ground is not Ground.UNKNOWN)
        if ground:
            yield token[0], ground


def label_guesses(title: str, value: str, language: Language) -> Iterator[str]:
    """In a respondent's id or an attribute's value, which is often no sentence."""
    names_people = _NAME_COLUMN.search(title.casefold())
    value = PLACEHOLDER.sub("", value)
    alone = WORD.findall(_MIXED.sub("", value))
    for word in WORD.findall(value):
        key, spelled = plain(word), word.istitle() or (names_people and word.islower())
        unusual = spelled and word in alone and _is_unusual(word, language)
        if key in _SURELY_NAMES or unusual or (names_people and key in words.WORD_NAMES):
            yield word
    if " " in value and (names_people or len(value.split()) > 3):
        yield from (word for word, _ in guesses(value, language))


def _introduced(text: str, language: Language) -> Iterator[str]:
    """Where the words around it promise a person, a name shows without its capital too."""
    for found in _INTRODUCED.finditer(PLACEHOLDER.sub("", text)):
        for word in WORD.findall(found[found.lastindex or 0]):
            if not word.istitle() and (
                _is_unusual(word, language) or (found[1] and plain(word) in words.WORD_NAMES)
            ):
                yield word


def _is_unusual(word: str, language: Language) -> bool:
    if len(word) < 4 or plain(word) in words.NOT_PEOPLE or plain(word) in words.EPONYMS:
        return False
    known = any(is_word(word, own) for own in {language, Language.ENGLISH})
    return not (known or (language is Language.GERMAN and is_compound(word, language)))


@lru_cache(maxsize=200_000)
def _is_ordinary(word: str, language: Language, first: bool) -> bool:
    """Whatever stands around it. Most sentences have only such words."""
    key = plain(word)
    if key in words.USUAL_NAMES:
        return False
    if not _CAPITALISED.fullmatch(word):
        return True
    return first and key not in words.WORD_NAMES and is_word(word, language)


def _ground(
    token: re.Match[str],
    previous: re.Match[str] | None,
    following: str,
    after_name: bool,
    language: Language,
) -> Ground | None:
    word, key, text = token[0], plain(token[0]), token.string
    gap = text[previous.end() : token.start()] if previous else ""
    before = plain(previous[0]) if previous else ""
    dated = re.match(r"\.? ?\d", text[token.end() : token.end() + 3]) or _DAY.search(gap)
    if dated and key in _MONTHS:
        return None
    if key in words.USUAL_NAMES and not (len(word) < 4 and word.isupper()):
        return None if word.islower() and is_word(word, language) else Ground.USUAL
    if not (word[0].isupper() and _CAPITALISED.fullmatch(word)) or key in words.TITLES:
        return None
    if before in words.TITLES and gap in (" ", ". ") and previous and previous[0].istitle():
        return Ground.PLACE
    if key in OPENERS[language] or key in LABELS or text[token.end() : token.end() + 1].isdigit():
        return None
    english, known = language is Language.ENGLISH, is_word(word, language)
    introduced = before in words.ROLES and gap in (" ", ", ", ": ") and before != "by"
    # After a German name, a noun has a capital too.
    surname = english or not known or text[token.end() :] in ("", ".")
    surname = surname and not (known and text[token.end() : token.end() + 1] == ":")
    if introduced or (after_name and gap in (" ", "-", "] ") and surname):
        return Ground.PLACE
    if key in words.NOT_PEOPLE or len(word) < 3:
        return None
    if key in words.EPONYMS:
        does = following.endswith("ed") or following in ("said", "held", "took", "hat")
        return Ground.USUAL if does and not known and text[token.end()] == " " else None
    acts = plain(following) in words.DEEDS or following.endswith(("ed", "te")) or following == "s"
    accompanies = before in ("with", "mit", "von")
    starts = _STARTS.search(text[max(0, token.start() - 8) : token.start()]) and (
        not previous or gap.strip()[:1] in tuple(".!?")
    )
    if key in words.WORD_NAMES:
        subject = not following or following.endswith("s") or text[token.end()] == ":"
        likely = (subject or not starts) if english else not known
        return Ground.USUAL if acts or accompanies or likely else None
    if not english and key[-1] == "s" and key[:-1] in _SURELY_NAMES and not known:
        return Ground.USUAL
    if not english:
        if is_proper_noun(word) and (acts or not known or accompanies):
            return Ground.UNKNOWN
        plainly = is_word(word, Language.ENGLISH) or is_compound(word, language)
        # The German dictionary has many names, but not in the forms that nouns take.
        named = accompanies or (starts and acts) or not word.endswith(_NOUN_ENDINGS)
        if known and named and not (plainly or is_common(word, language)):
            return Ground.PLACE
        known = known or plainly or len(word) > _LONGEST_GERMAN_NAME
    if known or (starts and not acts and not is_proper_noun(word) and is_compound(word, language)):
        return None
    usual = is_proper_noun(word) or accompanies or (english and (acts or not starts))
    return Ground.UNKNOWN if usual or not is_slip(word, language) else None
