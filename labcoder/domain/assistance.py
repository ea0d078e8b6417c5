"""What the window asks of the quick model that helps with coding."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from labcoder.domain.arrays import Flags, Floats, Ints
from labcoder.domain.documents import Language

MIN_EXAMPLES = 3
"""Of each of two levels, before a model is worth asking."""


@dataclass(frozen=True)
class Corpus:
    """All that the quick model sees. The arrays, here and below, have an entry for each text."""

    documents: Sequence[Sequence[str]]
    language: Language
    items: Ints
    """Each item's answers get a model of their own."""
    units: Ints
    """Equal for texts that must stay on one side of a split."""


class Aim(Enum):
    TEACH = auto()
    """Which sentences would teach it most?"""
    SUGGEST = auto()
    CHECK = auto()
    """Which labels does it doubt most?"""


@dataclass(frozen=True)
class Question:
    aim: Aim
    labels: Ints
    """To learn from."""
    levels: int
    among: Flags
    """The texts that the answer may name."""
    checked: Ints | None = None
    """The labels to doubt."""


@dataclass(frozen=True)
class Answer:
    """Best first."""

    texts: Ints
    levels: Ints
    """The level that the model would give each."""
    chances: Floats
    """How likely it finds that level."""
