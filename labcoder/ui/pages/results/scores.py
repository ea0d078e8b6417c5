"""Scores for new answers, and sending the least sure ones to a person."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import Code
from labcoder.domain.phrases import count
from labcoder.domain.runs import Run
from labcoder.figures.scoring import review_chart, review_verdict
from labcoder.formats.writing import write_table
from labcoder.study.store import Study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.files import choose_destination
from labcoder.ui.dialogs.name_review import after_name_review
from labcoder.ui.messages import attempt
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Notice, button, column, disable, label, number, row
from labcoder.workflows.coding import WorkQueue
from labcoder.workflows.new_scores import expected_gain, least_sure, new_scores, score_table
from labcoder.workflows.reporting import file_stem

_USUAL_PERCENT = 20


class Scores(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._study = desk, desk.study
        self.answer = Notice("info")
        self.percent = number("Percent to review", 0, 100, _USUAL_PERCENT)
        self.percent.setSuffix("%")
        self.percent.setSingleStep(5)
        self.percent.valueChanged.connect(lambda: attempt(self, self._redraw))
        self.review = button("", self._review, "account-eye-outline")
        self.export = button("Export scores…", self._export, "table-arrow-right", "primary")
        self.view = ChartView(desk, "Agreement against the share reviewed", compact=True)
        self.table = TableView("The least sure answers")
        asked = label("Send the least sure", wrap=False), label("to a person", wrap=False)
        controls = row(asked[0], self.percent, asked[1], self.review, None, self.export)
        both = row(self.view, self.table)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(column(self.answer, controls, both, grow=both))

    def prepare(self, study: Study, run: Run, code: Code) -> Callable[[], None]:
        """On any thread. What it returns shows the answer."""
        scores, gain = new_scores(study, run, code), expected_gain(study, run, code)
        table = least_sure(study, scores, code)

        def fill() -> None:
            self._run, self._code, self._scores, self._gain = run, code, scores, gain
            self.table.show_table(table)
            self._redraw()

        return fill

    def _redraw(self) -> None:
        percent, scores, gain = self.percent.value(), self._scores, self._gain
        left, waiting = len(scores.to_review(percent / 100)), len(scores.waiting)
        state = f"{self._run.title} has scored {count(waiting, 'answer')} that no person has."
        if not waiting:
            state = "No answer has only the model’s score. Import new answers to have them scored."
        if scores.unscored:
            state += f" Without any score: {scores.unscored:,}."
        self.answer.say(state, review_verdict(gain[1], percent) if gain else "")
        self.review.setText(f"Review {count(left, 'answer')}" if left else "Review")
        disable(self.review, "" if left else "No answer is left to review in this share.")
        chart = gain and review_chart(self._code.name, *gain, percent)
        self.view.show_chart(chart, "Too few scored answers were set aside to tell the gain.")

    def _review(self) -> None:
        segments = self._scores.review_order(self.percent.value() / 100)
        self._desk.session.work_through(WorkQueue("Least sure answers", segments))
        self._desk.go(Step.CODE)

    def _export(self) -> None:
        after_name_review(self, self._desk, self._write)

    def _write(self) -> None:
        desk, run, code, share = self._desk, self._run, self._code, self.percent.value() / 100
        start = desk.export_folder / f"{file_stem(self._study.name)}-scores.xlsx"
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV table"}
        if path := choose_destination(self, "Export the scores", start, kinds):
            desk.background.read(
                "Writing the scores",
                lambda study, report: write_table(
                    path, score_table(study, run, code, share), report
                ),
                lambda _: desk.exported(path.parent, path.name),
            )
