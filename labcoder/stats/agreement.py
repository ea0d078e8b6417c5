"""How well two coders agree."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labcoder.domain.arrays import Floats, Ints

RESAMPLES = 2000
MIN_DOCUMENTS_TO_RESAMPLE = 10
Z_95 = 1.959964


class IntervalMethod(StrEnum):
    DOCUMENTS = "resampling documents"
    SENTENCES = "resampling sentences"
    FORMULA = "the large-sample formula"


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    method: IntervalMethod


def cross_table(first: Ints, second: Ints, levels: int) -> Ints:
    """Counts, with the first coder's level as the row and the second's as the column."""
    return np.bincount(first * levels + second, minlength=levels**2).reshape(levels, levels)


def tables_by_document(first: Ints, second: Ints, documents: Ints, levels: int) -> Ints:
    """In order of first appearance, so that no result depends on the documents' random ids."""
    names, first_rows, by_id = np.unique(documents, return_index=True, return_inverse=True)
    index = first_rows.argsort().argsort()[by_id]
    cells = (index * levels + first) * levels + second
    return np.bincount(cells, minlength=len(names) * levels**2).reshape(-1, levels, levels)


def cohen_kappa(table: Ints) -> float | None:
    """(p_o - p_e) / (1 - p_e), after Cohen (1960); None where chance agreement p_e is 1."""
    return defined(kappas(table, 1 - np.eye(len(table))))


def quadratic_kappa(table: Ints) -> float | None:
    """Kappa with weights (i - j)² over the declared levels, after Cohen (1968)."""
    steps = np.arange(len(table), dtype=float)
    return defined(kappas(table, np.subtract.outer(steps, steps) ** 2))


def share_within(table: Ints, steps: int) -> float | None:
    """The share of answers whose two scores are at most so many levels apart."""
    levels = np.arange(len(table))
    near = np.abs(np.subtract.outer(levels, levels)) <= steps
    return float(table[near].sum() / table.sum()) if table.any() else None


def kappa_interval(by_document: Ints, seed: int = 0) -> Interval | None:
    """A 95% interval for Cohen's kappa, from one cross table for each document.

    Sentences of one document are not independent, so whole documents are resampled. A handful of
    documents cannot be, and get the formula that treats sentences as independent. There is no
    interval where the coders never differ or one never varies: both methods give zero width.
    """
    total = by_document.sum(axis=0)
    kappa = cohen_kappa(total)
    one_level = min(np.count_nonzero(total.sum(axis=axis)) for axis in (0, 1)) == 1
    if kappa is None or one_level or np.trace(total) == total.sum():
        return None
    if len(by_document) < MIN_DOCUMENTS_TO_RESAMPLE:
        margin = Z_95 * _standard_error(total, kappa)
        return Interval(max(kappa - margin, -1), min(kappa + margin, 1), IntervalMethod.FORMULA)
    tables = resampled_sums(by_document, np.random.default_rng(seed))
    low, high = np.nanquantile(kappas(tables, 1 - np.eye(len(total))), [0.025, 0.975])
    return Interval(float(low), float(high), IntervalMethod.DOCUMENTS)


def resampled_sums(rows: Ints | Floats, rng: np.random.Generator) -> Floats:
    """The sum of each of `RESAMPLES` bootstrap samples of `rows`."""
    # Equal rows are drawn as one kind, which keeps 50,000 one-answer documents cheap.
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    times = rng.multinomial(len(rows), counts / len(rows), size=RESAMPLES)
    return np.tensordot(times.astype(float), kinds.astype(float), axes=1)


def kappas(tables: Ints | Floats, weights: Floats) -> Floats:
    """1 - observed / expected weighted disagreement, over any leading axes."""
    first, second = tables.sum(axis=-1), tables.sum(axis=-2)
    observed = (tables * weights).sum(axis=(-2, -1)) * first.sum(axis=-1)
    expected = np.einsum("...i,ij,...j->...", first, weights, second)
    with np.errstate(invalid="ignore"):
        return np.asarray(1 - observed / expected)


def _standard_error(table: Ints, kappa: float) -> float:
    """Fleiss, Cohen and Everitt (1969)."""
    shares = table / table.sum()
    first, second = shares.sum(axis=1), shares.sum(axis=0)
    chance = first @ second
    influence = np.eye(len(table)) - np.add.outer(second, first) * (1 - kappa)
    spread = (shares * influence**2).sum() - (kappa - chance * (1 - kappa)) ** 2
    return float(np.sqrt(max(spread, 0) / table.sum()) / (1 - chance))


def defined(value: Floats) -> float | None:
    return None if np.isnan(value) else float(value)
