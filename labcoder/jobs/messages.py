"""What a worker tells its parent, one line of JSON at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LossStep:
    code: str
    trial: int
    share: float
    """Of this one fit."""
    loss: float


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float
    seconds_left: float | None = None
    step: LossStep | None = None


@dataclass(frozen=True)
class Message:
    progress: Progress | None = None
    error: str | None = None
    """For the user; the worker ends after sending it."""
    done: bool = False
