"""Charts of how well coders agree."""

from collections.abc import Sequence

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import Code
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import PALETTE, Axis, Cells, Chart, Mark, Panel, Points, Whiskers
from labcoder.stats.results import CodeAgreement, PairAgreement


def count_grid(title: str, counts: Ints, levels: Sequence[str], down: str, across: str) -> Panel:
    """A cross table, each cell shaded by its share of its column."""
    shares = counts / counts.sum(axis=0).clip(min=1)
    texts = [[f"{number:,}" for number in row] for row in counts.tolist()]
    x = Axis(across, -0.5, len(levels) - 0.5, list(enumerate(levels)))
    y = Axis(down, 0.5 - len(levels), 0.5, [(-row, level) for row, level in enumerate(levels)])
    return Panel(title, x, y, [Cells(texts, shares.tolist())])


def pair_chart(code: Code, pair: PairAgreement) -> Chart:
    first, second = pair.coders
    rows: list[list[Cell]] = [
        [mine, theirs, int(pair.table[row, column])]
        for row, mine in enumerate(code.levels)
        for column, theirs in enumerate(code.levels)
    ]
    return Chart(
        f"agreement table {code.name} {first} {second}",
        [count_grid(code.name, pair.table, code.levels, first, second)],
        Table([first, second, "sentences"], rows),
        f"How {first} and {second} coded the {pair.n:,} sentences that both judged for "
        f"{code.name}. They agree on the diagonal.",
    )


def kappa_chart(agreements: Sequence[CodeAgreement]) -> Chart | None:
    pairs = [(result.code, pair) for result in agreements for pair in result.pairs]
    defined = [(code, pair, pair.kappa) for code, pair in pairs if pair.kappa is not None]
    if not defined:
        return None
    several = len({pair.coders for _, pair in pairs}) > 1
    names = [f"{c.name}: {' & '.join(p.coders)}" if several else c.name for c, p, _ in defined]
    kappas = [kappa for _, _, kappa in defined]
    bars = [(x, pair.interval) for x, (_, pair, _) in enumerate(defined) if pair.interval]
    lows = [interval.low for _, interval in bars]
    marks: list[Mark] = [
        Whiskers([x for x, _ in bars], lows, [interval.high for _, interval in bars], 0.12),
        Points(range(len(defined)), kappas, PALETTE[0]),
    ]
    y = Axis("Cohen’s kappa", min(0.05, *kappas, *lows) - 0.05, 1.02)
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
