"""Random draws, and the side of the train/test divide that a document is on."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class Side(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    HOLD_OUT = "hold-out"
    LEFT_OUT = "left out"


@dataclass(frozen=True)
class Placement:
    side: Side
    given: bool = False
    """The side came from a table's split column instead of being drawn."""


@dataclass(frozen=True)
class Draw:
    id: int
    seed: int
    by: tuple[str, ...]
    strata: Mapping[int, str]
    """The stratum of every document that could have been drawn."""
    drawn: tuple[int, ...]
    """In the random order in which they should be coded."""


@dataclass(frozen=True)
class Round:
    """Documents that several coders each code blind, to measure how well they agree."""

    id: int
    number: int
    seed: int
    coders: tuple[int, ...]
    documents: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"Round {self.number}"
