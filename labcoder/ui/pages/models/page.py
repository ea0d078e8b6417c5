"""The Models page: which model to trust."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from labcoder.stats.evaluation import Part
from labcoder.study.documents import all_attributes
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.pages.models.closer_look import CloserLook
from labcoder.ui.pages.models.questions import GoodEnough, MoreCoding, Shown, Tab, WorthIt
from labcoder.ui.pages.models.run_list import RunList
from labcoder.ui.pages.models.scorers import (
    BetterScorer,
    GoodScores,
    HardItems,
    ScorerTab,
    ScoringErrors,
)
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.run_chooser import RunChooser
from labcoder.ui.widgets import Notice, button, column, label, row, tip
from labcoder.workflows.agreement import band
from labcoder.workflows.hold_out import Look, hold_out_use, is_revealed, note_look
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.questions import scores_answers
from labcoder.workflows.runs import best_run, run_notes


class ModelsPage(Page):
    step = Step.MODELS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Which model to trust", explanations.MODELS)
        self._part, self._turned = Part.VALIDATION, False
        self._scored: bool | None = None
        self.next = button("See the results", lambda: desk.go(Step.RESULTS), role="primary")
        self.header.addWidget(self.next)
        self.chooser, self.notes = RunChooser(self.study, self.refresh), Notice()
        self.place, self.reveal = label(role="muted", wrap=False), button("", self._turn)
        self.good, self.worth, self.more = GoodEnough(desk), WorthIt(desk), MoreCoding(desk)
        self.closer, self.runs = CloserLook(desk), RunList(desk)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.good, "Is it good enough?")
        self.tabs.addTab(self.worth, "Is the bigger model worth it?")
        self.tabs.addTab(self.more, "Would more coding help?")
        self.tabs.addTab(self.closer, "A closer look")
        self.scores, self.better = GoodScores(desk), BetterScorer(desk)
        self.errors, self.hard = ScoringErrors(desk), HardItems(desk)
        self.tabs.addTab(self.scores, "Are the scores good enough?")
        self.tabs.addTab(self.better, "Which scorer is better?")
        self.tabs.addTab(self.errors, "Where does it err?")
        self.tabs.addTab(self.hard, "Which items are hard?")
        self.tabs.addTab(self.runs, "Runs")
        self.tabs.currentChanged.connect(self.refresh)
        controls = row(self.chooser, self.chooser.predictor, None, self.place, self.reveal)
        self.set_body(column(controls, self.tabs, self.notes, grow=self.tabs))

    def state(self) -> str:
        kinds = dict.fromkeys(run.settings.model.label for run in runs(self.study))
        return f"{len(kinds)} models" if len(kinds) > 2 else ", ".join(kinds) or "none yet"

    def refresh(self) -> None:
        self.chooser.refresh()
        code, chosen = self.chooser.code, self.chooser.runs
        self.next.setVisible(code is not None)
        if code is None:
            self.show_empty(
                "No model yet",
                "Once a model is trained, this page shows how close it comes to a human coder.",
                "Go to Train",
                Step.TRAIN,
            )
            return
        self.show_body()
        self._show_tabs(scores_answers(self.study, code))
        self._show_part()
        tab, trial = self.tabs.currentWidget(), self.chooser.predictor.value
        assert isinstance(tab, Tab)
        part = self._part
        if tab is self.runs:
            tab.redraw()

        def work(study: Study) -> tuple[Shown, list[str]]:
            results = [evaluate(study, run, code, part, trial) for run in chosen]
            best = chosen.index(best_run(study, code, chosen))
            notes = run_notes(study, [(own.run, own.notes) for own in results])
            return Shown(code, results, best, band(study, code), all_attributes(study)), notes

        def show(found: tuple[Shown, list[str]]) -> None:
            self.notes.say(*found[1], most=2)
            tab.show()
            tab.fill(found[0])

        def refused(reason: str) -> None:
            self.notes.say(reason)
            tab.setVisible(tab is self.runs)

        self.think(work, show, refused)

    def answer_part(self) -> QWidget:
        return self.tabs.currentWidget()

    def _show_tabs(self, scored: bool) -> None:
        if scored == self._scored:
            return
        self._scored = scored
        with QSignalBlocker(self.tabs):
            for index in range(self.tabs.count() - 1):
                own = isinstance(self.tabs.widget(index), ScorerTab)
                self.tabs.setTabVisible(index, own == scored)
            self.tabs.setCurrentWidget(self.scores if scored else self.good)

    def _show_part(self) -> None:
        chosen = self.chooser.runs
        if not self._turned:
            # Five folds are what a scorer's paper reports, and they spend no hold-out.
            by_folds = self._scored and all(run.settings.folds for run in chosen)
            self._part = Part.TEST if by_folds else Part.VALIDATION
        hidden = not all(is_revealed(self.study, run) for run in chosen)
        if hidden:
            self._part = Part.VALIDATION
        test = " and ".join(dict.fromkeys(Part.TEST.name_in(run) for run in chosen))
        on_test = self._part is Part.TEST
        self.place.setText(f"Scored on the {test}" if on_test else "Scored on validation data")
        verb = "Reveal" if hidden else "Show"
        self.reveal.setText("Back to validation data" if on_test else f"{verb} the {test}")
        self.reveal.setToolTip(
            tip(
                "Choose among models on validation data, and keep the hold-out for the final "
                f"figures. The report will say: {hold_out_use(self.study).statement}"
            )
        )

    def _turn(self) -> None:
        self._turned = True
        self._part = Part.TEST if self._part is Part.VALIDATION else Part.VALIDATION
        if self._part is Part.TEST:
            note_look(self.study, self.chooser.runs, Look.SCORES)
            self.desk.say(hold_out_use(self.study).statement)
        self.refresh()
