"""Prediction-powered prevalence (Angelopoulos, Duchi and Zrnic, PPI++), by documents.

In a stratum of N documents, n were drawn at random and coded by hand. With y a document's
hand-coded fraction and f the model's mean output for it:

    estimate = mean(y) + b · (mean of f over N - mean of f over n)
    variance = var(y - b·f) · (1/n - 1/N) + var(y) / N

Since b is itself estimated, its variance times the square of the bracket is added.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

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
        return np.asarray(np.isnan(self.y) & (self.rates == 0))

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


def pooled_slope(samples: Iterable[Sample]) -> tuple[float, float]:
    """b, the slope of y on f within strata, pooled over them; and its variance.

    One that is under its own standard error would add more noise than it removes, and is 0.
    """
    sums, freedom = np.zeros((2, 2)), -1
    for sample in samples:
        for part, _ in _parts(sample.where(sample.rates > 0)):
            both = part.random & ~np.isnan(part.f)
            if both.sum() > 1:
                sums += np.cov(part.f[both], part.y[both]) * (both.sum() - 1)
                freedom += both.sum() - 1
    (of_f, together), (_, of_y) = sums.tolist()
    if freedom < MIN_RANDOM - 2 or of_f < 1e-12:
        return 0, 0
    slope, variance = together / of_f, max(of_y - together**2 / of_f, 0) / freedom / of_f
    return (slope, variance) if slope > math.sqrt(variance) else (0, 0)


def powered(sample: Sample, slope: float, slope_variance: float = 0) -> Estimate:
    """For a sample that `suffices` and has no `unchecked` document. Slope 0 ignores the model."""
    total, coded = len(sample.y), ~np.isnan(sample.y)
    # Coded documents that no draw could have reached speak for themselves alone.
    own = coded if coded.all() else coded & (sample.rates == 0)
    influence = np.zeros(total)
    value, shift = sample.y[own].sum() / total, 0.0
    # Each term of the variance, with its degrees of freedom and its excess kurtosis over n.
    terms = [(own.sum() * sample.y[coded].var(ddof=1) / total**2, coded.sum() - 1.0, 0.0)]
    for part, rows in () if own.all() else _parts(sample.where(~own)):
        share = len(part.y) / total
        mean, error, parts, tails = _stratum(part, slope)
        value += share * mean
        shift += share * np.average(
            _deviations(part)[part.random], weights=1 / part.rates[part.random]
        )
        terms.append((share**2 * error, part.random.sum() - 1.0 - (slope > 0), tails))
        influence[np.flatnonzero(~own)[rows]] = share * parts
    errors, freedoms, heavy = np.array(terms).T
    if min(value, 1 - value) < RARE:
        # A rare code sits in a few documents, which makes its variance less sure than t assumes.
        freedoms = 1 / (1 / freedoms + heavy / 2)
    variance = errors.sum()
    freedom = variance**2 / (errors**2 / freedoms).sum() if variance > 1e-12 else freedoms.max()
    variance += slope_variance * shift**2
    influence[own] = (sample.y[own] - value) / total
    clustering, teams = team_effect(influence, sample.teams, coded)
    freedom = max(min(freedom, teams - 1), 1)
    variance, usual = variance * clustering, _usual_size(sample.sentences[coded])
    if variance < 1e-12 or np.ptp(sample.y[coded]) == 0:
        # Without a single positive, say, what varies is the model's noise alone.
        p = min(max(value, 0), 1)
        low, high = _wilson(p, usual, quantile(freedom))
        if (floor := (max(high - p, p - low) / quantile(freedom)) ** 2) > variance:
            return Estimate(float(value), floor, freedom, low, high, influence)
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
    from scipy.special import stdtrit  # Slow to import.

    return float(stdtrit(freedom, (1 + level) / 2))


def team_effect(influence: Floats, teams: Ints, coded: Flags) -> tuple[float, float]:
    """By how much resampling whole teams, not documents, changes a variance; and the coded teams.

    The estimate is a sum of the documents' influences, so its variance under resampling has a
    closed form: the sum of the squares of the teams' totals.
    """
    names, team_of = np.unique(teams, return_inverse=True)
    if len(names) in (1, len(teams)) or not influence.any():
        return 1, math.inf
    number, documents = max(len(set(team_of[coded])), 2), max(int(coded.sum()), 2)
    by_team = (np.bincount(team_of, influence) ** 2).sum() * number / (number - 1)
    apart = (influence**2).sum() * documents / (documents - 1)
    return max(float(by_team / apart), 1e-6), number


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


def _stratum(sample: Sample, slope: float) -> tuple[float, float, Floats, float]:
    """Estimate, variance, influences, and the errors' excess kurtosis divided by their number.

    Within one true stratum all weights are equal.
    """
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
    tails = (errors**4).sum() / max((errors**2).sum() ** 2, 1e-30) - 3 / n
    return float(value), float(variance), influence, max(float(tails), 0)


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
