"""What scoring answers adds to a training: questions, spelling choices, and adapted bases."""

from collections.abc import Mapping
from dataclasses import dataclass

NO_ITEM = 0
"""Stands for the one question of a study that names none."""
_TELLING_WORDS = 8


def is_telling(text: str) -> bool:
    """Whether an equal text must be a copy. Two students can well write the same shorter one."""
    return len(text.split(maxsplit=_TELLING_WORDS)) >= _TELLING_WORDS


@dataclass(frozen=True)
class Question:
    """An item as one scale code scores it."""

    name: str
    task: str
    rubric: str
    levels: tuple[str, ...]
    """The item's own scale, lowest first."""
    places: tuple[int, ...]
    """Where each of its levels stands among the code's."""


@dataclass(frozen=True)
class ScoringWords:
    """The researcher's own word lists."""

    scientific: tuple[str, ...] | None = None
    """None stands for the list that comes with labcoder."""
    kept: tuple[str, ...] = ()
    """Words that spelling correction must leave alone, in lower case."""


@dataclass(frozen=True)
class Adaptation:
    """A base model that has gone on learning from the study's own text."""

    id: int
    name: str
    """Such as adapted-1: what a training names as its base, and the name of its folder."""
    finished: str
    base: str
    items: tuple[str, ...]
    texts: int
    epochs: int
    seed: int
    loss_before: float
    loss_after: float
    """Mean cross-entropy of masked tokens, on texts that it did not learn from."""
    seconds: float
    versions: Mapping[str, str]
    segments: tuple[int, ...]
    """With the next two, what it has seen; also through an adapted base that it started from."""
    documents: tuple[int, ...]
    prints: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"{self.name} learned from {self.texts:,} texts. Its loss on texts that were kept back "
            f"went from {self.loss_before:.2f} to {self.loss_after:.2f}; lower is better."
        )
