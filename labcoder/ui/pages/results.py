"""The Results page: how often each code occurs, and the exports."""

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.figures.paper import Width
from labcoder.figures.prevalence import prevalence_chart, prevalence_notes
from labcoder.formats.writing import write_table
from labcoder.study.documents import all_attributes, documents
from labcoder.study.runs import runs
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.files import choose_destination, choose_folder
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.run_chooser import RunChooser
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.widgets import Choice, Notice, button, column, disable, label, row
from labcoder.workflows.attributes import likely_grouping
from labcoder.workflows.prevalence import prevalence_by
from labcoder.workflows.reporting import build_report, file_stem, new_report_folder, write_report
from labcoder.workflows.runs import run_notes
from labcoder.workflows.sentence_table import sentence_table


class ResultsPage(Page):
    step = Step.RESULTS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "How often each code occurs", explanations.RESULTS)
        self.sentences = button("Export sentences…", self.export_sentences, "table-arrow-right")
        self.report = button("Export all figures…", self.export_report, "image-multiple-outline")
        self.header.addWidget(self.sentences)
        self.header.addWidget(self.report)
        self.chooser, self.notes = RunChooser(self.study, self.refresh), Notice()
        self.by = Choice("Group by", self._regroup)
        self._by_chosen = False
        self.view = ChartView(desk, "Prevalence")
        controls = row(self.chooser, label("Group by", wrap=False), self.by, None)
        self.set_body(column(controls, self.notes, self.view, grow=self.view))

    def state(self) -> str:
        return "ready to export" if runs(self.study) else "needs a model"

    def refresh(self) -> None:
        for control in (self.sentences, self.report):
            disable(control, "" if documents(self.study) else "Import documents first.")
        self._offer_choices()
        code, by = self.chooser.code, self.by.value
        if code is None:
            self.show_empty(
                "No results yet",
                "Once a model has coded every sentence, this page compares labs, semesters or "
                "any other groups.",
                "Go to Train",
                Step.TRAIN,
            )
            return
        self.show_body()
        try:
            trial = self.chooser.predictor.value
            results = [prevalence_by(self.study, run, code, by, trial) for run in self.chooser.runs]
        except UserError as error:
            self.notes.say(str(error))
            self.view.show_chart(None, "There is nothing to show.")
            return
        notes = [(result.evaluation.run, prevalence_notes(result)) for result in results]
        self.notes.say(*run_notes(self.study, notes))
        self.view.show_chart(prevalence_chart(code.name, by, results))

    def export_sentences(self) -> None:
        start = self.desk.export_folder / f"{file_stem(self.study.name)}-sentences.xlsx"
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV table"}
        if path := choose_destination(self, "Export sentences and labels", start, kinds):
            table = sentence_table(self.study)
            self.desk.background.run(
                "Writing the table",
                lambda report: write_table(path, table, report),
                lambda _: self.desk.exported(path.parent, path.name),
            )

    def export_report(self) -> None:
        self._offer_choices()
        report = build_report(
            self.study, self.chooser.picked, self.by.value, self.chooser.predictor.value
        )
        if parent := choose_folder(self, "Export all figures into", self.desk.export_folder):
            folder = new_report_folder(parent, self.study)
            self.desk.background.run(
                "Drawing the figures",
                lambda on_progress: write_report(report, folder, Width.DOUBLE, on_progress),
                lambda _: self.desk.exported(
                    parent, f"{count(len(report.charts), 'figure')} in “{folder.name}”"
                ),
            )

    def _offer_choices(self) -> None:
        self.chooser.refresh()
        self.by.offer([("Nothing", None), *((name, name) for name in all_attributes(self.study))])
        if not self._by_chosen:
            self.by.choose(likely_grouping(self.study))

    def _regroup(self) -> None:
        self._by_chosen = True
        self.refresh()
