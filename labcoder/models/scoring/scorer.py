"""What every kind of scorer offers. Answers and their scores are grouped by item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.progress import OnProgress
from labcoder.domain.scoring import Question
from labcoder.models.classifier import ModelFacts, OnStep
from labcoder.stats.grading import Grading

Answers = Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class Marked:
    """Answers that people have scored."""

    answers: Answers
    levels: Mapping[int, Ints]
    """On each item's own scale."""


@dataclass(frozen=True)
class ScoringLesson:
    """All that one trial's scorer may see. A published scorer takes one item."""

    questions: Mapping[int, Question]
    training: Marked
    validation: Marked
    seed: int

    def together(self, item: int) -> tuple[list[str], Ints]:
        """The training answers, then the validation answers."""
        parts = (self.training, self.validation)
        texts = [text for part in parts for text in part.answers[item]]
        return texts, np.concatenate([part.levels[item] for part in parts])


@dataclass(frozen=True)
class Scores:
    chances: Floats
    """A row for each answer and a column for each level of its item."""
    decisions: Ints

    @classmethod
    def likeliest(cls, chances: Floats) -> "Scores":
        return cls(chances, np.asarray(chances.argmax(axis=1)))

    @classmethod
    def graded(cls, grading: Grading, scores: Floats) -> "Scores":
        return cls(grading.chances(scores), grading.decide(scores))


class Scorer(Protocol):
    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        """Returns the validation answers' scores, from weights that did not learn from them."""

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]: ...

    def facts(self, answers: Answers) -> ModelFacts: ...

    def save(self, folder: Path) -> None:
        """As JSON and safetensors only, so that loading runs no code."""

    def load(self, folder: Path) -> Self: ...
