"""Charts and verdicts on scorers of answers."""

from collections.abc import Mapping, Sequence

import numpy as np

from labcoder.domain.phrases import count, figure, quoted
from labcoder.domain.tables import Cell, Table
from labcoder.figures.agreement import count_grid
from labcoder.figures.chart import (
    GREY,
    INK,
    PALETTE,
    Axis,
    Chart,
    Line,
    Mark,
    Panel,
    Points,
    Stroke,
    Whiskers,
    series_colour,
)
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.scoring import (
    LEAST_QWK,
    MIN_ANSWERS_TO_FLAG,
    MOST_SMD,
    REVIEW_SHARES,
    ReviewCurve,
    ScoreCard,
    Standing,
)

_QWK = "Quadratic weighted kappa"


def card_verdict(card: ScoreCard) -> str:
    own, flagged = card.overall, [each for each in card.items.values() if each.flags]
    size = f"mean QWK {figure(own.qwk)}" if len(card.items) > 1 else f"QWK {figure(own.qwk)}"
    size += f", from {own.interval[0]:.2f} to {own.interval[1]:.2f}" if own.interval else ""
    size += f"; the raters reach {own.raters:.2f}" if own.raters is not None else ""
    if own.qwk is None:
        return "There is no telling yet: QWK is undefined on these answers."
    unjudged = [each.name for each in card.items.values() if not each.judged or each.qwk is None]
    judged = len(card.items) - len(unjudged)
    rest = f" Too few or too similar answers to judge: {quoted(unjudged, 5)}." * bool(unjudged)
    if not judged:
        return f"No item has the {MIN_ANSWERS_TO_FLAG} tested answers that judging needs ({size})."
    if not flagged:
        every = f"all {judged} items judged" if judged > 1 else "the item judged"
        return f"It meets the usual criteria on {every} ({size}).{rest}"
    if len(flagged) > 3:
        return f"It misses the usual criteria on {len(flagged)} of {judged} items ({size}).{rest}"
    return f"It misses the usual criteria on {_with_flags(flagged)}. In all: {size}.{rest}"


def closeness(own: Standing) -> str:
    flags = f" Flagged: {'; '.join(own.flags)}." if own.flags else ""
    return (
        f"Of {count(own.answers, 'answer')}, {own.exact:.0%} get the raters’ score and "
        f"{own.adjacent:.0%} are within one level (QWK {figure(own.qwk)}).{flags}"
    )


def groups_verdict(groups: Sequence[Standing]) -> str:
    flagged, small = [own for own in groups if own.flags], [g.name for g in groups if not g.judged]
    text = f"Flagged: {_with_flags(flagged)}." if flagged else "No group is flagged."
    too_few = f" Under {MIN_ANSWERS_TO_FLAG} answers, too few to judge: {quoted(small, 5)}."
    return text + too_few * bool(small)


def standings_table(title: str, standings: Sequence[Standing]) -> Table:
    header = [title, "answers", "QWK", "low", "high", "raters’ QWK", "exact", "adjacent"]
    rows: list[list[Cell]] = [
        [
            *(own.name, own.answers, own.qwk, *(own.interval or (None, None)), own.raters),
            *(own.exact, own.adjacent, own.smd, "; ".join(own.flags) if own.judged else "too few"),
        ]
        for own in standings
    ]
    return Table([*header, "SMD", "flags"], rows)


def card_table(card: ScoreCard) -> Table:
    standings = [*card.items.values(), *[card.overall] * (len(card.items) > 1)]
    table = standings_table("item", standings)
    rows = [
        [*row[:-1], own.qwk_by_trial, row[-1]]
        for row, own in zip(table.rows, standings, strict=True)
    ]
    return Table([*table.header[:-1], "QWK by trial", table.header[-1]], rows)


def items_chart(code: str, cards: Sequence[ScoreCard]) -> Chart:
    names = {item: own.name for card in cards for item, own in card.items.items()}
    place = {item: float(x) for x, item in enumerate(names)}
    marks: list[Mark] = [_least(len(names))]
    for index, card in enumerate(cards):
        shift = (index - (len(cards) - 1) / 2) * min(0.18, 0.7 / len(cards))
        x = [place[item] + shift for item in card.items]
        own = list(card.items.values())
        marks += _kappa_marks(x, own, series_colour(index), card.evaluation.run.title)
    raters = {place[i]: own.raters for card in cards for i, own in card.items.items()}
    marks += _rater_marks(raters)
    tables = [card_table(card) for card in cards]
    rows = [
        [card.evaluation.run.name, *row]
        for card, table in zip(cards, tables, strict=True)
        for row in table.rows
    ]
    everything = [own for card in cards for own in card.items.values()]
    first = cards[0].evaluation
    return Chart(
        f"QWK by item {code}",
        [Panel("", Axis.of_names("Item", list(names.values())), _kappa_axis(everything), marks)],
        Table(["run", *tables[0].header], rows),
        f"Agreement with the raters on {code}, for each item, on the {first.place}. "
        "The 95% intervals come from resampling answers.",
    )


