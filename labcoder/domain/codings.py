"""Who judged what, and how."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Coder:
    id: int
    name: str


class Basis(StrEnum):
    """How a label was made. Only blind labels may measure agreement or a model."""

    BLIND = "blind"
    MODEL_HELP = "model help"
    AFTER_SEEING = "after seeing another coder"


class View(StrEnum):
    """Two ways to reduce all coders' labels to one for each segment."""

    REFERENCE = "reference"
    """The settled value, else the primary coder's blind one, else anyone's."""
    FINAL = "final"
    """The settled value, else the primary coder's latest, else anyone's."""


@dataclass(frozen=True)
class Coding:
    segment: int
    code: int
    coder: int
    level: str
    basis: Basis = Basis.BLIND
