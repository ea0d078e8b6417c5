"""The recommended bag of words: weighted words and pairs, read in context, and calibrated."""

import warnings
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
from labcoder.models.classifier import Documents, Lesson, ModelFacts, OnStep
from labcoder.models.tuned import Tuned
from labcoder.models.word_features import WordFeatures

_NEVER = -10.0
"""The score of a level that no training sentence has."""


@dataclass(frozen=True)
class _Saved:
    features: WordFeatures
    tuned: list[Tuned]


class ContextBag:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings, self._language = settings, language
        self.tuned: list[Tuned] = []
        self._weights: list[Floats] = []
        """For each code: a row for each feature and the intercept, a column for each level."""

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        training, validation = lesson.training, lesson.validation
        self._features = features = WordFeatures.learn(training.documents, self._language)
        taught, checked = features.matrix(training.documents), features.matrix(validation.documents)
        choices = {Switch.AUTO: (False, True), Switch.ON: (True,), Switch.OFF: (False,)}
        self.tuned, self._weights, losses = [], [], []
        for code, levels in enumerate(lesson.levels):
            own, labels = taught[training.read(code)], training.judged(code)[1]
            rows, candidates = validation.read(code), []
            # The problems are too small to gain from threads, and they stall on a busy computer.
            with threadpool_limits(1):
                for context in choices[self._settings.context]:
                    used = own if context else own[:, : features.alone]
                    weights = self._regress(used, labels, levels)
                    scores = [_scores(checked[rows], weights)]
                    tuned = Tuned.on(scores, validation.labels[rows, code], context)
                    candidates.append((tuned, weights))
            tuned, weights = min(candidates, key=lambda pair: pair[0].calibration.loss)
            self.tuned.append(tuned)
            self._weights.append(weights)
            logs = log_softmax(_scores(own, weights), axis=1)[np.arange(len(labels)), labels]
            losses.append(-logs.mean())
        on_step(1, float(np.mean(losses)))

    def scores(self, documents: Documents) -> list[Floats]:
        """For each code, uncalibrated: a row for each segment and a column for each level."""
        matrix = self._features.matrix(documents)
        return [_scores(matrix, weights) for weights in self._weights]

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
        (folder / "words.json").write_text(to_json(_Saved(self._features, self.tuned)), "utf-8")
        weights = {str(code): own for code, own in enumerate(self._weights)}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> Self:
        saved = from_json(_Saved, (folder / "words.json").read_bytes())
        weights = load_file(folder / "weights.safetensors")
        self._features, self.tuned = saved.features, saved.tuned
        self._weights = [weights[str(code)] for code in range(len(weights))]
        return self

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
            scale = 0.5 + 0.6 * np.sqrt(np.abs(np.log(yes / yes.sum() * no.sum() / no)))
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
