"""The recommended bag of words: weighted words and pairs, read in context, and calibrated."""

import hashlib
import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Switch, TrainSettings
from labcoder.models.classifier import Documents, Lesson, ModelFacts, OnStep, in_pieces
from labcoder.models.tuned import Tuned
from labcoder.models.word_features import WordFeatures

_NEVER = -10.0
"""The score of a level that no training sentence has."""
_SEGMENTS_AT_ONCE = 20_000
"""A sentence has hundreds of features, too many to hold for a whole study."""


@dataclass(frozen=True)
class _Saved:
    features: WordFeatures
    tuned: list[Tuned]
    checked: tuple[str, ...] = ()
    """Digests of the validation documents."""


class ContextBag:
    """If it is refitted, the validation documents keep the outputs of the draft that had not seen
    them, so that validation figures stay honest."""

    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings, self._language = settings, language
        self.tuned: list[Tuned] = []
        self._weights: list[Floats] = []
        """For each code: a row for each feature and the intercept, a column for each level."""
        self._drafts: list[Floats] = []
        self._checked: tuple[str, ...] = ()

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        training, validation = lesson.training, lesson.validation
        self._features = features = WordFeatures.learn(training.documents, self._language)
        taught, checked = features.matrix(training.documents), features.matrix(validation.documents)
        choices = {Switch.AUTO: (False, True), Switch.ON: (True,), Switch.OFF: (False,)}
        self.tuned, self._weights, self._drafts, losses = [], [], [], []
        self._checked = tuple(sorted(set(map(_digest, validation.documents)))) * lesson.refit
        for code, levels in enumerate(lesson.levels):
            own, labels = taught[training.read(code)], training.judged(code)[1]
            rows, candidates = validation.read(code), []
            truth = validation.labels[rows, code]
            # The problems are too small to gain from threads, and they stall on a busy computer.
            with threadpool_limits(1):
                for context in choices[self._settings.context]:
                    used = own if context else own[:, : features.alone]
                    weights = self._regress(used, labels, levels)
                    tuned = Tuned.on([_scores(checked[rows], weights)], truth, context)
                    candidates.append((tuned, weights))
                tuned, weights = min(candidates, key=lambda pair: pair[0].calibration.loss)
                if lesson.refit:
                    self._drafts.append(weights)
                    both = sparse.vstack([own, checked[rows]], "csr")[:, : len(weights) - 1]
                    weights = self._regress(both, np.append(labels, truth), levels)
            self.tuned.append(tuned)
            self._weights.append(weights)
            logs = log_softmax(_scores(own, weights), axis=1)[np.arange(len(labels)), labels]
            losses.append(-logs.mean())
        on_step(1, float(np.mean(losses)))

    def scores(self, documents: Documents) -> list[Floats]:
        """For each code, uncalibrated: a row for each segment and a column for each level."""
        parts = [self._score_piece(piece) for _, piece in in_pieces(documents, _SEGMENTS_AT_ONCE)]
        return [np.vstack(own) for own in zip(*parts or [self._score_piece([])], strict=True)]

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        pairs = zip(self.tuned, self.scores(documents), strict=True)
        outputs = np.hstack([tuned.outputs([scores]) for tuned, scores in pairs])
        on_progress(1)
        return outputs

    def facts(self, documents: Documents) -> ModelFacts:
        parameters = sum(int(np.count_nonzero(weights)) for weights in self._weights)
        return ModelFacts(parameters, "cpu", tunings=tuple(each.tuning for each in self.tuned))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        saved = _Saved(self._features, self.tuned, self._checked)
        (folder / "words.json").write_text(to_json(saved), "utf-8")
        _write(folder / "weights.safetensors", self._weights)
        if self._checked:
            _write(folder / "drafts.safetensors", self._drafts)

    def load(self, folder: Path) -> Self:
        saved = from_json(_Saved, (folder / "words.json").read_bytes())
        self._features, self.tuned, self._checked = saved.features, saved.tuned, saved.checked
        self._weights = _read(folder / "weights.safetensors")
        self._drafts = _read(folder / "drafts.safetensors") if saved.checked else []
        return self

    def _score_piece(self, documents: Documents) -> list[Floats]:
        matrix, known = self._features.matrix(documents), set(self._checked)
        scores = [_scores(matrix, weights) for weights in self._weights]
        if known:
            checked = [_digest(document) in known for document in documents]
            rows = np.flatnonzero(np.repeat(checked, list(map(len, documents))))
            for own, draft in zip(scores, self._drafts, strict=True):
                own[rows] = _scores(matrix[rows], draft)
        return scores

    def _regress(self, matrix: sparse.csr_matrix, labels: Ints, levels: int) -> Floats:
        """Each level against the rest. Of two levels, the first keeps the score 0."""
        weights = np.zeros((matrix.shape[1] + 1, levels))
        present = matrix.sign()
        for level in range(1 if levels == 2 else 0, levels):
            has = labels == level
            if not has.any():
                weights[-1, level] = _NEVER
                continue
            # Features that naive Bayes finds telling are penalised less.
            yes, no = (1 + present.T @ side.astype(float) for side in (has, ~has))
            scale = 0.4 + 0.75 * np.sqrt(np.abs(np.log(yes / yes.sum() * no.sum() / no)))
            regression = LogisticRegression(
                C=self._settings.inverse_penalty,
                class_weight="balanced",
                solver="liblinear",
                dual=True,
                tol=0.01,
                max_iter=1000,
                random_state=0,
            )
            with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
                regression.fit(matrix @ sparse.diags(scale), has)
            # Balanced weights make the level look as common as the rest; its odds undo that.
            intercept = regression.intercept_[0] + np.log(has.sum() / (~has).sum())
            weights[:, level] = np.append(regression.coef_[0] * scale, intercept)
        return weights


def _scores(matrix: sparse.csr_matrix, weights: Floats) -> Floats:
    return np.asarray(matrix[:, : len(weights) - 1] @ weights[:-1] + weights[-1])


def _digest(document: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(list(document)).encode()).hexdigest()[:16]


def _write(path: Path, weights: Sequence[Floats]) -> None:
    save_file({str(code): own for code, own in enumerate(weights)}, path)


def _read(path: Path) -> list[Floats]:
    by_code = load_file(path)
    return [by_code[str(code)] for code in range(len(by_code))]
