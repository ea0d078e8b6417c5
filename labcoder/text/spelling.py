"""Cautious spelling correction: one slip of the keys in a word that nothing else explains."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import simplemma

from labcoder.domain.documents import Language

OWN_WORD_ANSWERS = 3
"""A word in so many different answers belongs to the topic, whatever the lexicon says."""
_SHORTEST, _LONGEST = 5, 30
_CLEAR_LEAD = 5
"""How many times commoner a correction must be than its rival."""
_COMMON_PART = 100
_LINKS = {Language.GERMAN: ("", "s", "n", "en", "e"), Language.ENGLISH: ("",)}
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "ss": "ß"}
# What touches a digit or sits in an address, a formula or a contraction is no word of its own.
_WORD = re.compile(r"(?<![\w@/\\_^'’])[^\W\d_]+(?![\w@/\\_^'’]|\.\w)")
_AFTER_NUMBER = re.compile(r"\d\s?$")


@dataclass(frozen=True)
class Speller:
    language: Language
    own_words: frozenset[str]
    """In lower case. They are never corrected, and win as corrections."""

    @classmethod
    def learn(cls, language: Language, answers: Iterable[str], given: Iterable[str]) -> "Speller":
        """`given` is text by the researcher: task, rubric and word lists."""
        used = Counter(word for answer in set(answers) for word in _words(answer))
        own = {word for word, answers in used.items() if answers >= OWN_WORD_ANSWERS}
        return cls(language, frozenset(own.union(*map(_words, given))))

    def correct(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return _WORD.sub(self._replacement, text)

    def corrections(self, text: str) -> list[tuple[str, str]]:
        """Each word that `correct` changes, and what it becomes."""
        found = _WORD.finditer(unicodedata.normalize("NFC", text))
        return [(word[0], new) for word in found if (new := self._replacement(word)) != word[0]]

    def _replacement(self, match: re.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        plain = word[1:].islower() and _SHORTEST <= len(word) <= _LONGEST
        if not plain or lower in self.own_words:
            return word
        if _AFTER_NUMBER.search(match.string, max(match.start() - 2, 0), match.start()):
            return word  # Most likely a unit.
        if _is_right(lower, self.language):
            return word
        lexicon, near = _lexicon(self.language), _near(lower, self.language)
        known = self.own_words & near or filter(lexicon.__getitem__, near)
        ranked = sorted(known, key=lambda own: (-lexicon[own], own))
        if not ranked or (ranked[1:] and lexicon[ranked[0]] < _CLEAR_LEAD * lexicon[ranked[1]]):
            return word
        return ranked[0].capitalize() if word[0].isupper() else ranked[0]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(unicodedata.normalize("NFC", text).lower()))


@cache
def _lexicon(language: Language) -> Any:
    from spellchecker import SpellChecker  # Reading its word list takes a second.

    return SpellChecker(language=language.value, distance=1)


def _near(word: str, language: Language) -> set[str]:
    """A changed first letter is rarely a slip."""
    lexicon = _lexicon(language)
    if language is Language.GERMAN:
        retyped = {word.replace(typed, letter) for typed, letter in _UMLAUTS.items()}
        if meant := set(filter(lexicon.__getitem__, retyped)):
            return meant
    return {own for own in lexicon.edit_distance_1(word) if own[0] == word[0]}


@cache
def _is_right(word: str, language: Language) -> bool:
    known = _lexicon(language)[word] or simplemma.is_known(word, lang=language.value)
    return bool(known) or _is_compound(word, language)


@cache
def _is_compound(word: str, language: Language) -> bool:
    lexicon = _lexicon(language)

    def is_part(forms: Sequence[str]) -> bool:
        return any(len(form) >= 4 and lexicon[form] >= _COMMON_PART for form in forms)

    return any(
        is_part([word[:cut].removesuffix(link) for link in _LINKS[language]])
        and (is_part([word[cut:]]) or _is_compound(word[cut:], language))
        for cut in range(4, len(word) - 3)
    )
