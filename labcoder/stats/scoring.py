"""How well a scorer matches people, by the criteria of Williamson, Xi and Breyer (2012)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.stats.agreement import cross_table, defined, kappas, quadratic_kappa
from labcoder.stats.evaluation import Evaluation, Judged
from labcoder.stats.metrics import defined_mean, mean_of

LEAST_QWK, MOST_DROP, MOST_SMD = 0.70, 0.10, 0.15
MIN_ANSWERS_TO_FLAG = 20
"""Fewer say more about chance than about the scorer."""
RESAMPLES = 1000
REVIEW_SHARES = np.arange(101) / 100


@dataclass(frozen=True)
class Standing:
    """Of an item, of a group's answers, or of all."""

    name: str
    answers: int
    qwk: float | None
    interval: tuple[float, float] | None
    raters: float | None
    """The raters' own QWK."""
    exact: float
    adjacent: float
    """The share within one level."""
    smd: float | None
    """The standardised mean difference, scorer minus raters."""
    drop: float | None
    """From the raters' QWK, over the items that two raters have scored."""
    judged: bool = True
    """False where there are too few answers to flag."""
    qwk_by_trial: float | None = None
    """The mean of each fold's or trial's own QWK, which small folds bias downwards."""

    @property
    def flags(self) -> list[str]:
        found = []
        if self.qwk is not None and self.qwk < LEAST_QWK:
            found.append(f"QWK under {LEAST_QWK:.2f}")
        if self.drop is not None and self.drop > MOST_DROP:
            found.append(f"more than {MOST_DROP:.2f} below the raters")
        if self.smd is not None and abs(self.smd) > MOST_SMD:
            found.append("scores too high" if self.smd > 0 else "scores too low")
        return found if self.judged else []


@dataclass(frozen=True)
class ScoreCard:
    evaluation: Evaluation
    items: Mapping[int, Standing]
    overall: Standing


@dataclass(frozen=True)
class PairedTest:
    items: int
    difference: float
    interval: tuple[float, float] | None = None
    t: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class Trend:
    items: int
    slope: float
    intercept: float
    r: float
    f: float
    p: float


@dataclass(frozen=True)
class ReviewCurve:
    """For each of `REVIEW_SHARES`, if a reviewer gave those answers the raters' score."""

    qwk: Floats
    exact: Floats
    qwk_at_random: Floats


@dataclass(frozen=True)
class RaterPairs:
    """Two blind scores of one answer in each row, on its item's own scale."""

    segments: Ints
    first: Ints
    second: Ints
    levels: int

    def table(self, among: Ints | None = None) -> Ints:
        inside = np.isin(self.segments, self.segments if among is None else among)
        return cross_table(self.first[inside], self.second[inside], self.levels)


def score_card(
    evaluation: Evaluation, names: Mapping[int, str], raters: Mapping[int, RaterPairs]
) -> ScoreCard | None:
    """On all folds' answers together. Items come in the order of `names`, and intervals resample
    each item's answers."""
    parts, values = evaluation.by_item(evaluation.pooled), evaluation.item_kappas()
    rng, items, errors = np.random.default_rng(0), {}, []
    for item in [*(i for i in names if i in parts), *(i for i in parts if i not in names)]:
        own, pairs = parts[item], raters.get(item)
        qwk, each_trial = quadratic_kappa(own.table), values[item]
        human = quadratic_kappa(pairs.table()) if pairs else None
        errors.append(_kappa_errors(own.table, rng))
        items[item] = Standing(
            *(names.get(item) or "All answers", len(own.truth), qwk, _around(qwk, errors[-1])),
            *(human, *_closeness([own]), _smd([own], [own])),
            None if qwk is None or human is None else human - qwk,
            len(own.truth) >= MIN_ANSWERS_TO_FLAG,
            each_trial.mean if each_trial else None,
        )
    if not items:
        return None
    qwk, each = mean_of(own.qwk for own in items.values()), list(items.values())
    overall = Standing(
        *("Mean over items", sum(own.answers for own in each), qwk),
        _around(qwk, defined_mean(np.array(errors), axis=0)),
        mean_of(own.raters for own in each),
        float(np.mean([own.exact for own in each])),
        float(np.mean([own.adjacent for own in each])),
        mean_of(own.smd for own in each),
        mean_of(own.drop for own in each),
        any(own.judged for own in each),
        evaluation.quadratic_kappa,
    )
    return ScoreCard(evaluation, items, overall)


def group_standing(
    name: str, evaluation: Evaluation, segments: Ints, raters: Mapping[int, RaterPairs]
) -> Standing | None:
    """A group has few answers to each item, so the items' disagreements are summed before kappa
    is formed. Differences are standardised by each item's spread in all groups."""
    whole = evaluation.by_item(evaluation.pooled)
    chosen = {item: own.where(np.isin(own.segments, segments)) for item, own in whole.items()}
    parts = {item: own for item, own in chosen.items() if len(own.truth)}
    if not parts:
        return None
    tables = {item: own.table for item, own in parts.items()}
    rated = {item: raters[item].table(segments) for item in parts if item in raters}
    human = {item: table for item, table in rated.items() if table.any()}
    rng = np.random.default_rng(0)
    qwk = defined(_summed_kappa(list(tables.values())))
    errors = _summed_kappa([_resampled(own, rng) for own in tables.values()]) - (qwk or 0)
    enough = sum(own.sum() for own in human.values()) >= MIN_ANSWERS_TO_FLAG
    theirs = defined(_summed_kappa(list(human.values()))) if enough else None
    beside = defined(_summed_kappa([tables[item] for item in human])) if enough else None
    answers = sum(len(own.truth) for own in parts.values())
    return Standing(
        *(name, answers, qwk, _around(qwk, errors), theirs, *_closeness(list(parts.values()))),
        _smd(list(parts.values()), [whole[item] for item in parts]),
        None if theirs is None or beside is None else theirs - beside,
        answers >= MIN_ANSWERS_TO_FLAG,
    )


