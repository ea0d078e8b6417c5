"""Scorers beside each other: the paired test over items, and QWK against the answers' wording."""

from collections.abc import Mapping, Sequence

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, signed
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import (
    GREY,
    PALETTE,
    Axis,
    Band,
    Bars,
    Chart,
    Line,
    Mark,
    Panel,
    Points,
    series_colour,
    series_stroke,
)
from labcoder.stats.scoring import PairedTest, ScoreCard, Trend, paired_test, trend

_MEASURES = ("Words in an answer", "Scientific words in an answer")
Wording = Mapping[int, tuple[float, float]]
"""For each item, the mean of each of `_MEASURES`."""


def item_test(first: ScoreCard, second: ScoreCard) -> PairedTest:
    pairs = _shared(first, second).values()
    return paired_test([a for a, _ in pairs], [b for _, b in pairs])


def paired_verdict(first: ScoreCard, second: ScoreCard) -> str:
    test, (a, b) = item_test(first, second), (c.evaluation.run.title for c in (first, second))
    size = f"{signed(test.difference, 3)} in QWK over {count(test.items, 'item')}"
    if test.interval is None or test.t is None or test.p is None:
        return f"{b} differs from {a} by {size}. A test needs several items that differ."
    low, high = test.interval
    kind = "clearly better" if low > 0 else "clearly worse" if high < 0 else "not clearly better"
    answers = [set(own.evaluation.pooled.segments.tolist()) for own in (first, second)]
    return (
        f"{b} is {kind} than {a}: {size} (95% interval {signed(low, 3)} to {signed(high, 3)}; "
        f"t({test.items - 1}) = {test.t:.2f}, {_p(test.p)})."
        + " They were not tested on quite the same answers."
        * (answers[0] != answers[1])
    )


def paired_chart(code: str, first: ScoreCard, second: ScoreCard) -> Chart:
    pairs, (a, b) = _shared(first, second), (own.evaluation.run for own in (first, second))
    gaps, test = [y - x for x, y in pairs.values()], item_test(first, second)
    margin = test.interval[1] - test.difference if test.interval else 0
    reach = 1.15 * max(0.02, abs(test.difference) + margin, *map(abs, gaps))
    marks: list[Mark] = [
        Band(test.difference, margin, "Mean, with its 95% interval"),
        Bars(range(len(gaps)), gaps, 0.6, PALETTE[0]),
        Line([-1, len(gaps)], [0, 0], GREY),
    ]
    names = [first.items[item].name for item in pairs]
    rows: list[list[Cell]] = [
        [name, x, y, y - x] for name, (x, y) in zip(names, pairs.values(), strict=True)
    ]
    y = Axis(f"QWK, {b.name} minus {a.name}", -reach, reach)
    return Chart(
        f"difference {code} {b.name} {a.name}",
        [Panel("", Axis.of_names("Item", names), y, marks)],
        Table(["item", a.name, b.name, "difference"], rows),
        f"{b.title} minus {a.title} for each item, on the {second.evaluation.place}. The interval "
        "is that of a paired t-test over the items.",
    )


def wording_chart(code: str, cards: Sequence[ScoreCard], wording: Wording) -> Chart | None:
    """Figure 2 of Latif et al."""
    each = [_kappas(card, wording) for card in cards]
    if max(map(len, each)) < 2:
        return None
    panels = []
    for measure, title in enumerate(_MEASURES):
        marks: list[Mark] = []
        for index, (card, kappas) in enumerate(zip(cards, each, strict=True)):
            x, colour = [wording[item][measure] for item in kappas], series_colour(index)
            name = card.evaluation.run.title
            marks.append(Points(x, list(kappas.values()), colour, cross=index % 2 == 1, label=name))
            if line := trend(x, list(kappas.values())):
                ends = [min(x), max(x)]
                y = [line.intercept + line.slope * end for end in ends]
                marks.append(Line(ends, y, colour, series_stroke(index)))
        most = max(own[measure] for own in wording.values())
        low = min(value for kappas in each for value in kappas.values())
        across = Axis(f"{title} (mean)", 0, 1.08 * most or 1)
        panels.append(Panel("", across, Axis("QWK", min(low, 0.65) - 0.05, 1.02), marks))
    rows: list[list[Cell]] = [
        [card.evaluation.run.name, card.items[item].name, *wording[item], value]
        for card, kappas in zip(cards, each, strict=True)
        for item, value in kappas.items()
    ]
    return Chart(
        f"length and scientific words {code}",
        panels,
        Table(["run", "item", "mean words", "mean scientific words", "QWK"], rows),
        f"Each item’s QWK on the {cards[0].evaluation.place} against the length of its answers and "
        "their scientific words, with least-squares lines.",
    )


def wording_verdict(card: ScoreCard, wording: Wording) -> str:
    kappas = _kappas(card, wording)
    lines = (trend([wording[i][m] for i in kappas], list(kappas.values())) for m in (0, 1))
    length, science = map(_described, lines)
    return f"{card.evaluation.run.title}: with length, {length}; with scientific words, {science}."


def _described(line: Trend | None) -> str:
    if line is None:
        return "too few items differ to tell"
    return f"r = {signed(line.r)}, F(1, {line.items - 2}) = {line.f:.2f}, {_p(line.p)}"


def _kappas(card: ScoreCard, wording: Wording) -> dict[int, float]:
    return {i: own.qwk for i, own in card.items.items() if own.qwk is not None and i in wording}


def _shared(first: ScoreCard, second: ScoreCard) -> dict[int, tuple[float, float]]:
    pairs = {
        item: (own.qwk, other)
        for item, own in first.items.items()
        if item in second.items
        and own.qwk is not None
        and (other := second.items[item].qwk) is not None
    }
    if not pairs:
        raise UserError("These two runs have no item in common on which QWK is defined.")
    return pairs


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
