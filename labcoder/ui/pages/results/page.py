"""The Results page: how often each code occurs, and the exports."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from operator import call

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.questions import Grouping, Measure
from labcoder.domain.runs import Run
from labcoder.figures.paper import Width
from labcoder.figures.prevalence import Way, prevalence_chart, prevalence_notes
from labcoder.formats.writing import write_table
from labcoder.study.documents import all_attributes, documents
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.files import choose_destination, choose_folder
from labcoder.ui.dialogs.groups import GroupsDialog
from labcoder.ui.dialogs.name_review import after_name_review
from labcoder.ui.messages import inform
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.results.questions import Differences, NextCoding
from labcoder.ui.pages.results.scores import Scores
from labcoder.ui.pages.run_chooser import MeasureChoice, RunChooser
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.widgets import Choice, Notice, Switches, button, column, disable, label, panel, row
from labcoder.workflows.attributes import likely_grouping
from labcoder.workflows.findings import build_report
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.prevalence import answers_of, best_answer
from labcoder.workflows.questions import scores_answers
from labcoder.workflows.reporting import file_stem, font_notes, new_report_folder, write_report
from labcoder.workflows.runs import best_run, run_notes
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.training import uncoded_documents


class ResultsPage(Page):
    step = Step.RESULTS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Results", explanations.RESULTS)
        self._by_chosen = False
        self._scored: bool | None = None
        self._only: Mapping[str, tuple[str, ...]] = {}
        self._behind: Run | None = None
        self.sentences = button("Export sentences…", self.export_sentences, "table-arrow-right")
        self.report = button(
            "Write the report…", self.export_report, "file-word-outline", "primary"
        )
        self.header.addWidget(self.sentences)
        self.header.addWidget(self.report)
        self.chooser, self.notes = RunChooser(self.study, self.refresh), Notice()
        self.level = MeasureChoice(self.refresh)
        self.chooser.add_after_code(self.level)
        self.by, self.and_by = Choice("Group by", self._regroup), Choice("And by", self._regroup)
        self.groups = button("Groups…", self._arrange, "filter-variant")
        self.apply = button("Apply the run", self._apply, "playlist-check")
        self.ways = Switches({way: way.value for way in Way}, self.refresh)
        self.view = ChartView(desk, "Prevalence")
        self.differences, self.next = Differences(desk), NextCoding(desk)
        self.tabs = QTabWidget()
        predictor = row(self.ways, None, self.chooser.predictor)
        self._often = panel(column(predictor, self.view, grow=self.view))
        self.tabs.addTab(self._often, "How often?")
        self.tabs.addTab(self.differences, "Is this difference real?")
        self.tabs.addTab(self.next, "What should I code next?")
        self.scores = Scores(desk)
        self.tabs.insertTab(0, self.scores, "Score new answers")
        self.tabs.currentChanged.connect(self.refresh)
        by, and_ = label("Group by", wrap=False), label("and", wrap=False)
        self._groups = panel(row(by, self.by, and_, self.and_by, self.groups))
        controls = row(self.chooser, None, self._groups)
        notes = row(self.notes, self.apply, grow=self.notes)
        self.set_body(column(controls, self.tabs, notes, grow=self.tabs))

    @property
    def grouping(self) -> Grouping:
        by = tuple(dict.fromkeys(filter(None, (self.by.value, self.and_by.value))))
        return Grouping(by, self._only)

    def state(self) -> str:
        return "ready to export" if runs(self.study) else "needs a model"

    def refresh(self) -> None:
        for control in (self.sentences, self.report):
            disable(control, "" if documents(self.study) else "Import documents first.")
        self.chooser.refresh()
        code = self.chooser.code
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
        self._show_tabs(scores_answers(self.study, code))
        scoring = self.tabs.currentWidget() is self.scores
        self._groups.setVisible(not scoring)

        def go_on(found: tuple[list[str], str | None]) -> None:
            self._offer_choices(*found)
            self._score(code) if scoring else self._answer(self.level.measure_of(code))

        self.think(_choices, go_on, self._refuse)

    def answer_part(self) -> QWidget:
        return self.tabs.currentWidget()

    def export_sentences(self) -> None:
        after_name_review(self, self.desk, self._write_sentences)

    def _write_sentences(self) -> None:
        start = self.desk.export_folder / f"{file_stem(self.study.name)}-sentences.xlsx"
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV table"}
        if path := choose_destination(self, "Export sentences and labels", start, kinds):
            self.desk.background.read(
                "Writing the table",
                lambda study, report: write_table(path, sentence_table(study), report),
                lambda _: self.desk.exported(path.parent, path.name),
            )

    def export_report(self) -> None:
        self.chooser.refresh()
        self._offer_choices(*_choices(self.study))
        if not (parent := choose_folder(self, "Write the report into", self.desk.export_folder)):
            return
        folder, trial = new_report_folder(parent, self.study), self.chooser.predictor.value
        picked, grouping = self.chooser.picked, self.grouping

        def write(study: Study, on_progress: OnProgress) -> list[str]:
            report = build_report(study, picked, grouping, trial)
            write_report(report, folder, Width.DOUBLE.size, on_progress)
            return font_notes(report.charts)

        def finish(lacking: list[str]) -> None:
            self.desk.exported(parent, f"the report, its figures and its data in “{folder.name}”")
            if lacking:
                inform(self, "A font is missing", "\n".join(lacking))

        self.desk.background.read("Writing the report", write, finish)

    def _show_tabs(self, scored: bool) -> None:
        if scored != self._scored:
            self._scored = scored
            with QSignalBlocker(self.tabs):
                self.tabs.setTabVisible(0, scored)
                self.tabs.setTabText(1, "How high are the scores?" if scored else "How often?")
                self.tabs.setCurrentIndex(0 if scored else 1)

    def _score(self, code: Code) -> None:
        self.level.hide()
        chosen = self.chooser.runs

        def work(study: Study) -> Callable[[], None]:
            run = best_run(study, code, chosen)
            behind = run if uncoded_documents(study, run) else None
            notes, fill = run_notes(study, [(run, ())]), self.scores.prepare(study, run, code)
            return lambda: self._show(fill, notes, behind)

        self.think(work, call, self._refuse)

    def _answer(self, measure: Measure) -> None:
        tab, chosen, grouping = self.tabs.currentWidget(), self.chooser.runs, self.grouping
        way = self.ways.value if tab is self._often else Way.ESTIMATE
        trial = self.chooser.predictor.value
        several = way is Way.PUBLISHED or (way is Way.ESTIMATE and self.chooser.picked)

        def work(study: Study) -> Callable[[], None]:
            results = answers_of(study, chosen, measure, grouping, trial)
            if tab is not self._often or not several:
                results = [best_answer(study, results)]
            behind = next((own.run for own in results if uncoded_documents(study, own.run)), None)
            looked_at = [
                own.run
                for own in results
                if way is Way.PUBLISHED
                or (way is Way.ESTIMATE and any(g.uses_hold_out for g in own.groups.values()))
            ]
            notes = run_notes(study, [(own.run, prevalence_notes(way, own)) for own in results])
            if isinstance(tab, Differences | NextCoding):
                fill = tab.prepare(study, results[0])
            else:
                fill = partial(self.view.show_chart, prevalence_chart(way, results))

            def show() -> None:
                note_look(self.study, looked_at, Look.SCORES)
                self._show(fill, [grouping.limits, *notes], behind)

            return show

        self.think(work, call, self._refuse)

    def _show(self, fill: Callable[[], None], notes: list[str], behind: Run | None) -> None:
        self._show_notes(notes, behind)
        self.tabs.currentWidget().show()
        fill()

    def _show_notes(self, notes: list[str], behind: Run | None) -> None:
        self._behind = behind
        self.notes.say(*notes, most=3)
        self.apply.setVisible(behind is not None)

    def _refuse(self, reason: str) -> None:
        """Applying a run may be the remedy."""
        behind = None
        with suppress(UserError):
            behind = next((r for r in self.chooser.runs if uncoded_documents(self.study, r)), None)
        self._show_notes([reason], behind)
        self.tabs.currentWidget().hide()

    def _offer_choices(self, names: list[str], likely: str | None) -> None:
        for choice in (self.by, self.and_by):
            choice.offer([("Nothing", None), *((name, name) for name in names)])
        self._only = {name: kept for name, kept in self._only.items() if name in names}
        disable(self.groups, "" if names else "Give the documents attributes first.")
        if not self._by_chosen:
            self.by.choose(likely)

    def _regroup(self) -> None:
        self._by_chosen = True
        self.refresh()

    def _arrange(self) -> None:
        def keep(only: Mapping[str, tuple[str, ...]]) -> None:
            self._only = only
            self.refresh()

        GroupsDialog(self, self.study, self.grouping, keep).open()

    def _apply(self) -> None:
        if self._behind:
            self.desk.apply(self._behind)


def _choices(study: Study) -> tuple[list[str], str | None]:
    """The attributes, and the one to group by at first."""
    return all_attributes(study), likely_grouping(study)
