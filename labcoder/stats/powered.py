"""Prediction-powered prevalence (Angelopoulos, Duchi and Zrnic, PPI++), by documents.

In a stratum of N documents, n were drawn at random and coded by hand. With y a document's
hand-coded fraction and f the model's mean output for it:

    estimate = mean(y) + b · (mean of f over N - mean of f over n)
    variance = var(y - b·f) · (1/n - 1/N) + var(y) / N
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from labcoder.domain.arrays import Flags, Floats, Ints

MIN_RANDOM = 5
RARE = 0.25
_LIKENESS = 0.1
"""The correlation assumed between a document's sentences where the sample shows no spread."""


@dataclass(frozen=True)
class Sample:
    """One group's documents, an entry for each. Values lie from 0 to 1."""

    y: Floats
    """NaN unless the document is fully coded by hand."""
    f: Floats
    """NaN for a coded document that every trial was trained or tuned on."""
    random: Flags
    """Coded, and chosen at random."""
    strata: Ints
    rates: Floats
    """The share of the stratum, in all groups, that is `random`."""
    sentences: Ints
    teams: Ints

    def where(self, chosen: Flags) -> "Sample":
        return Sample(*(values[chosen] for values in vars(self).values()))

    @property
    def unchecked(self) -> Flags:
        """Uncoded documents for which no coded one can speak."""
        return np.logical_and(np.isnan(self.y), self.rates == 0)

    @property
    def suffices(self) -> bool:
        return self.random.sum() >= MIN_RANDOM or (len(self.y) > 1 and not np.isnan(self.y).any())


@dataclass(frozen=True)
class Estimate:
    value: float
    """As the formula gives it, even outside 0 to 1."""
    variance: float
    freedom: float
    low: float
    high: float
    influence: Floats | None = None
    """Each document's part in the estimate's error."""

    @property
    def bounded(self) -> float:
        return min(max(self.value, 0.0), 1.0)


def pooled_slope(samples: Iterable[Sample]) -> float:
    """b: the slope of y on f within strata, pooled over them, and never negative."""
    together = spread = 0.0
    pairs = 0
    for sample in samples:
        for part, _ in _parts(sample.where(sample.rates > 0)):
            both = part.random & ~np.isnan(part.f)
            if both.sum() > 1:
                f, y = (own[both] - own[both].mean() for own in (part.f, part.y))
                together, spread, pairs = together + f @ y, spread + f @ f, pairs + both.sum() - 1
    return max(together / spread, 0.0) if pairs >= MIN_RANDOM - 1 and spread > 1e-12 else 0.0


def powered(sample: Sample, slope: float) -> Estimate:
    """For a sample that `suffices` and has no `unchecked` document. Slope 0 ignores the model."""
    total, coded = len(sample.y), ~np.isnan(sample.y)
    # Coded documents that no draw could have reached speak for themselves alone.
    own = coded if coded.all() else coded & (sample.rates == 0)
    influence = np.zeros(total)
    value, freedom = sample.y[own].sum() / total, float(own.sum() - 1)
    variance = own.sum() * sample.y[coded].var(ddof=1) / total**2
    if not own.all():
        freedom = sample.random.sum() - float(slope > 0)
        for part, rows in _parts(sample.where(~own)):
            share = len(part.y) / total
            mean, error, parts = _stratum(part, slope)
            value, variance, freedom = (
                value + share * mean,
                variance + share**2 * error,
                freedom - 1,
            )
            influence[np.flatnonzero(~own)[rows]] = share * parts
    influence[own] = (sample.y[own] - value) / total
    clustering, teams = team_effect(influence, sample.teams, coded)
    freedom = max(min(freedom, teams - 1), 1)
    variance, usual = variance * clustering, _usual_size(sample.sentences[coded])
    if variance < 1e-12:
        low, high = _wilson(min(max(value, 0), 1), usual, quantile(freedom))
        variance = (max(high - value, value - low) / quantile(freedom)) ** 2
        return Estimate(float(value), variance, freedom, low, high, influence)
    return with_interval(float(value), float(variance), freedom, influence)


