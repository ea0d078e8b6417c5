"""A scorer that reads answers with their spelling corrected. The answers stay as written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Switch, TrainSettings
from labcoder.models.classifier import ModelFacts, OnStep
from labcoder.models.scoring.letters import Regression
from labcoder.models.scoring.scorer import Answers, Scorer, Scores, ScoringLesson
from labcoder.text.spelling import Speller

_WORTH_IT = 0.99
"""Correction must lower the squared error by a hundredth."""


@dataclass(frozen=True)
class _Saved:
    spellers: dict[int, Speller]


class Spelled:
    def __init__(
        self, inner: Scorer, settings: TrainSettings, language: Language, kept: Sequence[str]
    ) -> None:
        self._inner, self._settings, self._language, self._kept = inner, settings, language, kept
        self._spellers: dict[int, Speller] = {}

    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        self._spellers = {
            item: Speller.learn(
                self._language, lesson.together(item)[0], [own.task, own.rubric, *self._kept]
            )
            for item, own in lesson.questions.items()
            if self._settings.spelling is not Switch.OFF
        }
        training, validation = (
            replace(part, answers=self._corrected(part.answers))
            for part in (lesson.training, lesson.validation)
        )
        corrected = replace(lesson, training=training, validation=validation)
        if self._settings.spelling is Switch.AUTO and (
            self._error(corrected) >= _WORTH_IT * self._error(lesson)
        ):
            self._spellers, corrected = {}, lesson
        return self._inner.fit(corrected, on_step, checkpoint)

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]:
        return self._inner.score(self._corrected(answers), on_progress)

    def facts(self, answers: Answers) -> ModelFacts:
        return replace(self._inner.facts(answers), corrects_spelling=bool(self._spellers))

    def save(self, folder: Path) -> None:
        self._inner.save(folder)
        (folder / "spelling.json").write_text(to_json(_Saved(self._spellers)), "utf-8")

    def load(self, folder: Path) -> Self:
        self._inner.load(folder)
        self._spellers = from_json(_Saved, (folder / "spelling.json").read_bytes()).spellers
        return self

    def _corrected(self, answers: Answers) -> Answers:
        return {
            item: list(map(self._spellers[item].correct, texts)) if self._spellers else texts
            for item, texts in answers.items()
        }

    def _error(self, lesson: ScoringLesson) -> float:
        """The quick model's, on answers that it did not learn from."""
        errors = []
        for item, question in lesson.questions.items():
            (texts, levels), top = lesson.together(item), len(question.levels) - 1
            unseen = Regression.learn(texts, levels, top, self._settings.inverse_penalty)[1]
            errors.append(np.mean((unseen - levels) ** 2) / top**2)
        return float(np.mean(errors))
