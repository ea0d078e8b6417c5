"""95% intervals for models' metrics, from resampling whole documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Flags, Floats, Ints, positions
from labcoder.stats.evaluation import Evaluation, Judged
from labcoder.stats.metrics import Metric, defined_mean, score, scored_levels, table_metrics

RESAMPLES = 1000
MIN_DOCUMENTS = 5
_MOST_UNITS = 1000
"""More documents than this are resampled in random bundles, which has the same variance."""
_STEPS = 128


@dataclass(frozen=True)
class Bounded:
    value: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Comparison:
    first: Evaluation
    second: Evaluation
    sentences: int
    documents: int
    differences: Mapping[Metric, Bounded]
    kappas: tuple[float | None, float | None]
    """The first's and the second's, on these sentences alone."""


@dataclass(frozen=True)
class GroupScores:
    sentences: int
    documents: int
    metrics: Mapping[Metric, Bounded]


def metric_intervals(trials: Sequence[Judged], graded: bool) -> dict[Metric, Bounded]:
    """For the mean over trials. Metrics that are undefined are left out."""
    draws = _Draws(trials)
    each = [draws.metrics(own, graded) for own in trials]
    values = [score(own.truth, own.chances, own.decisions, graded) for own in trials]
    result = {}
    for metric in Metric:
        if known := [value for own in values if (value := own[metric]) is not None]:
            means = defined_mean(np.array([own[metric] for own in each]), axis=0)
            result[metric] = Bounded(float(np.mean(known)), draws.interval(means))
    return result


def paired_differences(first: Judged, second: Judged, graded: bool) -> dict[Metric, Bounded]:
    """Second minus first, both on the same segments and in the same resamples."""
    draws = _Draws([first])
    a, b = (score(own.truth, own.chances, own.decisions, graded) for own in (first, second))
    before, after = draws.metrics(first, graded), draws.metrics(second, graded)
    return {
        metric: Bounded(y - x, draws.interval(after[metric] - before[metric]))
        for metric in Metric
        if (x := a[metric]) is not None and (y := b[metric]) is not None
    }


class _Draws:
    def __init__(self, trials: Sequence[Judged]) -> None:
        # In order of first appearance, so that no result depends on the documents' random ids.
        ids = np.concatenate([own.documents for own in trials])
        self._documents: Ints = ids[np.sort(np.unique(ids, return_index=True)[1])]
        rng, number = np.random.default_rng(0), len(self._documents)
        self._units = max(min(number, _MOST_UNITS), 1)
        self._unit_of = rng.permutation(number) % self._units
        chances = np.full(self._units, 1 / self._units)
        self._times = rng.multinomial(self._units, chances, RESAMPLES).astype(float)

    def metrics(self, judged: Judged, graded: bool) -> dict[Metric, Floats]:
        units = self._unit_of[positions(judged.documents, self._documents)]
        levels = judged.levels
        cells = self._counts(units, judged.truth * levels + judged.decisions, levels**2)
        areas = [
            self._areas(units, judged.truth == level, judged.chances[:, level])
            for level in (scored_levels(levels) if graded else ())
        ]
        area = defined_mean(np.array(areas).reshape(-1, RESAMPLES), axis=0)
        return {Metric.AUC: area} | table_metrics(cells.reshape(-1, levels, levels))

    def interval(self, values: Floats) -> tuple[float, float] | None:
        known = values[~np.isnan(values)]
        if len(self._documents) < MIN_DOCUMENTS or len(known) < RESAMPLES / 2:
            return None
        low, high = np.quantile(known, [0.025, 0.975]).tolist()
        return (low, high) if low < high else None

    def _areas(self, units: Ints, is_yes: Flags, outputs: Floats) -> Floats:
        """AUC, with outputs counted in steps that are marked by the positives' quantiles."""
        if not is_yes.any():
            return np.full(RESAMPLES, np.nan)
        marks = np.unique(np.quantile(outputs[is_yes], np.linspace(0, 1, _STEPS), method="nearest"))
        steps = np.searchsorted(marks, outputs, "left") + np.searchsorted(marks, outputs, "right")
        size = 2 * len(marks) + 1
        yes, no = (self._counts(units[side], steps[side], size) for side in (is_yes, ~is_yes))
        with np.errstate(invalid="ignore"):
            return np.asarray((yes * (no.cumsum(1) - no / 2)).sum(1) / (yes.sum(1) * no.sum(1)))

    def _counts(self, units: Ints, kinds: Ints, size: int) -> Floats:
        """How many of each kind every resample has."""
        from scipy import sparse  # Slow to import.

        each = sparse.csr_matrix((np.ones(len(units)), (units, kinds)), (self._units, size))
        return np.asarray(self._times @ each)
