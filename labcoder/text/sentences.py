"""Splitting a paragraph of lab notes into sentences.

Every mark that could end a sentence is judged by rules for how students write: units, missing
spaces, lower-case starts and ad hoc abbreviations. Where the rules have no evidence, yasbd decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from labcoder.domain.documents import Language
from labcoder.text import sentence_words as words
from labcoder.text.lexicon import is_clipped, is_common, is_word
from labcoder.text.lines import join_wrapped
from labcoder.text.name_words import TITLES, is_listed_name

if TYPE_CHECKING:
    from yasbd import BoundaryDetector

# yasbd's time is quadratic on runs of dots, so it sees one window at a time, with a margin.
_WINDOW = 500
_MARGIN = 100
_CONTEXT = 60

# A mark, then closing quotes, brackets and raised citation numbers.
_MARK = re.compile(r"[.!?…]+(?:[\"'”’“»«)\]⁰¹²³⁴-⁹]+(?= |$)|\)(?=[A-Z]))?")
_ENCLOSED = re.compile(
    r"\([^()]{1,300}\)|„[^„“”\"]{1,300}[“”\"]|(?<![^ (])[\"“][^\"“”]{1,300}[\"”](?!\w)"
)
_NEXT_WORD = re.compile(r"[(\"“„'‘]?([^\W_]*)")
_NUMBER = re.compile(r"[\d⁰¹²³⁴-⁹½¼¾]\)?$")
_NUMBER_WITH_UNIT = re.compile(r"\d(?!(?:st|nd|rd|th)$)[^\W\d]+$|[/°%²³]")
_ITEM_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*[a-z]?|[A-Za-z]|[IVX]{1,4}|[ivx]{1,4}")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.(?:0?[1-9]|1[0-2])")
_ADDRESS = re.compile(r"://|www\.|@|\\")
_SYMBOL_AS_SUBJECT = re.compile(r" [^\W\d] (?:=|[a-z]+(?:s|ed|t)\b)")
_VOWEL = re.compile(r"[aeiouyäöü]")


@dataclass(frozen=True)
class _Place:
    """A period and what stands around it."""

    language: Language
    before: list[str]
    """The last few words of the sentence so far."""
    after: str

    @property
    def word(self) -> str:
        return self.before[-1].lstrip("([\"“„'‘~")

    @property
    def previous(self) -> str:
        return self.before[-2].lstrip("(") if len(self.before) > 1 else ""

    @property
    def following(self) -> str:
        match = _NEXT_WORD.match(self.after.lstrip())
        return match[1] if match else ""

    @property
    def opener_follows(self) -> bool:
        is_initial = len(self.following) == 1 and self.after.lstrip()[1:2] == "."
        return self.following.lower() in words.OPENERS[self.language] and not is_initial

    @property
    def capital_opener_follows(self) -> bool:
        return self.opener_follows and self.following[0].isupper()

    @property
    def is_unit(self) -> bool:
        word = self.word.lower()
        symbol = len(word) <= 2 and word not in words.ABBREVIATIONS[self.language]
        unit = word in words.UNITS or (symbol and word.isalpha())
        after_number = unit and _NUMBER.search(self.previous)
        return bool(after_number or _NUMBER_WITH_UNIT.search(self.word))

    @property
    def is_abbreviation(self) -> bool:
        word = self.word.lower()
        clipped = self.word.islower() and word.isascii() and word.isalpha()
        return (
            word in words.ABBREVIATIONS[self.language]
            or _DOTTED.fullmatch(word) is not None
            or (clipped and len(word) > 1 and not _VOWEL.search(word))
            or (len(word) > 3 and is_clipped(self.word, self.language))
        )


def split_sentences(text: str, language: Language) -> list[str]:
    """The sentences of one paragraph. Nothing changes but white space, which is collapsed."""
    lines = join_wrapped(text.splitlines())
    return [sentence for line in lines for sentence in _sentences(line, language)]


def _sentences(text: str, language: Language) -> Iterator[str]:
    enclosed = {
        index for span in _ENCLOSED.finditer(text) for index in range(span.start() + 1, span.end())
    }
    start = 0
    for mark in _MARK.finditer(text):
        end = mark.end()
        before = text[max(start, mark.start() - _CONTEXT) : mark.start()].split()
        if end == len(text) or end in enclosed or not before:
            continue
        place = _Place(language, before, text[end : end + _CONTEXT])
        verdict = _ends_sentence(mark[0], place, lower_case_start=text[start].islower())
        if _yasbd_ends_sentence(text, end, language) if verdict is None else verdict:
            yield text[start:end]
            start = end + (text[end] == " ")
    yield text[start:]


def _ends_sentence(mark: str, place: _Place, *, lower_case_start: bool) -> bool | None:
    """None where the rules have no evidence."""
    if place.after.lstrip()[0] in ".,;:!?)=":
        return False
    if mark in {"?)", "!)"}:  # usually an aside: "we got 3 (why?) N"
        return place.capital_opener_follows
    if not place.after.startswith(" "):
        return _ends_without_space(mark, place)
    if mark.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹") == ".":
        return _period_ends_sentence(place, lower_case_start=lower_case_start)
    if set(mark) <= set("?!"):
        return True
    return None


def _ends_without_space(mark: str, place: _Place) -> bool:
    """Tells "fell.We" from "1.5", "data.csv", "z.B." and "N.m"."""
    word, following = place.word, place.following
    if _ADDRESS.search(word) or not place.after[0].isalpha():
        return False
    if mark == "." and (_is_leading(place) or _is_label(place)):
        return False
    if len(following) == 1:
        return following in {"I", "A"} and place.after[1:2] in " '’" and word[-2:].islower()
    if place.capital_opener_follows:
        return not _is_ordinal(place)
    whole_word = len(word) > 2 and word[-2:].isalpha() and not place.is_abbreviation
    if following.islower():
        # "it" is also the end of a web address.
        return whole_word and following in words.UNSPACED_OPENERS
    return following.istitle() and (whole_word or place.is_unit or word.endswith(")"))


def _period_ends_sentence(place: _Place, *, lower_case_start: bool) -> bool | None:
    word, following = place.word, place.following
    if _is_leading(place) or _is_label(place):
        return False
    if place.capital_opener_follows:
        return True
    if place.is_unit:
        # German shortens its units of time with a period: "nach 5 Min. war".
        if (
            place.language is Language.GERMAN
            and word.lower() in words.TIMES
            and following.islower()
        ):
            return _sure_opener_follows(place)
        return following not in words.AFTER_MEASURES
    if place.is_abbreviation:
        return _abbreviation_ends_sentence(place)
    if word.isdecimal() and len(word) <= 2:
        return _number_ends_sentence(place)
    if len(word) == 1 and word.isalpha():
        return _letter_ends_sentence(place)
    if place.language is Language.GERMAN and _DAY_AND_MONTH.fullmatch(word):
        return False
    if following.islower():
        if is_word(word, place.language) and following not in words.CONTINUATIONS:
            return True
        # Amid capitalised sentences, a short unknown word is more likely an abbreviation.
        return lower_case_start or place.opener_follows or len(word) > 6 or not word.isalpha()
    if following[:1].islower() or word.lower() in words.PLAIN_WORDS or word[-1:].isdecimal():
        return True
    whole = len(word) > 3 and word.islower() and is_word(word, place.language)
    return (whole and following[:1].isupper()) or None


def _is_leading(place: _Place) -> bool:
    """Whether the word is an abbreviation such as "approx." or a part of "z. B."."""
    leading = words.LEADING_ABBREVIATIONS[place.language]
    word = place.word.lower()
    return not leading.isdisjoint(
        (word, place.previous.lower() + word, f"{word}.{place.following.lower()}")
    )


def _is_label(place: _Place) -> bool:
    """Whether the period closes the number of a list item or a caption."""
    if not _ITEM_NUMBER.fullmatch(place.word):
        return False
    opens_list = place.word in ("1", "a") and place.previous.endswith(":")
    is_caption = len(place.before) == 2 and place.previous.lower().rstrip(".") in words.LABELS
    return len(place.before) == 1 or opens_list or is_caption


def _is_ordinal(place: _Place) -> bool:
    return (
        place.language is Language.GERMAN
        and place.word.isdecimal()
        and place.previous.lower() in words.BEFORE_ORDINALS
    )


def _sure_opener_follows(place: _Place) -> bool:
    single_letter = place.after.lstrip()[1:2] == "."  # the "i" of "i. d. R."
    return place.following in words.SURE_OPENERS and not single_letter


def _abbreviation_ends_sentence(place: _Place) -> bool | None:
    # A capital shows nothing in German, where it may be a noun: "die max. Auslenkung".
    if place.following.istitle() and place.language is Language.ENGLISH:
        return None
    return place.word.lower() in {"etc", "usw"} and (
        place.following.istitle() or _sure_opener_follows(place)
    )


def _letter_ends_sentence(place: _Place) -> bool | None:
    """A variable can end a sentence; an initial or a part of "u. a." cannot."""
    is_value = place.previous in words.COPULAS and place.word.isupper()
    if _SYMBOL_AS_SUBJECT.match(place.after) or (is_value and place.following.istitle()):
        return len(place.following) > 1 or place.after[2:3] != "."
    if place.following.islower():
        return _sure_opener_follows(place)
    if place.word.isupper() and _is_no_initial(place):
        return True
    if place.language is Language.GERMAN and place.word == "u":  # "und"
        return False
    # German names a quantity before its symbol: "die Höhe h".
    named = place.language is Language.GERMAN and place.previous.istitle()
    is_symbol = named and place.word.islower() and place.word not in "fosuvz"
    return is_symbol or place.previous.lower() in words.LABELS or None


def _is_no_initial(place: _Place) -> bool:
    """An initial stands beside a name, a title or another initial; an ordinary word is none."""
    previous, following = place.previous.rstrip("."), place.following
    beside = is_listed_name(previous) or previous.lower() in TITLES or is_listed_name(following)
    if beside or (len(previous) == 1 and place.previous.endswith(".")):
        return False
    return len(following) > 1 and following.istitle() and is_common(following, place.language)


def _number_ends_sentence(place: _Place) -> bool | None:
    if _is_ordinal(place):
        return False
    labelled = place.previous.lower().rstrip(".") in words.LABELS or place.previous in words.COPULAS
    if place.following.islower():
        return _sure_opener_follows(place) or place.previous in words.COPULAS
    return labelled or None


def _yasbd_ends_sentence(text: str, end: int, language: Language) -> bool:
    window = end - end % _WINDOW
    offset = max(0, window - _MARGIN)
    return end - offset in _yasbd_ends(text[offset : window + _WINDOW + _MARGIN], language)


@lru_cache(maxsize=1)
def _yasbd_ends(text: str, language: Language) -> frozenset[int]:
    return frozenset(len(text[:end].rstrip()) for end in _detector(language).detect(text))


@cache
def _detector(language: Language) -> "BoundaryDetector":
    from yasbd import BoundaryDetector  # slow to load, and most commands never split

    return BoundaryDetector(language.value)
