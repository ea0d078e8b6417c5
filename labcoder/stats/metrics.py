"""How well a model's outputs match people's yes/no labels."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.runs import THRESHOLD
from labcoder.stats.agreement import cohen_kappa, cross_table, tables_by_document

HUMAN_SAMPLES = 1000


class Metric(StrEnum):
    AUC = "auc"
    ACCURACY = "accuracy"
    BALANCED_ACCURACY = "balanced_accuracy"
    KAPPA = "kappa"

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

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.tp + self.tn, self.tp + self.fn + self.fp + self.tn)

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of sensitivity and specificity."""
        return None if self.p1 is None or self.p2 is None else (self.p1 + 1 - self.p2) / 2

    @property
    def kappa(self) -> float | None:
        """Undefined where the truth has one class, as it would be 0 for any model."""
        if self.balanced_accuracy is None:
            return None
        return cohen_kappa(np.array([[self.tn, self.fp], [self.fn, self.tp]]))


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None
    """The sample standard deviation; None for a single value."""


def decide(outputs: Floats) -> Ints:
    """1 where an output is above the threshold."""
    return (outputs > THRESHOLD).astype(np.int64)


def confusion(truth: Ints, decisions: Ints) -> Confusion:
    return Confusion.of_table(cross_table(truth, decisions, 2))


def auc(truth: Ints, outputs: Floats) -> float | None:
    """The chance that a random yes outranks a random no, ties counting half (Mann-Whitney)."""
    yes, no = outputs[truth == 1], np.sort(outputs[truth == 0])
    twice_below = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return _ratio(int(twice_below), 2 * len(yes) * len(no))


def score(truth: Ints, outputs: Floats, graded: bool = True) -> dict[Metric, float | None]:
    """Outputs that are only ever yes or no are not `graded`, and have no AUC."""
    counts = confusion(truth, decide(outputs))
    return {
        Metric.AUC: auc(truth, outputs) if graded else None,
        Metric.ACCURACY: counts.accuracy,
        Metric.BALANCED_ACCURACY: counts.balanced_accuracy,
        Metric.KAPPA: counts.kappa,
    }


def spread(values: Iterable[float | None]) -> Spread | None:
    """Over the values that are defined."""
    defined = [value for value in values if value is not None]
    if not defined:
        return None
    sd = statistics.stdev(defined) if len(defined) > 1 else None
    return Spread(statistics.mean(defined), sd)


def human_band(truth: Ints, other: Ints, documents: Ints, seed: int = 0) -> dict[Metric, Spread]:
    """One coder scored against another as if she were a model, after Fussell et al.

    Each metric is computed on a random half of the shared documents, 1,000 times. There is no
    AUC, since a coder gives no graded output, and no band from fewer than two documents.
    """
    tables = tables_by_document(truth, other, documents, 2)
    if len(tables) < 2:
        return {}
    kinds, counts = np.unique(tables, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    times = rng.multivariate_hypergeometric(counts, len(tables) // 2, size=HUMAN_SAMPLES)
    halves = [Confusion.of_table(table) for table in np.tensordot(times, kinds, axes=1)]
    bands = {
        Metric.ACCURACY: spread(half.accuracy for half in halves),
        Metric.BALANCED_ACCURACY: spread(half.balanced_accuracy for half in halves),
        Metric.KAPPA: spread(half.kappa for half in halves),
    }
    return {metric: band for metric, band in bands.items() if band}


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
