"""What every kind of model offers."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.prompts import Prompt
from labcoder.domain.runs import TrainSettings, Tuning

Documents = Sequence[Sequence[str]]
"""Each document's segments in reading order."""

OnStep = Callable[[float, float], None]
"""Called with the share of the fitting that is done, and the training loss."""


@dataclass(frozen=True)
class Examples:
    documents: Documents
    labels: Ints
    """A row for each segment of `documents` and a column for each code."""

    def read(self, code: int) -> Ints:
        """The rows that have a label for a code."""
        return np.flatnonzero(self.labels[:, code] != UNREAD)

    def judged(self, code: int) -> tuple[list[str], Ints]:
        """The texts to learn a code from, and their labels."""
        rows, texts = self.read(code), flatten(self.documents)
        if len(set(self.labels[rows, code])) < 2:
            raise UserError("A model needs sentences both with and without the code to learn from.")
        return [texts[row] for row in rows], self.labels[rows, code]


@dataclass(frozen=True)
class Lesson:
    """All that one trial's model may see. A published neural model takes one yes/no code."""

    training: Examples
    validation: Examples
    levels: Sequence[int]
    """How many each code has."""
    seed: int
    prompt: Prompt | None = None
    refit: bool = False
    """Whether a bag of words, once tuned, learns from the validation documents too."""


@dataclass(frozen=True)
class ModelFacts:
    parameters: int
    device: str
    device_memory: int = 0
    """Peak bytes on an accelerator."""
    notices: tuple[str, ...] = ()
    tunings: tuple[Tuning, ...] = ()
    """For each code, where the recipe tunes anything."""
    corrects_spelling: bool = False


class Classifier(Protocol):
    def __init__(self, settings: TrainSettings, language: Language) -> None: ...

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        """A long fit saves its state in the file `checkpoint`, and goes on from what is there."""

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        """Outputs from 0 to 1: a row for each segment, and `columns` for each code in turn.

        NaN stands for a reply that was neither yes nor no.
        """

    def facts(self, documents: Documents) -> ModelFacts:
        """The notices say what it cannot read of these documents."""

    def save(self, folder: Path) -> None:
        """As JSON and safetensors only, so that loading runs no code."""

    def load(self, folder: Path) -> Self: ...


def columns(levels: int) -> int:
    """One for each level; of two levels, only the second's."""
    return 1 if levels == 2 else levels


def in_pieces(documents: Documents, segments: int) -> list[tuple[int, Documents]]:
    """Whole documents, numbered by the run of so many segments in which they end."""
    numbers = (np.cumsum([len(document) for document in documents]) - 1).clip(0) // segments
    pieces = itertools.groupby(zip(numbers.tolist(), documents, strict=True), lambda pair: pair[0])
    return [(number, [document for _, document in pairs]) for number, pairs in pieces]


def flatten(documents: Documents) -> list[str]:
    return [text for document in documents for text in document]
