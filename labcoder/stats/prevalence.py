"""How often a code occurs in a group of documents."""

from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.stats.agreement import resampled_sums
from labcoder.stats.correction import CorrectionLine

MIN_DOCUMENTS_FOR_INTERVAL = 5


@dataclass(frozen=True)
class Prevalence:
    documents: int
    raw: float
    standard_error: float | None
    corrected: float | None
    """As the formula gives it, even outside 0 to 1."""

    @property
    def bounded(self) -> float | None:
        return None if self.corrected is None else min(max(self.corrected, 0.0), 1.0)

    @property
    def out_of_bounds(self) -> bool:
        return self.corrected != self.bounded


def prevalence(fractions: Floats, line: CorrectionLine | None) -> Prevalence:
    """The mean of the documents' fractions and its standard error, s / √n (Fussell et al., A.1)."""
    n, raw = len(fractions), float(fractions.mean())
    error = float(fractions.std(ddof=1) / np.sqrt(n)) if n > 1 else None
    return Prevalence(n, raw, error, line.corrected(raw) if line else None)


def corrected_interval(
    fractions: Floats, hold_out: Ints, seed: int = 0
) -> tuple[float, float] | None:
    """A 95% percentile bootstrap interval for the corrected prevalence, within 0 to 1.

    `hold_out` has one truth-by-decision table for each hold-out document. Those documents and the
    group's are both resampled, so the error of P1 and P2 is included. Like the correction itself
    it assumes that the model errs alike in every group.
    """
    if min(len(fractions), len(hold_out)) < MIN_DOCUMENTS_FOR_INTERVAL:
        return None
    rng = np.random.default_rng(seed)
    measured = resampled_sums(fractions, rng) / len(fractions)
    tables = resampled_sums(hold_out, rng)
    with np.errstate(invalid="ignore", divide="ignore"):
        p2, p1 = (tables[:, :, 1] / tables.sum(axis=2)).T
        corrected = np.clip((measured - p2) / (p1 - p2), 0, 1)
    # A resample that allows no correction rules nothing out, so it widens both ends.
    low = np.quantile(np.where(p1 > p2, corrected, 0), 0.025)
    high = np.quantile(np.where(p1 > p2, corrected, 1), 0.975)
    return (float(low), float(high)) if low < high else None
