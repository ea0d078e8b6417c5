"""How well a model's outputs match people's labels."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.runs import THRESHOLD
from labcoder.stats.agreement import cross_table, defined, kappas, tables_by_document

HUMAN_SAMPLES = 1000


class Metric(StrEnum):
    AUC = "auc"
    ACCURACY = "accuracy"
    BALANCED_ACCURACY = "balanced_accuracy"
    KAPPA = "kappa"
    PRECISION = "precision"
    RECALL = "recall"

    @property
    def label(self) -> str:
        return "AUC" if self is Metric.AUC else self.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Confusion:
    tp: int
    fn: int
    fp: int
    tn: int

    @classmethod
    def of_table(cls, table: Ints) -> "Confusion":
        """From a cross table with the truth in its rows."""
        (tn, fp), (fn, tp) = table.tolist()
        return cls(tp, fn, fp, tn)

    @property
    def p1(self) -> float | None:
        """TP / (TP + FN), the sensitivity."""
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def p2(self) -> float | None:
        """FP / (FP + TN), the false positive rate."""
        return _ratio(self.fp, self.fp + self.tn)


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None
    """The sample standard deviation; None for a single value."""


def as_chances(outputs: Floats) -> Floats:
    """A column for each level, from a model's columns for one code."""
    return np.concatenate([1 - outputs, outputs], -1) if outputs.shape[-1] == 1 else outputs


def decide(chances: Floats, threshold: float | Floats = THRESHOLD) -> Ints:
    """Of two levels, the second where it is above the threshold; of more, the likeliest."""
    if chances.shape[1] == 2:
        return (chances[:, 1] > threshold).astype(np.int64)
    return np.asarray(chances.argmax(axis=1))


def confusion(truth: Ints, decisions: Ints) -> Confusion:
    return Confusion.of_table(cross_table(truth, decisions, 2))


def auc(truth: Ints, outputs: Floats) -> float | None:
    """The chance that a random yes outranks a random no, ties counting half (Mann-Whitney)."""
    yes, no = outputs[truth == 1], np.sort(outputs[truth == 0])
    twice_below = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return _ratio(int(twice_below), 2 * len(yes) * len(no))


def operating_points(truth: Ints, outputs: Floats) -> Floats:
    """For each distinct output, highest first: it, and the false positive rate, recall and
    precision of saying yes from there up."""
    order = np.argsort(-outputs, kind="stable")
    last = np.flatnonzero(np.diff(outputs[order], append=-np.inf))
    right, said, yes = truth[order].cumsum()[last], last + 1, truth.sum()
    rates = ((said - right) / (len(truth) - yes), right / yes, right / said)
    return np.column_stack([outputs[order][last], *rates])


def scored_levels(levels: int) -> range:
    """Those that AUC, precision and recall average over: of a yes/no code, only yes."""
    return range(1 if levels == 2 else 0, levels)


def table_metrics(tables: Ints | Floats) -> dict[Metric, Floats]:
    """From cross tables with the truth in their rows, over any leading axes; NaN if undefined.

    Balanced accuracy is the mean recall of all levels. It and kappa are undefined where the truth
    has one level, as kappa would then be 0 for any model.
    """
    levels = tables.shape[-1]
    right, true, said = np.einsum("...ii->...i", tables), tables.sum(-1), tables.sum(-2)
    varies, scored = (true > 0).sum(-1) > 1, scored_levels(levels)
    with np.errstate(invalid="ignore"):
        recalls = right / true
        return {
            Metric.ACCURACY: right.sum(-1) / true.sum(-1),
            Metric.BALANCED_ACCURACY: np.where(varies, defined_mean(recalls), np.nan),
            Metric.KAPPA: np.where(varies, kappas(tables, 1 - np.eye(levels)), np.nan),
            Metric.PRECISION: defined_mean((right / said)[..., scored]),
            Metric.RECALL: defined_mean(recalls[..., scored]),
        }


def score(
    truth: Ints, chances: Floats, decisions: Ints, graded: bool = True
) -> dict[Metric, float | None]:
    """Outputs that are only ever yes or no are not `graded`, and have no AUC."""
    levels = chances.shape[1]
    each = (auc((truth == x).astype(np.int64), chances[:, x]) for x in scored_levels(levels))
    area = spread(each) if graded else None
    counted = table_metrics(cross_table(truth, decisions, levels))
    return {Metric.AUC: area.mean if area else None} | {m: defined(v) for m, v in counted.items()}


def defined_mean(values: Floats, axis: int = -1) -> Floats:
    """Without the NaNs; NaN if there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis) / (~np.isnan(values)).sum(axis))


def spread(values: Iterable[float | None]) -> Spread | None:
    """Over the values that are defined."""
    known = [value for value in values if value is not None]
    if not known:
        return None
    return Spread(statistics.mean(known), statistics.stdev(known) if len(known) > 1 else None)


def mean_of(values: Iterable[float | None]) -> float | None:
    known = spread(values)
    return known.mean if known else None


def human_band(truth: Ints, other: Ints, documents: Ints, levels: int = 2) -> dict[Metric, Spread]:
    """One coder scored against another as if she were a model, after Fussell et al.

    Each metric is computed on a random half of the shared documents, 1,000 times. There is no
    AUC, since a coder gives no graded output, and no band from fewer than two documents.
    """
    tables = tables_by_document(truth, other, documents, levels)
    if len(tables) < 2:
        return {}
    kinds, counts = np.unique(tables, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    times = rng.multivariate_hypergeometric(counts, len(tables) // 2, size=HUMAN_SAMPLES)
    halves = table_metrics(np.tensordot(times, kinds, axes=1))
    bands = {metric: spread(own[~np.isnan(own)].tolist()) for metric, own in halves.items()}
    return {metric: band for metric, band in bands.items() if band}


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
