"""The published bag of words: which tokens a sentence has, into a logistic regression."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from labcoder.domain.arrays import Floats
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import Documents, Lesson, ModelFacts, OnStep, flatten
from labcoder.text.tokens import tokens

# Every trial and code reads the same sentences.
cached_tokens = cache(tokens)


@dataclass(frozen=True)
class _Regression:
    vocabulary: list[str]
    weights: Floats
    """One for each token, then the intercept."""


class BagOfWords:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings = settings
        self._language = language
        self._regressions: list[_Regression] = []

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        self._regressions = []
        codes = len(lesson.levels)
        for code in range(codes):
            texts, labels = lesson.training.judged(code)
            vocabulary = sorted(
                {word for text in texts for word in cached_tokens(text, self._language)}
            )
            if not vocabulary:
                raise UserError("The coded sentences hold no words to learn from.")
            presence = self._presence(texts, vocabulary)
            regression = LogisticRegression(
                C=self._settings.inverse_penalty, class_weight="balanced", max_iter=10_000
            )
            # The problem is too small to gain from threads, and they stall on a busy computer.
            with threadpool_limits(1):
                regression.fit(presence, labels)
            weights = np.append(regression.coef_[0], regression.intercept_)
            self._regressions.append(_Regression(vocabulary, weights))
            balance = compute_sample_weight("balanced", labels)
            loss = log_loss(labels, regression.predict_proba(presence), sample_weight=balance)
            on_step((code + 1) / codes, float(loss))

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        texts = flatten(documents)
        scores = [
            self._presence(texts, model.vocabulary) @ model.weights[:-1] + model.weights[-1]
            for model in self._regressions
        ]
        on_progress(1)
        return np.asarray(expit(np.column_stack(scores)))

    def facts(self, documents: Documents) -> ModelFacts:
        return ModelFacts(sum(len(model.weights) for model in self._regressions), "cpu")

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        vocabularies = [model.vocabulary for model in self._regressions]
        (folder / "vocabulary.json").write_text(json.dumps(vocabularies), encoding="utf-8")
        weights = {str(code): model.weights for code, model in enumerate(self._regressions)}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> Self:
        vocabularies = json.loads((folder / "vocabulary.json").read_bytes())
        weights = load_file(folder / "weights.safetensors")
        self._regressions = [
            _Regression(vocabulary, weights[str(code)])
            for code, vocabulary in enumerate(vocabularies)
        ]
        return self

    def _presence(self, texts: Sequence[str], vocabulary: list[str]) -> csr_matrix:
        counter = CountVectorizer(
            analyzer=lambda text: cached_tokens(text, self._language),
            vocabulary=vocabulary,
            binary=True,
        )
        return counter.transform(texts)
