"""The Agreement page."""

from labcoder.domain.phrases import count, figure
from labcoder.domain.tables import Cell, Table
from labcoder.figures.agreement import kappa_chart, pair_chart
from labcoder.stats.results import CodeAgreement, PairAgreement
from labcoder.study.coders import coders
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.study import add_coder
from labcoder.ui.pages.page import Page
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Notice, column, row
from labcoder.workflows.agreement import agreement

_HEADER = ("Code", "Coders", "Shared sentences", "Same label", "Cohen’s kappa", "95% interval")


class AgreementPage(Page):
    step = Step.AGREEMENT

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "How well the coders agree", explanations.AGREEMENT)
        self._pairs: list[tuple[CodeAgreement, PairAgreement]] = []
        self.table, self.note = TableView("Agreement"), Notice("info")
        self.table.selectionModel().selectionChanged.connect(self._show_pair)
        self.pair = ChartView(desk, "The two coders’ table", compact=True)
        self.kappas = ChartView(desk, "Kappa for each code", compact=True)
        charts = row(self.pair, self.kappas)
        self.set_body(column(self.table, self.note, charts, grow=charts))

    def state(self) -> str:
        return count(len(coders(self.study)), "coder")

    def refresh(self) -> None:
        results = agreement(self.study)
        self._pairs = [(result, pair) for result in results for pair in result.pairs]
        if len(coders(self.study)) < 2:
            self.show_empty(
                "Agreement needs a second coder",
                "A colleague codes some of the same documents without seeing your labels. "
                "This page then shows how well the two of you agree.",
                "Add a coder…",
                lambda: add_coder(self, self.study, lambda: self.desk.go(Step.CODE)),
            )
        elif not self._pairs:
            self.show_empty(
                "No code has been used by two coders yet",
                "On the Code page, choose “Coded by someone else” to find documents to share.",
                "Go to Code",
                Step.CODE,
            )
        else:
            self.show_body()
            rows = [_row(result, pair) for result, pair in self._pairs]
            self.table.show_table(Table(_HEADER, rows))
            self.table.setFixedHeight(36 + 28 * min(len(rows), 5))
            self.kappas.show_chart(kappa_chart(results), "No kappa is defined yet.")
            self._show_pair()

    def _show_pair(self) -> None:
        result, pair = self._pairs[max(self.table.currentIndex().row(), 0)]
        self.pair.show_chart(pair_chart(result.code, pair) if pair.n else None, pair.note)
        said = [
            f"{result.code.name}: {count(result.open_disagreements, 'open disagreement')}, where "
            "the primary coder’s label is used.",
            f"The interval is from {pair.interval.method}." if pair.interval else pair.note,
        ]
        if pair.qwk is not None:
            said.append(f"Quadratic weighted kappa: {figure(pair.qwk)}.")
        if pair.by_level:
            levels = (f"{level} {figure(part.kappa)}" for level, part in pair.by_level.items())
            said.append(f"Kappa for each category: {', '.join(levels)}.")
        self.note.say(" ".join(said))


def _row(result: CodeAgreement, pair: PairAgreement) -> list[Cell]:
    interval = pair.interval
    return [
        result.code.name,
        " and ".join(pair.coders),
        f"{pair.n:,} in {count(pair.documents, 'document')}",
        f"{pair.table.trace() / pair.n:.1%}" if pair.n else None,
        figure(pair.kappa),
        f"{interval.low:.2f} to {interval.high:.2f}" if interval else None,
    ]
