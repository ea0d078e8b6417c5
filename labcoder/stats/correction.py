"""The published correction for a model's over- or under-counting (Fussell et al., appendix A.2)."""

import math
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.stats.agreement import Z_95
from labcoder.stats.metrics import Confusion

PREVALENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
BANK, RARE_BANK = 200, 100
SAMPLES = 50


@dataclass(frozen=True)
class CorrectionLine:
    """S(E_C) = E_C - E_H, where E_H = (E_C - P2) / (P1 - P2)."""

    p1: float
    p2: float

    @property
    def slope(self) -> float:
        return 1 - 1 / (self.p1 - self.p2)

    @property
    def intercept(self) -> float:
        return self.p2 / (self.p1 - self.p2)

    def corrected(self, measured: float) -> float:
        """E_H, which the formula may put outside 0 to 1."""
        return (measured - self.p2) / (self.p1 - self.p2)

    def systematic(self, measured: float) -> float:
        return measured - self.corrected(measured)


@dataclass(frozen=True)
class SamplingCheck:
    bank: int
    repeats: bool
    """The hold-out is so small that sentences stand in a bank more than once."""
    prevalence: Floats
    """The prevalence of the bank that each sample came from."""
    measured: Floats
    systematic: Floats
    slope: float
    intercept: float


def correction_line(counts: Confusion) -> CorrectionLine | None:
    """None unless P1 - P2 is clearly above zero, since the correction divides by it.

    "Clearly" means that the Agresti-Caffo 95% interval for the difference excludes zero.
    """
    if counts.p1 is None or counts.p2 is None or counts.p1 <= counts.p2:
        return None
    yes, no = counts.tp + counts.fn + 2, counts.fp + counts.tn + 2
    p1, p2 = (counts.tp + 1) / yes, (counts.fp + 1) / no
    error = math.sqrt(p1 * (1 - p1) / yes + p2 * (1 - p2) / no)
    return CorrectionLine(counts.p1, counts.p2) if p1 - p2 > Z_95 * error else None


def sampling_check(truth: Ints, decisions: Ints, seed: int = 0) -> SamplingCheck | None:
    """E_C - E_H in half-size samples from banks of sentences with fixed prevalences.

    A bank holds 200 sentences, or 100 where the hold-out cannot fill 200 at every prevalence.
    Where it cannot fill those either, its sentences repeat: smaller samples would be so noisy
    that their fitted line came out flat.
    """
    yes, no = np.flatnonzero(truth == 1), np.flatnonzero(truth == 0)
    if not (len(yes) and len(no)):
        return None

    def fills(size: int) -> bool:
        return len(yes) >= round(size * PREVALENCES[-1]) and len(no) >= round(
            size * (1 - PREVALENCES[0])
        )

    size = BANK if fills(BANK) else RARE_BANK
    rng = np.random.default_rng(seed)
    samples = []
    for share in PREVALENCES:
        positives = round(size * share)
        bank = np.append(
            np.resize(rng.permutation(yes), positives),
            np.resize(rng.permutation(no), size - positives),
        )
        samples += [rng.permutation(bank)[: size // 2] for _ in range(SAMPLES)]
    measured = decisions[np.array(samples)].mean(axis=1)
    systematic = measured - truth[np.array(samples)].mean(axis=1)
    if np.ptp(measured) == 0:
        return None
    slope, intercept = np.polyfit(measured, systematic, 1)
    prevalence = np.repeat(PREVALENCES, SAMPLES)
    return SamplingCheck(
        size, not fills(size), prevalence, measured, systematic, float(slope), float(intercept)
    )
