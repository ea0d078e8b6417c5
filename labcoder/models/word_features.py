"""What the recommended bag of words sees of a sentence and of its place in a document."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.models.bag_of_words import cached_tokens
from labcoder.models.classifier import Documents, flatten
from labcoder.models.terms import (
    Vocabulary,
    lemmas_and_pairs,
    letter_runs,
    opening_lemmas,
    vocabulary,
)

_LENGTHS = np.arange(2, 8)
"""Powers of two."""
_PLACES = 9
_NEAR, _FAR = (-4, -3, -2, 2, 3, 4), range(1, 9)
# How loud each block is beside the sentence's own terms, chosen on validation data.
_LENGTH, _OPENING, _LETTERS = 0.3, 0.5, 0.75
_PLACE, _NEIGHBOUR, _AROUND, _NEIGHBOURS_OPENING, _FAR_OPENINGS = 0.5, 0.4, 0.7, 0.25, 0.35


@dataclass(frozen=True, kw_only=True)
class WordFeatures(Vocabulary):
    """Its own terms are lemmas, then pairs of lemmas."""

    language: Language
    openings: Vocabulary = field(default_factory=Vocabulary)
    letters: Vocabulary = field(default_factory=Vocabulary)

    @classmethod
    def of_words(cls, documents: Documents, language: Language) -> "WordFeatures":
        """Without openings and letters, which double the time that a fit takes."""
        words = vocabulary(lemmas_and_pairs, flatten(documents), language)
        if not words.terms:
            raise UserError("The coded sentences hold no words to learn from.")
        return cls(words.terms, words.rarity, language=language)

    @classmethod
    def learn(cls, documents: Documents, language: Language) -> "WordFeatures":
        texts = flatten(documents)
        return replace(
            cls.of_words(documents, language),
            openings=vocabulary(opening_lemmas, texts, language),
            letters=vocabulary(letter_runs, texts, language),
        )

    @property
    def alone(self) -> int:
        """How many columns, from the first, describe the sentence without its context."""
        return len(self.terms) + len(_LENGTHS) + len(self.openings.terms) + len(self.letters.terms)

    def matrix(self, documents: Documents) -> sparse.csr_matrix:
        texts, language = flatten(documents), self.language
        weighted = self.weighted(lemmas_and_pairs, texts, language)
        words = _unit_rows(weighted[:, : sum(" " not in term for term in self.terms)])
        openings = _unit_rows(self.openings.weighted(opening_lemmas, texts, language))
        sizes = np.log2([len(cached_tokens(text, language)) + 1 for text in texts])
        before = np.array([index for document in documents for index in range(len(document))])
        after = np.array([len(own) - 1 - index for own in documents for index in range(len(own))])

        @cache
        def shift(by: int) -> sparse.csr_matrix:
            rows = np.flatnonzero((before >= -by) & (after >= by))
            return sparse.csr_matrix((np.ones(len(rows)), (rows, rows + by)), (len(texts),) * 2)

        place = (before + 0.5) / (before + after + 1) * (_PLACES - 1)
        ends = [side[:, None] == np.arange(3) for side in (before, after)]
        far = [sum(shift(side * by) for by in _FAR) for side in (-1, 1)]
        blocks = [
            _unit_rows(weighted),
            _LENGTH * _tents(sizes.clip(_LENGTHS[0], _LENGTHS[-1]), _LENGTHS),
            _OPENING * openings,
            _LETTERS * _unit_rows(self.letters.weighted(letter_runs, texts, language)),
            _PLACE * np.hstack([_tents(place, np.arange(_PLACES)), *ends]),
            *(_NEIGHBOUR * shift(side) @ words for side in (-1, 1)),
            _AROUND / len(_NEAR) * sum(map(shift, _NEAR)) @ words,
            *(_NEIGHBOURS_OPENING * shift(side) @ openings for side in (-1, 1)),
            *(_FAR_OPENINGS * _unit_rows(own @ openings) for own in far),
        ]
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr")


def _unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    return normalize(matrix) if all(matrix.shape) else matrix


def _tents(values: Floats, centres: Ints) -> Floats:
    """Each value shared between the two centres beside it."""
    return np.asarray(np.maximum(0, 1 - np.abs(values[:, None] - centres)))
