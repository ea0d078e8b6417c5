"""What every kind of model offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import NO, UNREAD, YES
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import TrainSettings

Documents = Sequence[Sequence[str]]
"""Each document's segments in reading order."""

OnStep = Callable[[float, float], None]
"""Called with the share of the fitting that is done, and the training loss."""


@dataclass(frozen=True)
class Examples:
    documents: Documents
    labels: Ints
    """A row for each segment of `documents` and a column for each code."""

    def judged(self, code: int) -> tuple[list[str], Ints]:
        """The texts that have a label for a code, and those labels."""
        labels = self.labels[:, code]
        if NO not in labels or YES not in labels:
            raise UserError("A model needs sentences both with and without the code to learn from.")
        texts = flatten(self.documents)
        rows = np.flatnonzero(labels != UNREAD)
        return [texts[row] for row in rows], labels[rows]


@dataclass(frozen=True)
class ModelFacts:
    parameters: int
    device: str
    device_memory: int = 0
    """Peak bytes on an accelerator."""
    notices: tuple[str, ...] = ()


class Classifier(Protocol):
    def __init__(self, settings: TrainSettings, language: Language) -> None: ...

    def fit(self, examples: Examples, seed: int, on_step: OnStep) -> None: ...

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        """Outputs from 0 to 1, a row for each segment and a column for each code."""

    def facts(self) -> ModelFacts: ...

    def save(self, folder: Path) -> None:
        """As JSON and safetensors only, so that loading runs no code."""

    def load(self, folder: Path) -> Self: ...


def flatten(documents: Documents) -> list[str]:
    return [text for document in documents for text in document]