def groups_chart(code: str, by: str, card: ScoreCard, groups: Sequence[Standing]) -> Chart:
    x, run = Axis.of_names(by, [own.name for own in groups]), card.evaluation.run
    places = list(map(float, range(len(groups))))
    left = [_least(len(groups)), *_kappa_marks(places, groups, PALETTE[0], run.title)]
    left += _rater_marks({at: own.raters for at, own in zip(places, groups, strict=True)})
    gaps = {at: own.smd for at, own in zip(places, groups, strict=True) if own.smd is not None}
    reach = 1.2 * max(1.5 * MOST_SMD, *map(abs, gaps.values()), 0)
    right: list[Mark] = [
        Line([-1, len(groups)], [0, 0], GREY),
        *(Line([-1, len(groups)], [y, y], GREY, Stroke.DASHED) for y in (MOST_SMD, -MOST_SMD)),
        Points(list(gaps), list(gaps.values()), PALETTE[0]),
    ]
    return Chart(
        f"scorer by {by} {code} {run.name}",
        [
            Panel("Agreement", x, _kappa_axis(groups), left),
            Panel("Scorer minus raters", x, Axis("Standardised difference", -reach, reach), right),
        ],
        standings_table(by, groups),
        f"{run.title} for each {by}, over all items, on the {card.evaluation.place}. Dashed lines "
        "mark the usual limits. The 95% intervals come from resampling answers.",
    )


def confusion_chart(code: str, card: ScoreCard, items: Sequence[int]) -> Chart:
    evaluation, panels, rows = card.evaluation, [], list[list[Cell]]()
    for item in items:
        own, name = evaluation.of_item(item), card.items[item].name
        levels, table = own.levels, own.pooled.table
        panels.append(count_grid(name, table.T, levels, "Scorer", "Raters"))
        rows += [
            [name, truth, said, int(table[row, column])]
            for row, truth in enumerate(levels)
            for column, said in enumerate(levels)
        ]
    return Chart(
        f"confusion {code} {evaluation.run.name} {card.items[items[0]].name}",
        panels,
        Table(["item", "raters", "scorer", "answers"], rows),
        f"{evaluation.run.title} against the raters, on the {evaluation.place}. They agree on the "
        "diagonal. Each cell is shaded by its share of its column.",
    )


def review_verdict(curve: ReviewCurve, percent: int) -> str:
    if np.isnan(curve.qwk[0]):
        return ""
    if not percent:
        return f"Without review, expect QWK {curve.qwk[0]:.2f} and {curve.exact[0]:.0%} exact."
    return (
        f"Reviewing the least sure {percent}% raises QWK from {curve.qwk[0]:.2f} to "
        f"{curve.qwk[percent]:.2f}, and exact agreement from {curve.exact[0]:.0%} to "
        f"{curve.exact[percent]:.0%}."
    )


def review_chart(
    code: str, evaluation: Evaluation, curve: ReviewCurve, percent: int = 0
) -> Chart | None:
    if np.isnan([curve.qwk, curve.qwk_at_random]).any():
        return None
    x, run = (100 * REVIEW_SHARES).round().tolist(), evaluation.run
    marks: list[Mark] = [
        Line(x, curve.qwk.tolist(), PALETTE[0], label="QWK, least sure first"),
        Line(x, curve.qwk_at_random.tolist(), GREY, Stroke.DASHED, "QWK, at random"),
        Line(x, curve.exact.tolist(), PALETTE[1], Stroke.DASH_DOT, "Exact agreement"),
        *[Points([percent], [float(curve.qwk[percent])], INK)] * bool(percent),
    ]
    low = min(curve.qwk.min(), curve.exact.min()) - 0.05
    columns = (x, curve.qwk.tolist(), curve.qwk_at_random.tolist(), curve.exact.tolist())
    rows: list[list[Cell]] = [[int(own), *rest] for own, *rest in zip(*columns, strict=True)]
    return Chart(
        f"review {code} {run.name}",
        [Panel("", Axis("Answers reviewed (%)", 0, 100), Axis("Agreement", low, 1.01), marks)],
        Table(["percent reviewed", "QWK", "QWK at random", "exact agreement"], rows[::5]),
        f"{run.title} on the {evaluation.place}, as the mean over items, if a reviewer gives "
        "some answers the raters’ score. A real reviewer errs too.",
    )


def _with_flags(standings: Sequence[Standing]) -> str:
    return ", ".join(f"{own.name} ({'; '.join(own.flags)})" for own in standings)


def _least(places: int) -> Mark:
    return Line([-1, places], [LEAST_QWK] * 2, GREY, Stroke.DASHED, f"The usual {LEAST_QWK:.2f}")


def _kappa_marks(
    x: Sequence[float], standings: Sequence[Standing], colour: str, label: str
) -> list[Mark]:
    pairs = list(zip(x, standings, strict=True))
    bars = {at: own.interval for at, own in pairs if own.interval}
    known = {at: own.qwk for at, own in pairs if own.qwk is not None}
    lows, highs = ([bar[end] for bar in bars.values()] for end in (0, 1))
    return [
        Whiskers(list(bars), lows, highs, 0.1, colour),
        Points(list(known), list(known.values()), colour, label=label),
    ]


def _rater_marks(values: Mapping[float, float | None]) -> list[Mark]:
    known = {at + 0.36: value for at, value in values.items() if value is not None}
    points = Points(list(known), list(known.values()), INK, cross=True, label="Two raters")
    return [points] if known else []


def _kappa_axis(standings: Sequence[Standing]) -> Axis:
    values = [x for own in standings for x in (own.qwk, own.raters, *(own.interval or ()))]
    return Axis(_QWK, min(0.55, *(x for x in values if x is not None), 1) - 0.05, 1.02)
