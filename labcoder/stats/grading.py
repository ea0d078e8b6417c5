"""From a continuous score to a level of a scale, and to the chance of each level."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from labcoder.domain.arrays import Floats, Ints

_TYPICAL_SPREAD = 0.85
"""Regression shrinks scores towards their mean by about the correlation with the truth."""
_PRIOR_ANSWERS = 50
_NEVER = 1e6
_RARE = 0.15
"""Of an even share of the answers."""
_SLOPE, _SLOPE_SD, _STEP_SD = 2.5, 2.0, 1.5


@dataclass(frozen=True)
class Grading:
    """Scores are in steps of the scale: 0 is its lowest level, 1 the next."""

    cuts: tuple[float, ...]
    """A score above k of them gets level k."""
    slope: float
    steps: tuple[float, ...]
    """P(level > k) = σ(slope · (score − steps[k])), the proportional-odds model."""

    @classmethod
    def learn(cls, scores: Floats, truth: Ints, levels: int, known: Ints) -> "Grading":
        """From scores of answers that the model did not learn from.

        `known` has the levels of all the item's answers that may be seen.
        """
        mean = known.mean()
        borders = np.arange(0.5, levels - 1, dtype=np.float64)
        cuts = mean + (borders - mean) * _TYPICAL_SPREAD
        if len(truth) > 1 and truth.std() > 0:
            trust = len(truth) / (len(truth) + _PRIOR_ANSWERS)
            cuts = trust * _matching_cuts(scores, truth, borders) + (1 - trust) * cuts
        # Hedging on a level that raters hardly ever give would lift kappa, and nearly always err.
        usual = np.flatnonzero(np.bincount(known, minlength=levels) >= _RARE * len(known) / levels)
        for low, high in itertools.pairwise(usual):
            cuts[low:high] = cuts[low:high].mean()
        cuts[: known.min()], cuts[known.max() :] = -_NEVER, _NEVER
        slope, steps = _proportional_odds(scores, truth, borders)
        return cls(tuple(cuts.tolist()), slope, tuple(steps.tolist()))

    def decide(self, scores: Floats) -> Ints:
        return np.asarray(np.searchsorted(self.cuts, scores), np.int64)

    def chances(self, scores: Floats) -> Floats:
        above = expit(self.slope * (scores[:, None] - np.array(self.steps)))
        return np.asarray(-np.diff(above, axis=1, prepend=1, append=0))


def blend_share(first: Floats, second: Floats, truth: Floats) -> float:
    """The first model's share in the blend with the least squared error, drawn towards a half."""
    gap, wanted = first - second, truth - second
    if not gap.any():
        return 0.5
    trust = len(truth) / (len(truth) + 4 * _PRIOR_ANSWERS)
    return float(trust * np.clip(gap @ wanted / (gap @ gap), 0, 1) + (1 - trust) / 2)


def _matching_cuts(scores: Floats, truth: Ints, borders: Floats) -> Floats:
    """Midway between the cuts that match the raters' distribution, which suit exact agreement,
    and those that match only its mean and spread, which suit quadratic kappa."""
    by_shares = np.quantile(scores, (truth[:, None] < borders).mean(axis=0))
    by_moments = scores.mean() + (borders - truth.mean()) * scores.std() / truth.std()
    return np.asarray((by_shares + by_moments) / 2)


def _proportional_odds(scores: Floats, truth: Ints, borders: Floats) -> tuple[float, Floats]:
    """One logistic curve for each border, with a shared slope and weak normal priors."""
    start = np.append(_SLOPE * min(1, 4 / len(borders)), borders)
    spreads = np.append(_SLOPE_SD, np.full(len(borders), _STEP_SD))
    sign = np.where(truth[:, None] > borders, 1, -1)

    def objective(values: Floats) -> tuple[float, Floats]:
        gaps = scores[:, None] - values[1:]
        margins, off = sign * values[0] * gaps, (values - start) / spreads
        pull = -sign * expit(-margins)
        slope = np.append((pull * gaps).sum(), -values[0] * pull.sum(axis=0))
        return -log_expit(margins).sum() + off @ off / 2, slope + off / spreads

    bounds = [(0.01, None)] + [(None, None)] * len(borders)
    best = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return float(best[0]), np.sort(best[1:])
