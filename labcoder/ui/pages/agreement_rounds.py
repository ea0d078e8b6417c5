"""The reliability rounds: who has coded what, and kappa from round to round."""

from PySide6.QtWidgets import QWidget

from labcoder.figures.reliability import rounds_chart
from labcoder.study.codebook import codes
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.name_review import after_name_review
from labcoder.ui.dialogs.packets import SendDialog, merge_files
from labcoder.ui.dialogs.study import switch_coder
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, column, disable, label, row, tip
from labcoder.workflows.coding import Filter, Scope
from labcoder.workflows.reliability import ByRound
from labcoder.workflows.rounds import Assignment, assignment_table

_INTRO = (
    "In a round, two or more coders code the same documents without seeing each other’s labels. "
    "Then compare, settle the disagreements, sharpen the codebook, and start the next round."
)


class Rounds(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._study = desk, desk.study
        self._assignments: list[Assignment] = []
        self.table = TableView("Rounds")
        self.table.selectionModel().selectionChanged.connect(self._show_buttons)
        self.code = button("Code here", self._code, "tag-text-outline")
        self.send = button("Send documents…", self.send_documents, "export-variant")
        self.merge = button("Merge work…", lambda: merge_files(self, desk), "call-merge")
        self.chart = ChartView(desk, "Kappa from round to round", compact=True)
        left = column(
            label(_INTRO, "muted"),
            self.table,
            row(self.code, self.send, self.merge, None),
            grow=self.table,
        )
        layout = row(left, self.chart)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def chosen(self) -> Assignment | None:
        index = self.table.currentIndex().row()
        return self._assignments[index] if 0 <= index < len(self._assignments) else None

    def show_rounds(self, assigned: list[Assignment], each: ByRound) -> None:
        grown, self._assignments = len(assigned) > len(self._assignments), assigned
        self.table.show_table(assignment_table(self._assignments))
        waiting = [n for n, own in enumerate(assigned) if own.done < len(own.round.documents)]
        if grown and waiting:
            self.table.selectRow(waiting[0])
        kappas = {
            code: [results[index].kappa for _, results in each]
            for index, code in enumerate(codes(self._study).values())
        }
        otherwise = (
            "Kappa appears here once two coders have coded a round’s sentences."
            if each
            else "No rounds yet. Click “Start a round…” above."
        )
        self.chart.show_chart(rounds_chart([own.name for own, _ in each], kappas), otherwise)
        self._show_buttons()

    def send_documents(self) -> None:
        own = self.chosen if self.isVisible() else None
        away = own and own.coder != self._desk.session.coder and own.done < len(own.round.documents)
        wanted = (own.coder, own.round) if own and away else ()
        after_name_review(self, self._desk, lambda: SendDialog(self, self._desk, *wanted).open())

    def _show_buttons(self) -> None:
        own = self.chosen
        disable(self.code, "" if own else "Start a round first.")
        if own:
            self.code.setToolTip(tip(f"Hands the Code page to {own.coder.name}."))

    def _code(self) -> None:
        own, session = self.chosen, self._desk.session
        assert own
        if own.coder != session.coder:
            switch_coder(self, self._study, own.coder)
        session.set_filter(Filter(Scope.ROUNDS))
        if own.round.documents:
            session.go_to_document(own.round.documents[0])
        if own.done < len(own.round.documents) and session.judged()[session.row or 0]:
            session.next_uncoded()
        self._desk.go(Step.CODE)