def paired_test(first: Sequence[float], second: Sequence[float]) -> PairedTest:
    """t = mean(d) / (sd(d) / √n) for the items' differences d = second − first; two-sided."""
    from scipy.special import stdtr, stdtrit  # Slow to import.

    gaps, n = np.subtract(second, first), len(first)
    mean = float(gaps.mean())
    error = float(gaps.std(ddof=1) / np.sqrt(n)) if n > 1 else 0
    if error < 1e-12:
        return PairedTest(n, mean)
    margin, t = float(stdtrit(n - 1, 0.975)) * error, mean / error
    return PairedTest(n, mean, (mean - margin, mean + margin), t, float(2 * stdtr(n - 1, -abs(t))))


def trend(x: Sequence[float], y: Sequence[float]) -> Trend | None:
    """Least squares, with Pearson's r and F(1, n − 2) = (n − 2) r² / (1 − r²)."""
    from scipy.special import fdtrc  # Slow to import.

    n = len(x)
    if n < 3 or np.ptp(x) < 1e-12 or np.ptp(y) < 1e-12:
        return None
    r, (slope, intercept) = float(np.corrcoef(x, y)[0, 1]), np.polyfit(x, y, 1).tolist()
    f = (n - 2) * r**2 / max(1 - r**2, 1e-12)
    return Trend(n, slope, intercept, r, f, float(fdtrc(1, n - 2, f)))


def confidences(chances: Floats, decisions: Ints) -> Floats:
    """The chance that a rater gives exactly the scorer's level."""
    return np.asarray(chances[np.arange(len(decisions)), decisions])


def review_curve(evaluation: Evaluation) -> ReviewCurve:
    """The least sure answers of all items are reviewed first."""
    pooled = evaluation.pooled
    ranks = confidences(pooled.chances, pooled.decisions).argsort(kind="stable").argsort()
    reviewed = ranks < (REVIEW_SHARES * len(ranks)).round()[:, None]
    chosen, at_random, exact = [], [], []
    for item, own in evaluation.by_item(pooled).items():
        said = np.where(reviewed[:, pooled.items == item], own.truth, own.decisions)
        tables = np.array([cross_table(own.truth, each, own.levels) for each in said])
        shares = REVIEW_SHARES[:, None, None]
        chosen.append(_quadratic(tables))
        at_random.append(_quadratic((1 - shares) * tables[0] + shares * tables[-1]))
        exact.append((said == own.truth).mean(axis=1))
    return ReviewCurve(*(defined_mean(np.array(own), axis=0) for own in (chosen, exact, at_random)))


def _weights(levels: int) -> Floats:
    steps = np.arange(levels) / max(levels - 1, 1)
    return np.asarray(np.subtract.outer(steps, steps) ** 2)


def _quadratic(tables: Ints | Floats) -> Floats:
    return kappas(tables, _weights(tables.shape[-1]))


def _summed_kappa(tables: Sequence[Ints]) -> Floats:
    """1 − Σ observed / Σ expected disagreement, each expected within its item."""
    observed, expected = np.zeros(()), np.zeros(())
    for own in tables:
        weights, first = _weights(own.shape[-1]), own.sum(axis=-1)
        chance = np.einsum("...i,ij,...j->...", first, weights, own.sum(axis=-2))
        observed = observed + (own * weights).sum(axis=(-2, -1))
        expected = expected + chance / first.sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return np.asarray(1 - observed / expected)


def _resampled(table: Ints, rng: np.random.Generator) -> Ints:
    cells = rng.multinomial(table.sum(), table.ravel() / table.sum(), RESAMPLES)
    return cells.reshape(RESAMPLES, *table.shape)


def _kappa_errors(table: Ints, rng: np.random.Generator) -> Floats:
    return _quadratic(_resampled(table, rng)) - _quadratic(table)


def _around(value: float | None, errors: Floats) -> tuple[float, float] | None:
    known = errors[~np.isnan(errors)]
    if value is None or len(known) < RESAMPLES / 2 or np.ptp(known) < 1e-12:
        return None
    low, high = (value + np.quantile(known, [0.025, 0.975])).clip(-1, 1).tolist()
    return low, high


def _closeness(parts: Sequence[Judged]) -> tuple[float, float]:
    gaps = np.abs(np.concatenate([own.decisions - own.truth for own in parts]))
    return float((gaps == 0).mean()), float((gaps <= 1).mean())


def _smd(parts: Sequence[Judged], wholes: Sequence[Judged]) -> float | None:
    """(scorer's mean − raters' mean) / √((scorer's variance + raters' variance) / 2)."""
    gaps = [
        (own.decisions - own.truth) / np.sqrt(variance)
        for own, whole in zip(parts, wholes, strict=True)
        if len(whole.truth) > 1
        and (variance := (whole.truth.var(ddof=1) + whole.decisions.var(ddof=1)) / 2)
    ]
    return float(np.concatenate(gaps).mean()) if gaps else None
