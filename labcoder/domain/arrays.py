"""Arrays that cross module borders."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def positions(wanted: Ints, among: Ints, order: Ints | None = None) -> Ints:
    """Where each id stands in `among`, or -1. `order` is its argsort, if that is at hand."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among) if order is None else order
    found = order[np.searchsorted(among, wanted, sorter=order) % len(among)]
    return np.where(among[found] == wanted, found, -1)
