"""How far a training is, and how long the rest will take."""

import time
from collections.abc import Callable

_TRUST = 15.0
"""The forecast weighs as much as this many seconds of the pace that is seen."""


class Pace:
    """Work is counted in the seconds that were forecast for it."""

    def __init__(self, total: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._total, self._clock = total, clock
        self._origin: tuple[float, float] | None = None

    def at(self, done: float) -> tuple[float, float]:
        """The share done and the seconds left. Work before the first call sets no pace."""
        now = self._clock()
        started, done_before = self._origin = self._origin or (now, done)
        slowness = (now - started + _TRUST) / (done - done_before + _TRUST)
        return min(done / self._total, 1), max(self._total - done, 0) * slowness
