"""The Models page: how good each model is."""

from PySide6.QtWidgets import QTabWidget

from labcoder.domain.errors import UserError
from labcoder.figures.performance import (
    confusion_chart,
    correction_chart,
    metrics_chart,
    resources_table,
)
from labcoder.study.runs import runs
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.messages import confirm
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.run_chooser import RunChooser
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Notice, button, column, label, panel, row
from labcoder.workflows.agreement import band
from labcoder.workflows.runs import evaluate, remove_run, run_notes


class ModelsPage(Page):
    step = Step.MODELS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "How good the models are", explanations.MODELS)
        self.chooser, self.notes = RunChooser(self.study, self.refresh), Notice()
        self.headline = label()
        self.scores = ChartView(desk, "Scores")
        self.confusion = ChartView(desk, "Confusion matrices")
        self.correction = ChartView(desk, "Correction lines")
        self.runs = TableView("Runs")
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.headline, self.scores, grow=self.scores)), "Scores")
        self.tabs.addTab(self.confusion, "Confusion matrices")
        self.tabs.addTab(self.correction, "Correction lines")
        delete = button("Delete the run", self._delete, "trash-can-outline")
        self.tabs.addTab(panel(column(self.runs, row(None, delete))), "Runs")
        self.next = button("See the results", lambda: desk.go(Step.RESULTS), role="primary")
        self.set_body(
            column(row(self.chooser, None, self.next), self.notes, self.tabs, grow=self.tabs)
        )

    def state(self) -> str:
        kinds = dict.fromkeys(run.settings.model.label for run in runs(self.study))
        return ", ".join(kinds) or "none yet"

    def refresh(self) -> None:
        self.chooser.refresh()
        code, chosen = self.chooser.code, self.chooser.runs
        if code is None:
            self.show_empty(
                "No model yet",
                "Once a model is trained, this page shows how close it comes to a human coder.",
                "Go to Train",
                Step.TRAIN,
            )
            return
        self.show_body()
        self.runs.show_table(resources_table(runs(self.study)))
        try:
            results = [evaluate(self.study, r, code, self.chooser.predictor.value) for r in chosen]
        except UserError as error:
            self.notes.say(str(error))
            self.headline.clear()
            for view in (self.scores, self.confusion, self.correction):
                view.show_chart(None, "There is nothing to show.")
            return
        self.notes.say(*run_notes(self.study, [(result.run, result.notes) for result in results]))
        self.headline.setText(
            "\n".join(f"{result.run.title}: {result.headline}" for result in results)
        )
        self.scores.show_chart(metrics_chart(code.name, results, band(self.study, code)))
        self.confusion.show_chart(confusion_chart(code.name, results))
        self.correction.show_chart(
            correction_chart(code.name, results), "No model has a correction."
        )

    def _delete(self) -> None:
        run = runs(self.study)[max(self.runs.currentIndex().row(), 0)]
        question = f"Delete {run.title}? Its files are erased when the study is closed."
        if confirm(self, question, "Delete", "Cancel"):
            remove_run(self.study, run)
