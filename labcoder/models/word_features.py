"""What the recommended bag of words sees of a sentence and of its place in a document."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.models.bag_of_words import cached_tokens
from labcoder.models.classifier import Documents, flatten

START = "^"
"""Pairs with a sentence's first word."""
_LENGTHS = np.arange(2, 8)
"""Powers of two."""
_PLACES = 9
_NEAR = (-4, -3, -2, 2, 3, 4)
# How loud each block is beside the sentence's own terms, chosen on validation data.
_LENGTH, _PLACE, _NEIGHBOUR, _AROUND = 0.3, 0.5, 0.4, 0.7
_NUMBERS: dict[str, int] = defaultdict(itertools.count().__next__)
"""Every trial reads the same sentences, so each is turned into numbers once."""


@dataclass(frozen=True)
class WordFeatures:
    language: Language
    terms: list[str]
    """Single words, then pairs of words."""
    rarity: list[float]
    """Each term's inverse document frequency."""

    @classmethod
    def learn(cls, documents: Documents, language: Language) -> "WordFeatures":
        texts = flatten(documents)
        seen = _counts(texts, language).getnnz(axis=0)
        numbers = np.flatnonzero(seen > min(seen.max(initial=0) - 1, 1))
        if not seen.any():
            raise UserError("The coded sentences hold no words to learn from.")
        terms = list(_NUMBERS)
        order = sorted(numbers.tolist(), key=lambda number: (" " in terms[number], terms[number]))
        kept = [terms[number] for number in order]
        rarity = 1 + np.log((1 + len(texts)) / (1 + seen[order]))
        return cls(language, kept, rarity.tolist())

    @property
    def alone(self) -> int:
        """How many columns, from the first, describe the sentence without its context."""
        return len(self.terms) + len(_LENGTHS)

    def matrix(self, documents: Documents) -> sparse.csr_matrix:
        texts = flatten(documents)
        columns = [_NUMBERS[term] for term in self.terms]
        weighted = _counts(texts, self.language)[:, columns].sorted_indices()
        weighted.data = (1 + np.log(weighted.data)) * np.array(self.rarity)[weighted.indices]
        singles = sum(" " not in term for term in self.terms)
        words = _unit_rows(weighted[:, :singles])
        sizes = np.log2([len(cached_tokens(text, self.language)) + 1 for text in texts])
        before = np.array([index for document in documents for index in range(len(document))])
        after = np.array([len(own) - 1 - index for own in documents for index in range(len(own))])

        def shift(by: int) -> sparse.csr_matrix:
            rows = np.flatnonzero((before >= -by) & (after >= by))
            return sparse.csr_matrix((np.ones(len(rows)), (rows, rows + by)), (len(texts),) * 2)

        place = (before + 0.5) / (before + after + 1) * (_PLACES - 1)
        ends = [side[:, None] == np.arange(3) for side in (before, after)]
        blocks = [
            _unit_rows(weighted),
            _LENGTH * _tents(sizes.clip(_LENGTHS[0], _LENGTHS[-1]), _LENGTHS),
            _PLACE * np.hstack([_tents(place, np.arange(_PLACES)), *ends]),
            _NEIGHBOUR * shift(-1) @ words,
            _NEIGHBOUR * shift(1) @ words,
            _AROUND / len(_NEAR) * sum(map(shift, _NEAR)) @ words,
        ]
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr")


def _counts(texts: Sequence[str], language: Language) -> sparse.csr_matrix:
    """A column for each of `_NUMBERS`."""
    rows = [np.empty((2, 0), np.int32), *(_terms(text, language) for text in texts)]
    (numbers, times), ends = np.concatenate(rows, 1), np.cumsum([row.shape[1] for row in rows])
    return sparse.csr_matrix((times.astype(float), numbers, ends), (len(texts), len(_NUMBERS)))


@cache
def _terms(text: str, language: Language) -> NDArray[np.int32]:
    """The numbers of a text's terms, and how often each occurs."""
    words = cached_tokens(text, language)
    terms = Counter([*words, *map(" ".join, itertools.pairwise([START, *words]))])
    return np.array([[_NUMBERS[term] for term in terms], list(terms.values())], np.int32)


def _unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    return normalize(matrix) if all(matrix.shape) else matrix


def _tents(values: Floats, centres: Ints) -> Floats:
    """Each value shared between the two centres beside it."""
    return np.asarray(np.maximum(0, 1 - np.abs(values[:, None] - centres)))
