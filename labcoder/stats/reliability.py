"""Agreement among any number of coders, with missing labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.stats.agreement import (
    MIN_DOCUMENTS_TO_RESAMPLE,
    Interval,
    IntervalMethod,
    defined,
    resampled_sums,
)


class Coefficient(StrEnum):
    PERCENT = "percent agreement"
    FLEISS = "Fleiss’ kappa"
    ALPHA = "Krippendorff’s alpha"
    AC1 = "Gwet’s AC1"


@dataclass(frozen=True)
class Figure:
    value: float | None
    interval: Interval | None


def coefficients(
    labels: Ints, levels: int, values: Sequence[float] = ()
) -> dict[Coefficient, float | None]:
    """`labels` has a row for each coder and a column for each sentence, or UNREAD.

    With r_ik coders giving sentence i the level k, and r_i in all:

        p_a   the mean of sum_k r_ik (r_ik - 1) / (r_i (r_i - 1)), where r_i > 1
        pi_k  the mean of r_ik / r_i
        Fleiss (1971)  (p_a - p_e) / (1 - p_e), with p_e = sum_k pi_k²
        Gwet (2008)    the same, with p_e = sum_k pi_k (1 - pi_k) / (levels - 1)
        Krippendorff   1 - observed / expected disagreement among the pairable labels, where
                       two labels differ by 1 or, on a scale, by the squared gap of their `values`
    """
    found = _from_sums(_terms(labels, levels, values).sum(axis=0), values)
    return {name: defined(value) for name, value in found.items()}


def figures(
    labels: Ints, documents: Ints, levels: int, values: Sequence[float] = (), seed: int = 0
) -> dict[Coefficient, Figure]:
    """With 95% percentile intervals from resampling documents, or sentences if those are few."""
    terms, method = _terms(labels, levels, values), IntervalMethod.SENTENCES
    names, index = np.unique(documents, return_inverse=True)
    if len(names) >= MIN_DOCUMENTS_TO_RESAMPLE:
        terms = np.array([np.bincount(index, column) for column in terms.T], float).T
        method = IntervalMethod.DOCUMENTS
    whole = coefficients(labels, levels, values)
    if not len(terms):
        return {name: Figure(None, None) for name in whole}
    drawn = _from_sums(resampled_sums(terms.round(9), np.random.default_rng(seed)), values)
    found = {}
    for name, value in whole.items():
        usable = drawn[name][~np.isnan(drawn[name])]
        low, high = np.quantile(usable, [0.025, 0.975]) if value is not None else (0, 0)
        spread = high - low > 1e-6
        found[name] = Figure(value, Interval(float(low), float(high), method) if spread else None)
    return found


def _terms(labels: Ints, levels: int, values: Sequence[float]) -> Floats:
    """For each sentence, what it adds to the sums from which every coefficient follows."""
    counts = np.zeros((labels.shape[1], levels))
    for own in labels:
        read = np.flatnonzero(own != UNREAD)
        counts[read, own[read]] += 1
    raters = counts.sum(axis=1)
    paired, others = raters > 1, np.maximum(raters - 1, 1)
    alike = (counts * (counts - 1)).sum(axis=1) / others / np.maximum(raters, 1)
    apart = ((counts @ _distances(levels, values)) * counts).sum(axis=1) / others
    shares = counts / np.maximum(raters, 1)[:, None]
    return np.column_stack([paired, alike, apart, shares, counts * paired[:, None]])


def _from_sums(sums: Floats, values: Sequence[float]) -> dict[Coefficient, Floats]:
    """Over any leading axes."""
    paired, alike, apart = (sums[..., index] for index in range(3))
    shares, pairable = np.split(sums[..., 3:], 2, axis=-1)
    levels = shares.shape[-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        observed, shares = alike / paired, shares / shares.sum(axis=-1, keepdims=True)
        chance = (shares**2).sum(axis=-1)
        gwet = (1 - chance) / (levels - 1)
        expected = ((pairable @ _distances(levels, values)) * pairable).sum(axis=-1)
        return {
            Coefficient.PERCENT: observed,
            Coefficient.FLEISS: np.where(chance < 1, (observed - chance) / (1 - chance), np.nan),
            Coefficient.ALPHA: 1 - (pairable.sum(axis=-1) - 1) * apart / expected,
            Coefficient.AC1: (observed - gwet) / (1 - gwet),
        }


def _distances(levels: int, values: Sequence[float]) -> Floats:
    steps = np.array(values, float)
    return np.subtract.outer(steps, steps) ** 2 if values else 1 - np.eye(levels)
