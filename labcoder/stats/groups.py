"""The prevalence in each group by the best method its documents allow, and what follows from it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.stats.agreement import Z_95
from labcoder.stats.correction import CorrectionLine
from labcoder.stats.powered import (
    MIN_RANDOM,
    Estimate,
    Sample,
    powered,
    quantile,
    team_effect,
    variances,
    with_interval,
)
from labcoder.stats.prevalence import Prevalence, corrected_interval, prevalence

_MANY = 1e6
"""Degrees of freedom of a bootstrap interval."""


class Method(Enum):
    POWERED = "prediction-powered"
    BY_HAND = "all coded by hand"
    MIXED = "prediction-powered, with the correction for unchecked documents"
    CHECKED_ONLY = "prediction-powered, without the unchecked documents"
    CORRECTED = "published correction"
    NONE = "none"


@dataclass(frozen=True)
class Correction:
    line: CorrectionLine
    by_document: Ints
    """The tables that P1 and P2 come from."""


@dataclass(frozen=True)
class Group:
    sample: Sample
    documents: Ints
    fractions: Floats
    """Of each document's sentences, the share to which the model says yes."""
    slope: float
    correction: Correction | None
    slope_variance: float = 0

    @property
    def hand_coded(self) -> int:
        return int((~np.isnan(self.sample.y)).sum())

    @property
    def random(self) -> int:
        return int(self.sample.random.sum())

    @property
    def unchecked(self) -> int:
        """Documents for which no random hand-coded ones can speak."""
        uncoded = len(self.documents) - self.hand_coded
        return int(self.sample.unchecked.sum()) if self.sample.suffices else uncoded

    @cached_property
    def published(self) -> Prevalence:
        return prevalence(self.fractions, self.correction.line if self.correction else None)

    @cached_property
    def corrected(self) -> Estimate | None:
        return self._corrected(self.fractions)

    @cached_property
    def by_hand(self) -> Estimate | None:
        return powered(self._checked, 0) if self.sample.suffices else None

    @property
    def estimate(self) -> Estimate | None:
        return self._best[1]

    @property
    def method(self) -> Method:
        return self._best[0]

    @property
    def uses_hold_out(self) -> bool:
        """Whether the estimate rests on P1 and P2."""
        return self.method in (Method.CORRECTED, Method.MIXED)

    @cached_property
    def _checked(self) -> Sample:
        return self.sample.where(~self.sample.unchecked)

    @cached_property
    def _best(self) -> tuple[Method, Estimate | None]:
        unchecked = self.sample.unchecked
        if not self.sample.suffices:
            return (Method.CORRECTED if self.corrected else Method.NONE), self.corrected
        checked = powered(self._checked, self.slope, self.slope_variance)
        if not unchecked.any():
            return Method.POWERED if np.isnan(self.sample.y).any() else Method.BY_HAND, checked
        rest, share = self._corrected(self.fractions[unchecked]), unchecked.mean()
        if rest is None:
            return Method.CHECKED_ONLY, checked
        value = (1 - share) * checked.value + share * rest.bounded
        variance = (1 - share) ** 2 * checked.variance + share**2 * rest.variance
        return Method.MIXED, with_interval(float(value), float(variance), checked.freedom)

    def _corrected(self, fractions: Floats) -> Estimate | None:
        if not self.correction:
            return None
        interval = corrected_interval(fractions, self.correction.by_document)
        if not interval:
            return None
        value = self.correction.line.corrected(float(fractions.mean()))
        # The longer arm, since a bound of 0 or 1 may have cut the other.
        arm = max(abs(end - min(max(value, 0), 1)) for end in interval)
        return Estimate(value, (arm / Z_95) ** 2, _MANY, *interval)


@dataclass(frozen=True)
class Difference:
    """The second group minus the first."""

    value: float
    low: float
    high: float
    p: float
    by_teams: bool

    @property
    def sign(self) -> int:
        """0 unless the interval excludes zero."""
        return (self.low > 0) - (self.high < 0)


def difference(first: Group, second: Group, comparisons: int = 1) -> Difference | None:
    """The variances add, with Welch's degrees of freedom; Bonferroni's rule covers `comparisons`.

    Where a team or a document is in both groups, the variance is that of resampling teams.
    """
    a, b = first.estimate, second.estimate
    if not (a and b):
        return None
    value, variance = b.bounded - a.bounded, a.variance + b.variance
    freedom = variance**2 / (a.variance**2 / a.freedom + b.variance**2 / b.freedom)
    teams = np.concatenate([first.sample.teams, second.sample.teams])
    influences = [own.influence for own in (a, b) if own.influence is not None]
    by_teams = bool(np.isin(first.sample.teams, second.sample.teams).any())
    by_teams &= sum(map(len, influences)) == len(teams)
    if by_teams:
        coded = ~np.isnan(np.concatenate([first.sample.y, second.sample.y]))
        effect, number = team_effect(np.append(-influences[0], influences[1]), teams, coded)
        # Each variance holds its own group's team effect already.
        apart = sum(
            own.variance / team_effect(influence, group.sample.teams, ~np.isnan(group.sample.y))[0]
            for own, influence, group in zip((a, b), influences, (first, second), strict=True)
        )
        variance, freedom = max(apart * effect, 1e-12), min(freedom, number - 1)
    margin = quantile(freedom, 1 - 0.05 / comparisons) * math.sqrt(variance)
    from scipy.special import stdtr  # Slow to import.

    p = min(2 * comparisons * float(stdtr(freedom, -abs(value) / math.sqrt(variance))), 1)
    return Difference(value, max(value - margin, -1), min(value + margin, 1), p, by_teams)


@dataclass(frozen=True)
class Need:
    documents: int
    """Random ones to have coded, in all."""
    width: float
    """Of the interval then. Above the wanted one if coding all documents is not enough."""


def needs(groups: Sequence[Group], width: float) -> list[Need]:
    """A group with too few coded documents is taken to vary as the others do."""
    known = {
        k: variances(g.sample, g.slope) for k, g in enumerate(groups) if g.random >= MIN_RANDOM
    }
    usual = _usual(known.values(), groups)
    result = []
    for key, group in enumerate(groups):
        residual, spread = known[key] if known.get(key, (0, 0))[1] > 0 else usual
        total, now = len(group.fractions), group.estimate
        sizes = range(min(max(group.random, MIN_RANDOM), total), total + 1)
        widths = (
            (
                n,
                2
                * quantile(max(n - 2, 1))
                * math.sqrt(residual * (1 / n - 1 / total) + spread / total),
            )
            for n in sizes
        )
        # Strata, teams and Wilson's interval make the real width differ from the plain formula's.
        first = next(widths)
        scale = (now.high - now.low) / first[1] if now and not group.unchecked else 1
        best = first
        while best[1] * scale > width and best[0] < total:
            best = next(widths)
        result.append(Need(best[0], best[1] * scale))
    return result


def _usual(known: Iterable[tuple[float, float]], groups: Iterable[Group]) -> tuple[float, float]:
    varying = [pair for pair in known if pair[1] > 0]
    if varying:
        residual, spread = np.mean(varying, axis=0).tolist()
        return residual, spread
    spread = max(float(np.concatenate([group.fractions for group in groups]).var()), 1e-4)
    return spread, spread