def with_interval(
    value: float, variance: float, freedom: float, influence: Floats | None = None
) -> Estimate:
    """Student's t; for a rare code Wilson's interval on the effective size p(1 - p) / variance."""
    t, p = quantile(freedom), min(max(value, 0), 1)
    margin = t * math.sqrt(variance)
    if min(p, 1 - p) >= RARE:
        low, high = p - margin, p + margin
    else:
        # An estimate within its own error of a bound says little about p(1 - p).
        near = min(max(p, math.sqrt(variance)), 1 - math.sqrt(variance)) if variance < 0.25 else 0.5
        low, high = _wilson(p, near * (1 - near) / variance, t)
    return Estimate(value, variance, freedom, max(low, 0), min(high, 1), influence)


def quantile(freedom: float, level: float = 0.95) -> float:
    return float(stdtrit(freedom, (1 + level) / 2))


def team_effect(influence: Floats, teams: Ints, coded: Flags) -> tuple[float, float]:
    """By how much resampling whole teams, not documents, changes a variance; and the coded teams.

    The estimate is a sum of the documents' influences, so its variance under resampling has a
    closed form: the sum of the squares of the teams' totals.
    """
    names, team_of = np.unique(teams, return_inverse=True)
    if len(names) == len(teams) or not influence.any():
        return 1, math.inf
    number, documents = max(len(set(team_of[coded])), 2), max(int(coded.sum()), 2)
    by_team = (np.bincount(team_of, influence) ** 2).sum() * number / (number - 1)
    return float(by_team / ((influence**2).sum() * documents / (documents - 1))), number


def variances(sample: Sample, slope: float) -> tuple[float, float]:
    """Of y - b·f and of y, among the random documents."""
    y = sample.y[sample.random]
    return float(_residuals(sample, slope)[sample.random].var(ddof=1)), float(y.var(ddof=1))


def _parts(sample: Sample) -> Iterator[tuple[Sample, Flags]]:
    """The strata; or, if one has too few coded documents for a variance, all as one."""
    each = [sample.strata == stratum for stratum in np.unique(sample.strata)]
    if any(sample.random[rows].sum() < min(MIN_RANDOM, rows.sum() + 1) for rows in each):
        each = [np.ones(len(sample.y), bool)]
    return ((sample.where(rows), rows) for rows in each)


def _stratum(sample: Sample, slope: float) -> tuple[float, float, Floats]:
    """Estimate, variance and influences. Within one true stratum all weights are equal."""
    weights = 1 / sample.rates[sample.random]
    weights /= weights.sum()
    n, total = len(weights), len(sample.y)
    residuals, y = _residuals(sample, slope)[sample.random], sample.y[sample.random]
    value = weights @ residuals
    errors = weights * (residuals - value)
    spread = weights @ (y - weights @ y) ** 2
    variance = ((errors**2).sum() * (1 - n / total) + spread / total) * n / (n - 1)
    influence = slope * _deviations(sample) / total
    influence[sample.random] += errors
    return float(value), float(variance), influence


def _residuals(sample: Sample, slope: float) -> Floats:
    return sample.y - slope * _deviations(sample)


def _deviations(sample: Sample) -> Floats:
    """f minus its mean. A random document without f enters with its own y, as if f were usual."""
    f = np.where(np.isnan(sample.f) & ~sample.random, sample.y, sample.f)
    return np.zeros(len(f)) if np.isnan(f).all() else np.nan_to_num(f - np.nanmean(f))


def _usual_size(sentences: Ints) -> float:
    return float(sentences.sum() / (1 + (sentences.mean() - 1) * _LIKENESS))


def _wilson(p: float, size: float, t: float) -> tuple[float, float]:
    centre = (p + t**2 / (2 * size)) / (1 + t**2 / size)
    margin = t * math.sqrt(p * (1 - p) / size + (t / (2 * size)) ** 2) / (1 + t**2 / size)
    return min(max(centre - margin, 0), p), max(min(centre + margin, 1), p)
