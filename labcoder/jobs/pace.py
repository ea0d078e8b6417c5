"""How far a training is, and how long the rest will take."""

import time
from collections.abc import Callable
from enum import Enum

PREDICTION_COST = 0.3
"""Until it is measured: reading a text once costs about this share of learning from it once."""
SECONDS_TO_JUDGE = 2.0


class Phase(Enum):
    FIT = "fit"
    PREDICT = "predict"


class Pace:
    """Work is counted in characters, and each phase is timed at its own rate."""

    def __init__(
        self, work: dict[Phase, float], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.seconds = dict.fromkeys(Phase, 0.0)
        self._work = work
        self._done = dict.fromkeys(Phase, 0.0)
        self._clock = clock
        self._last = clock()
        self._share = 0.0

    def resume(self) -> None:
        """Leave the time since the last advance out of every rate."""
        self._last = self._clock()

    def advance(self, phase: Phase, work: float) -> None:
        started, self._last = self._last, self._clock()
        self.seconds[phase] += self._last - started
        self._done[phase] += work

    def estimate(self) -> tuple[float, float | None]:
        """The share done, which never falls, and the seconds left once they can be judged."""
        if not (self._done[Phase.FIT] and self.seconds[Phase.FIT]):
            return self._share, None
        rates = {Phase.FIT: self.seconds[Phase.FIT] / self._done[Phase.FIT]}
        rates[Phase.PREDICT] = (
            self.seconds[Phase.PREDICT] / self._done[Phase.PREDICT]
            if self._done[Phase.PREDICT]
            else PREDICTION_COST * rates[Phase.FIT]
        )
        left = sum(max(self._work[p] - self._done[p], 0) * rates[p] for p in Phase)
        spent = sum(self.seconds.values())
        self._share = max(self._share, spent / (spent + left))
        return self._share, left if spent >= SECONDS_TO_JUDGE else None
