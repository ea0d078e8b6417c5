"""The recommended bag of words for answers: ridge regression on runs of letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.names import fold
from labcoder.domain.progress import OnProgress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import TrainSettings
from labcoder.domain.scoring import is_telling
from labcoder.models.classifier import ModelFacts, OnStep
from labcoder.models.scoring.scorer import Answers, Scores, ScoringLesson
from labcoder.stats.grading import Grading

INNER_FOLDS = 8
_PENALTY, _LENGTH = 0.7, 0.3
_HASHES = HashingVectorizer(
    analyzer="char_wb", ngram_range=(2, 5), n_features=2**22, alternate_sign=False, norm=None
)
"""Hashed, so that the saved weights hold none of the students' words."""


@dataclass(frozen=True)
class Regression:
    """For one item."""

    hashes: Ints
    weights: Floats
    """One for each hash, one for the length, and the intercept."""
    top: int
    """The scale's highest level."""

    @classmethod
    def learn(
        cls, texts: Sequence[str], levels: Ints, top: int, inverse_penalty: float
    ) -> tuple["Regression", Floats]:
        """Also returns each answer's score from a regression that did not learn from it."""
        matrix = _features(texts)
        hashes = np.unique(matrix.indices).astype(np.int64)
        # A typical answer gets a vector of length 1, so that the penalty suits any item.
        unit = 1 / np.sqrt(max(matrix.multiply(matrix).sum() / len(texts), 1))
        lengths = _lengths(texts)
        per_length = _LENGTH / max(lengths.std(), 0.1)
        own = sparse.hstack([unit * matrix[:, hashes], per_length * lengths[:, None]], "csr")
        ridge = Ridge(_PENALTY / inverse_penalty, solver="sparse_cg", tol=1e-3)
        folds, unseen = _inner_folds(texts), np.full(len(texts), levels.mean())
        # The problems are too small to gain from threads, and they stall on a busy computer.
        with threadpool_limits(1):
            for inside in (folds == number for number in np.unique(folds) if folds.any()):
                unseen[inside] = ridge.fit(own[~inside], levels[~inside]).predict(own[inside])
            ridge.fit(own, levels)
        weights = [*ridge.coef_[:-1] * unit, ridge.coef_[-1] * per_length, ridge.intercept_]
        return cls(hashes, np.array(weights), top), _bounded(unseen, top)

    def scores(self, texts: Sequence[str]) -> Floats:
        letters = _features(texts)[:, self.hashes] @ self.weights[:-2]
        return _bounded(letters + _lengths(texts) * self.weights[-2] + self.weights[-1], self.top)


class LetterScorer:
    """It needs no validation answers to itself, so it learns from those too."""

    def __init__(self, settings: TrainSettings) -> None:
        self._settings = settings
        self.regressions: dict[int, Regression] = {}
        self.gradings: dict[int, Grading] = {}
        self.checked: dict[int, Floats] = {}
        """After `fit`, the validation answers' scores."""

    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        errors = []
        for item, question in lesson.questions.items():
            (texts, levels), size = lesson.together(item), len(question.levels)
            self.regressions[item], unseen = Regression.learn(
                texts, levels, size - 1, self._settings.inverse_penalty
            )
            self.gradings[item] = Grading.learn(unseen, levels, size, levels)
            self.checked[item] = unseen[len(lesson.training.levels[item]) :]
            errors.append(np.mean((unseen - levels) ** 2))
        on_step(1, float(np.mean(errors)))
        return {item: Scores.graded(self.gradings[item], own) for item, own in self.checked.items()}

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]:
        found = {
            item: Scores.graded(self.gradings[item], self.regressions[item].scores(texts))
            for item, texts in answers.items()
        }
        on_progress(1)
        return found

    def facts(self, answers: Answers) -> ModelFacts:
        return ModelFacts(sum(len(own.weights) for own in self.regressions.values()), "cpu")

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        (folder / "gradings.json").write_text(to_json(_Saved(self.gradings)), "utf-8")
        arrays = {
            f"{item}:{name}": values
            for item, own in self.regressions.items()
            for name, values in (("hashes", own.hashes), ("weights", own.weights))
        }
        save_file(arrays, folder / "letters.safetensors")

    def load(self, folder: Path) -> Self:
        self.gradings = from_json(_Saved, (folder / "gradings.json").read_bytes()).gradings
        saved = load_file(folder / "letters.safetensors")
        self.regressions = {
            item: Regression(saved[f"{item}:hashes"], saved[f"{item}:weights"], len(own.cuts))
            for item, own in self.gradings.items()
        }
        return self


@dataclass(frozen=True)
class _Saved:
    gradings: dict[int, Grading]


def _inner_folds(texts: Sequence[str]) -> Ints:
    """Copies of a text share a fold."""
    numbers: dict[str | int, int] = {}
    keys = (fold(text) if is_telling(text) else row for row, text in enumerate(texts))
    return np.array([numbers.setdefault(key, len(numbers)) % INNER_FOLDS for key in keys])


def _features(texts: Sequence[str]) -> sparse.csr_matrix:
    """Which runs of letters an answer has. A longer answer counts for more, but not in full."""
    rows = [np.empty(0, np.int32), *map(_hashes, texts)]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(sizes.clip(1) ** -0.25, sizes)
    shape = (len(texts), _HASHES.n_features)
    return sparse.csr_matrix((values, np.concatenate(rows), sizes.cumsum()), shape)


@cache
def _hashes(text: str) -> NDArray[np.int32]:
    """Every trial reads the same answers."""
    return np.array(_HASHES.transform([text]).indices, np.int32)


def _lengths(texts: Sequence[str]) -> Floats:
    return np.log([len(text) + 1.0 for text in texts])


def _bounded(scores: Floats, top: int) -> Floats:
    """A very long answer must not run far off the scale."""
    return np.asarray(scores.clip(-0.15 * top, 1.15 * top))
