"""How long work says how far it is."""

import time
from collections.abc import Callable

OnProgress = Callable[[float], None]
"""Called with the share done. It stops the work by raising `Cancelled`."""


def ignore_progress(share: float) -> None:
    """For callers that show none."""


def seconds_left(started: float, share: float) -> float | None:
    """For work at an even pace, begun at that `time.monotonic()`; None until it can be judged."""
    spent = time.monotonic() - started
    return spent * (1 - share) / share if spent > 1 and share > 0 else None
