"""What travels between a study and a coder on another computer."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Handout:
    """The study's own record of a packet or sheet that went out."""

    id: int
    coder: int
    documents: tuple[int, ...]
    names: Mapping[int, str]
    """The codes as they were called then, which are a sheet's columns."""
    revisions: Mapping[int, int]
