"""Counting the terms that a bag of words reads in a sentence, and weighting them by rarity."""

import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from labcoder.domain.documents import Language
from labcoder.models.bag_of_words import cached_tokens

START = "^"
"""Pairs with a sentence's first word."""
_OPENING_WORDS, _LETTERS = 5, 4
_NUMBERS: dict[str, int] = defaultdict(itertools.count().__next__)
"""Every trial reads the same sentences, so each is turned into numbers once."""

Count = Callable[[Sequence[str], Language], sparse.csr_matrix]
"""Gives a row for each text, and a column for each of `_NUMBERS`."""
_Split = Callable[[str, Language], Iterable[str]]


def lemmas_and_pairs(texts: Sequence[str], language: Language) -> sparse.csr_matrix:
    return _counts(texts, language, _lemmas_and_pairs)


def opening_lemmas(texts: Sequence[str], language: Language) -> sparse.csr_matrix:
    return _counts(texts, language, _opening)


def letter_runs(texts: Sequence[str], language: Language) -> sparse.csr_matrix:
    """They tie a word to its misspellings and compounds, and keep its ending."""
    written = _counts(texts, language, _as_written)
    used, words = np.flatnonzero(written.getnnz(axis=0)), list(_NUMBERS)
    runs = _counts([words[number] for number in used], language, _runs)
    return written[:, used] @ runs


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str] = field(default_factory=list)
    """Those without a space come first."""
    rarity: list[float] = field(default_factory=list)
    """Each term's inverse document frequency."""

    def weighted(self, count: Count, texts: Sequence[str], language: Language) -> sparse.csr_matrix:
        if not self.terms:
            return sparse.csr_matrix((len(texts), 0))
        columns = [_NUMBERS[term] for term in self.terms]
        matrix = count(texts, language)[:, columns].sorted_indices()
        matrix.data = (1 + np.log(matrix.data)) * np.array(self.rarity)[matrix.indices]
        return matrix


def vocabulary(count: Count, texts: Sequence[str], language: Language) -> Vocabulary:
    """The terms of at least two texts; if there are none, those of one."""
    seen = count(texts, language).getnnz(axis=0)
    numbers = np.flatnonzero(seen >= np.clip(seen.max(initial=0), 1, 2))
    terms = list(_NUMBERS)
    order = sorted(numbers.tolist(), key=lambda number: (" " in terms[number], terms[number]))
    rarity = 1 + np.log((1 + len(texts)) / (1 + seen[order]))
    return Vocabulary([terms[number] for number in order], rarity.tolist())


def _counts(texts: Sequence[str], language: Language, split: _Split) -> sparse.csr_matrix:
    rows = [np.empty((2, 0), np.int32), *(_numbered(text, language, split) for text in texts)]
    (numbers, times), ends = np.concatenate(rows, 1), np.cumsum([row.shape[1] for row in rows])
    return sparse.csr_matrix((times.astype(float), numbers, ends), (len(texts), len(_NUMBERS)))


@cache
def _numbered(text: str, language: Language, split: _Split) -> NDArray[np.int32]:
    """The numbers of a text's terms, and how often each occurs."""
    terms = Counter(split(text, language))
    return np.array([[_NUMBERS[term] for term in terms], list(terms.values())], np.int32)


def _lemmas_and_pairs(text: str, language: Language) -> list[str]:
    words = cached_tokens(text, language)
    return [*words, *map(" ".join, itertools.pairwise([START, *words]))]


def _opening(text: str, language: Language) -> list[str]:
    return cached_tokens(text, language)[:_OPENING_WORDS]


def _as_written(text: str, language: Language) -> list[str]:
    return unicodedata.normalize("NFC", text).casefold().split()


def _runs(word: str, language: Language) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + _LETTERS] for start in range(len(padded) - _LETTERS + 1)]
