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


UNAIDED = (Basis.BLIND, Basis.AFTER_SEEING)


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


@dataclass(frozen=True)
class StoredCoding:
    """A label as it travels between studies."""

    id: int
    segment: int
    code: int
    coder: int
    level: str
    revision: int
    basis: Basis
    stamp: int
    """Microseconds since 1970. Of one coder's labels for a sentence, the highest holds."""


class NoteKind(StrEnum):
    MEMO = "memo"
    FLAG = "flag"
    EXAMPLE = "example"


@dataclass(frozen=True)
class Note:
    id: int
    segment: int
    coder: int
    kind: NoteKind
    code: int | None
    """The code that an example shows."""
    text: str
    """A memo's words, an example's level, or anything for a flag. Empty takes the note back."""
    stamp: int
