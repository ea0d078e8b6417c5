"""Charts of how well coders agree."""

from collections.abc import Sequence

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import Code
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import PALETTE, Axis, Cells, Chart, Mark, Panel, Points, Whiskers
from labcoder.stats.agreement import Interval
from labcoder.stats.results import CodeAgreement, PairAgreement


def count_grid(title: str, counts: Ints, levels: Sequence[str], down: str, across: str) -> Panel:
    """A cross table, each cell shaded by its share of its column."""
    shares = counts / counts.sum(axis=0).clip(min=1)
    texts = [[f"{number:,}" for number in row] for row in counts.tolist()]
    x = Axis(across, -0.5, len(levels) - 0.5, list(enumerate(levels)))
    y = Axis(down, 0.5 - len(levels), 0.5, [(-row, level) for row, level in enumerate(levels)])
    return Panel(title, x, y, [Cells(texts, shares.tolist())])


def pair_chart(code: Code, pair: PairAgreement, unit: str = "sentence") -> Chart:
    first, second = pair.coders
    rows: list[list[Cell]] = [
        [mine, theirs, int(pair.table[row, column])]
        for row, mine in enumerate(code.levels)
        for column, theirs in enumerate(code.levels)
    ]
    return Chart(
        f"agreement table {code.name} {first} {second}",
        [count_grid(code.name, pair.table, code.levels, first, second)],
        Table([first, second, f"{unit}s"], rows),
        f"How {first} and {second} coded the {count(pair.n, unit)} that both judged for "
        f"{code.name}. They agree on the diagonal. Each cell is shaded by its share of its column.",
    )


def kappa_chart(agreements: Sequence[CodeAgreement]) -> Chart | None:
    """The codes along the axis, and a colour for each pair of coders."""
    shown = [own for own in agreements if any(pair.kappa is not None for pair in own.pairs)]
    series: dict[tuple[str, str], list[tuple[int, float, Interval | None]]] = {}
    for x, own in enumerate(shown):
        for pair in own.pairs:
            if pair.kappa is not None:
                series.setdefault(pair.coders, []).append((x, pair.kappa, pair.interval))
    if not series:
        return None
    marks: list[Mark] = []
    lowest = 0.05
    for index, (coders, points) in enumerate(series.items()):
        shift, colour = 0.6 * ((index + 0.5) / len(series) - 0.5), PALETTE[index % len(PALETTE)]
        bars = [(x + shift, bar.low, bar.high) for x, _, bar in points if bar]
        if bars:
            places, lows, highs = zip(*bars, strict=True)
            marks.append(Whiskers(places, lows, highs, 0.12 / len(series)))
        xs, kappas = [x + shift for x, _, _ in points], [kappa for _, kappa, _ in points]
        name = " and ".join(coders) if len(series) > 1 else ""
        marks.append(Points(xs, kappas, colour, cross=index >= len(PALETTE), label=name))
        lowest = min(lowest, *kappas, *(low for _, low, _ in bars))
    names = [own.code.name for own in shown]
    y = Axis("Cohen’s kappa", lowest - 0.05, 1.02)
    return Chart(
        "agreement",
        [Panel("", Axis.of_names("", names), y, marks)],
        kappa_table(agreements),
        "Cohen’s kappa with its 95% interval, from the labels that each coder gave blind.",
    )


def kappa_table(agreements: Sequence[CodeAgreement]) -> Table:
    header = ["code", "first coder", "second coder", "shared sentences", "shared documents"]
    header += ["kappa", "low", "high", "interval from", "quadratic weighted kappa", "note"]
    rows: list[list[Cell]] = []
    for result in agreements:
        for whole in result.pairs:
            parts = {f"{result.code.name} = {k}": part for k, part in whole.by_level.items()}
            for name, pair in {result.code.name: whole, **parts}.items():
                bar = pair.interval
                interval: list[Cell] = [bar.low, bar.high, bar.method.value] if bar else [None] * 3
                counts: list[Cell] = [name, *pair.coders, pair.n, pair.documents]
                rows.append([*counts, pair.kappa, *interval, pair.qwk, pair.note])
    return Table(header, rows)
