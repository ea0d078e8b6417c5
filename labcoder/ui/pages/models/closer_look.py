"""The evidence in detail: mistakes, threshold, curves, correction and words."""

from enum import Enum

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QStackedWidget

from labcoder.domain.runs import Run
from labcoder.figures.outputs import at_threshold, outputs_chart, roc_chart, words_table
from labcoder.figures.performance import confusion_chart, correction_chart, shown_levels
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.ui.desk import Desk
from labcoder.ui.messages import attempt, warn
from labcoder.ui.pages.models.questions import Tab
from labcoder.ui.pages.models.sentence_list import SentenceList
from labcoder.ui.pages.run_chooser import MeasureChoice
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Choice, Switches, button, column, named, panel, row
from labcoder.workflows.evidence import word_weights
from labcoder.workflows.runs import set_threshold


class Look(Enum):
    MISTAKES = "Mistakes"
    THRESHOLD = "Threshold"
    CURVES = "ROC"
    CORRECTION = "Correction"
    WORDS = "Words"


class CloserLook(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.looks = Switches({look: look.value for look in Look}, self.redraw)
        self.run, self.level = Choice("Run", self.redraw), MeasureChoice(self.redraw)
        self.view, self.words = ChartView(desk, "Evidence", compact=True), TableView("Words")
        self.view.canvas.cell_clicked.connect(self._cell_clicked)
        self.view.canvas.cut_moved.connect(self._dragged)
        self.sentences = SentenceList(desk)
        self.threshold = named(
            QDoubleSpinBox(minimum=0.01, maximum=0.99, singleStep=0.01), "Threshold"
        )
        self.threshold.valueChanged.connect(self._typed)
        self.use = button("Use this threshold", lambda: self._keep(self.threshold.value()))
        self.reset = button("Back to the recipe’s", lambda: self._keep(None), role="link")
        self._setter = panel(row(self.threshold, self.use, self.reset))
        self._stack = QStackedWidget()
        both = row(self.view, self.sentences)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self._stack.addWidget(panel(both))
        self._stack.addWidget(self.words)
        controls = row(self.looks, None, self.level, self.run)
        verdict = row(self.answer, self._setter, grow=self.answer)
        self.setLayout(column(controls, verdict, self._stack, grow=self._stack))

    def redraw(self) -> None:
        look, code, own = self.looks.value, self.shown.code, self.pick(self.run, 0)
        measure = self.level.measure_of(code, levels_only=True)
        self.level.setVisible(self.level.count() > 1 and look is not Look.MISTAKES)
        self.run.setVisible(look not in (Look.CURVES, Look.CORRECTION))
        self.sentences.setVisible(look is Look.MISTAKES)
        self.view.canvas.cuts_move = movable = look is Look.THRESHOLD and self._may_set(own)
        self._setter.setVisible(movable)
        self._stack.setCurrentIndex(0)
        self.answer.say()
        each = [
            e.of_level(e.levels.index(measure.level or ""))
            for e in self.shown.evaluations
            if measure.is_known_to(e.run)
        ]
        binary = next((e for e in each if e.run.id == own.run.id), None)
        if look is Look.MISTAKES:
            self.view.show_chart(confusion_chart(code.name, [own]))
            self.sentences.offer(own)
        elif not binary:
            self.view.show_chart(None, "This level is newer than the run.")
        elif look is Look.THRESHOLD:
            self._show_outputs(measure.name, binary)
        elif look is Look.CURVES:
            self.view.show_chart(
                roc_chart(measure.name, each), "Sentences of both kinds are needed."
            )
        elif look is Look.CORRECTION:
            self.view.show_chart(correction_chart(measure.name, each), "No model has a correction.")
        elif own.run.base:
            self.view.show_chart(None, "Only a bag of words has a weight for each word.")
        else:
            self._show_words(own.run, own.levels.index(measure.level or ""))

    def _show_words(self, run: Run, level: int) -> None:
        self.words.show_table(words_table({}))
        self.answer.say(
            "The words of a sentence that move its output most, as the mean over trials. "
            "INT and DEC stand for whole and decimal numbers."
        )
        self._stack.setCurrentIndex(1)
        code = self.shown.code
        self.desk.thinker.ask(
            lambda study: words_table(word_weights(study, run, code, level)),
            self.words.show_table,
            lambda reason: warn(self.window(), reason),
        )

    def _show_outputs(self, name: str, own: Evaluation) -> None:
        if not own.graded:
            self.view.show_chart(None, "This model says only yes or no, so it has no threshold.")
            return
        self.view.show_chart(outputs_chart(name, own, own.threshold))
        self.reset.setEnabled(self.shown.code.id in own.run.thresholds)
        if own.threshold:
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(own.threshold)
            hint = "Drag the line." if self._may_set(own) else "It can be moved on validation data."
            self.answer.say(f"{at_threshold(own, own.threshold)} {hint}")

    def _may_set(self, own: Evaluation) -> bool:
        return (
            own.part is Part.VALIDATION
            and own.threshold is not None
            and self.level.currentIndex() == self.level.count() - 1
        )

    def _dragged(self, value: float) -> None:
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(value)
        self.answer.say(at_threshold(self.pick(self.run), self.threshold.value()))

    def _typed(self, value: float) -> None:
        own = self.pick(self.run)
        self.view.show_chart(outputs_chart(self.shown.code.name, own, value))
        self.answer.say(at_threshold(own, value))

    def _keep(self, value: float | None) -> None:
        set_threshold(self.study, self.pick(self.run).run, self.shown.code, value)

    def _cell_clicked(self, _panel: int, down: int, across: int) -> None:
        order = shown_levels(self.pick(self.run))
        attempt(self, lambda: self.sentences.show_cell(order[across], order[down]))
