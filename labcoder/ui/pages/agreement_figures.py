"""The Agreement page's figures: for pairs of coders, for all together, and by item."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count, figure
from labcoder.domain.tables import Cell, Table
from labcoder.figures.agreement import kappa_chart, pair_chart
from labcoder.stats.results import PairAgreement
from labcoder.ui.desk import Desk
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Notice, column, label, row
from labcoder.workflows.agreement import ItemAgreement
from labcoder.workflows.reliability import Reliability, item_table, reliability_table, shared_title

_MEANING = (
    "Percent agreement is how often two coders of a sentence gave it the same label. The other "
    "three take away the agreement that chance would give: 1 is perfect, and 0 is no better than "
    "chance. Krippendorff’s alpha is the usual choice where coders skip sentences, and for a scale "
    "it counts a near miss as less than a far one. Gwet’s AC1 holds up for a rare code."
)


class Pairs(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._pairs: list[tuple[Reliability, PairAgreement]] = []
        self.table, self.note = TableView("Agreement"), Notice("info")
        self.table.selectionModel().selectionChanged.connect(self._show_pair)
        self.pair = ChartView(desk, "The two coders’ table", compact=True)
        self.kappas = ChartView(desk, "Kappa for each code", compact=True)
        charts = row(self.pair, self.kappas)
        self.setLayout(column(self.table, self.note, charts, grow=charts))

    def show_results(self, results: Sequence[Reliability]) -> None:
        every = [(own, pair) for own in results for pair in own.by_pair.pairs]
        self._pairs = [(own, pair) for own, pair in every if pair.n] or every
        more = ("QWK", "Within one level") if any(own.by_item for own in results) else ()
        header = (
            "Code",
            "Coders",
            shared_title(results),
            "Same label",
            "Cohen’s kappa",
            "95% interval",
            *more,
        )
        rows = [_row(own, pair)[: len(header)] for own, pair in self._pairs]
        self.table.show_table(Table(header, rows))
        self.table.setFixedHeight(36 + 28 * min(len(rows), 4))
        chart = kappa_chart([own.by_pair for own in results])
        self.kappas.show_chart(chart, "No kappa is defined yet.")
        self._show_pair()

    def _show_pair(self) -> None:
        own, pair = self._pairs[max(self.table.currentIndex().row(), 0)]
        self.pair.show_chart(pair_chart(own.code, pair, own.unit) if pair.n else None, pair.note)
        said = [
            f"{own.code.name}: {count(own.by_pair.open_disagreements, 'open disagreement')}, where "
            "the primary coder’s label is used.",
            f"The interval is from {pair.interval.method}." if pair.interval else pair.note,
        ]
        if pair.qwk is not None:
            said.append("QWK, quadratic weighted kappa, is the mean over items.")
        if pair.by_level:
            levels = (f"{level} {figure(part.kappa)}" for level, part in pair.by_level.items())
            said.append(f"Kappa for each category: {', '.join(levels)}.")
        if own.caution:
            said.append("This code is rare here, which makes kappa unstable: see “All coders”.")
        self.note.say(" ".join(said))


class Together(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.caution = TableView("Agreement among all coders"), Notice()
        self._method = label(role="muted")
        self.setLayout(column(self.table, self.caution, self._method, grow=self.table))

    def show_results(self, results: Sequence[Reliability]) -> None:
        self.table.show_table(reliability_table(results))
        self.caution.say(*(own.caution for own in results), most=2)
        notes = dict.fromkeys(own.interval_note for own in results)
        self._method.setText(" ".join([_MEANING, *filter(None, notes)]))


class ByItem(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._items: list[ItemAgreement] = []
        self.table = TableView("Agreement on each item")
        self.table.selectionModel().selectionChanged.connect(self._show_item)
        self.chart = ChartView(desk, "The two raters’ scores", compact=True)
        self.chart.setFixedWidth(360)
        self.setLayout(row(self.table, self.chart, grow=self.table))

    def show_results(self, results: Sequence[Reliability]) -> None:
        self._items = [item for own in results for item in own.by_item]
        self.table.show_table(item_table(results))
        self._show_item()

    def _show_item(self) -> None:
        own = self._items[max(self.table.currentIndex().row(), 0)]
        code = replace(own.code, name=own.item or own.code.name, levels=own.levels)
        self.chart.show_chart(
            pair_chart(code, PairAgreement(own.coders, own.table, 0, None, None, ""), "answer")
        )


def _row(own: Reliability, pair: PairAgreement) -> list[Cell]:
    interval, adjacent = pair.interval, own.adjacent(pair)
    return [
        own.code.name,
        " and ".join(pair.coders),
        f"{pair.n:,} in {count(pair.documents, 'document')}",
        f"{pair.table.trace() / pair.n:.1%}" if pair.n else None,
        figure(pair.kappa),
        f"{interval.low:.2f} to {interval.high:.2f}" if interval else None,
        *((None, None) if adjacent is None else (figure(pair.qwk), f"{adjacent:.1%}")),
    ]
