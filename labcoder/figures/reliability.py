"""Kappa from round to round."""

from collections.abc import Mapping, Sequence

from labcoder.domain.codes import Code
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import Axis, Chart, Line, Mark, Panel, Points, Stroke, Whiskers
from labcoder.stats.reliability import Figure


def rounds_chart(rounds: Sequence[str], kappas: Mapping[Code, Sequence[Figure]]) -> Chart | None:
    """`kappas` has a figure for each round."""
    marks: list[Mark] = []
    rows: list[list[Cell]] = []
    lowest = 0.05
    for index, (code, own) in enumerate(kappas.items()):
        shift = 0.3 * ((index + 0.5) / len(kappas) - 0.5)
        known = [
            (x, each.value, each.interval) for x, each in enumerate(own) if each.value is not None
        ]
        bars = [(x + shift, bar.low, bar.high) for x, _, bar in known if bar]
        xs, ys = [x + shift for x, _, _ in known], [y for _, y, _ in known]
        if bars:
            places, lows, highs = zip(*bars, strict=True)
            marks.append(Whiskers(places, lows, highs, 0.04))
        if known:
            stroke = list(Stroke)[index % len(Stroke)]
            marks += [Line(xs, ys, code.colour, stroke, code.name), Points(xs, ys, code.colour)]
        lowest = min(lowest, *ys, *(low for _, low, _ in bars), 1)
        rows += [
            [code.name, rounds[x], y, *([bar.low, bar.high] if bar else [None, None])]
            for x, y, bar in known
        ]
    if not rows:
        return None
    return Chart(
        "agreement by round",
        [Panel("", Axis.of_names("", rounds), Axis("Kappa", lowest - 0.05, 1.02), marks)],
        Table(["code", "round", "kappa", "low", "high"], rows),
        "Kappa in each round, with its 95% interval: Cohen’s for two coders, Fleiss’ for more.",
    )
