"""What follows from the prevalences: whether groups differ, and what to code next."""

import secrets
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from labcoder.domain.phrases import count, quoted
from labcoder.figures.differences import difference_verdict, differences_chart
from labcoder.stats.findings import Contrast, RunPrevalence
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.messages import attempt
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Choice, Notice, button, column, disable, label, named, row
from labcoder.workflows.next_coding import Advice, advice_table, advise, draw_advised
from labcoder.workflows.prevalence import contrasts, under_each


class Differences(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._result: RunPrevalence
        self._others: list[RunPrevalence] = []
        self.first, self.second = Choice("Group", self._redraw), Choice("With", self._redraw)
        self._with = label("with", wrap=False)
        self.answer, self.view = Notice("info"), ChartView(desk, "Differences")
        for choice in (self.first, self.second):
            choice.setMinimumContentsLength(20)
        controls = row(label("Compare", wrap=False), self.first, self._with, self.second, None)
        self.setLayout(column(controls, self.answer, self.view, grow=self.view))

    def prepare(self, study: Study, result: RunPrevalence) -> Callable[[], None]:
        """On any thread. What it returns shows the answer."""
        return partial(self._fill, result, under_each(study, result, runs(study)))

    def _fill(self, result: RunPrevalence, others: list[RunPrevalence]) -> None:
        self._result, self._others = result, others
        groups = [(result.name(key), key) for key in result.groups]
        self.first.offer([*groups, *([("All pairs", None)] if len(groups) > 2 else [])])
        self._redraw()

    def _redraw(self) -> None:
        result, first = self._result, self.first.value
        self.second.offer((result.name(key), key) for key in result.groups if key != first)
        for part in (self._with, self.second):
            part.setVisible(first is not None)
        self.answer.say()
        self.view.show_chart(None, "Choose an attribute to group by, with at least two values.")
        if len(result.groups) > 1:
            others, pair = self._others, first and (first, self.second.value)
            self._desk.thinker.ask(
                lambda _: contrasts(result, others, pair),
                self._show,
                partial(self.view.show_chart, None),
            )

    def _show(self, found: list[Contrast]) -> None:
        self.answer.say(difference_verdict(self._result, found))
        self.view.show_chart(differences_chart(self._result, found))


class NextCoding(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._result: RunPrevalence | None = None
        self._advice: list[Advice] = []
        self.wanted = named(QDoubleSpinBox(decimals=3), "Wanted width")
        self.wanted.setKeyboardTracking(False)
        self.wanted.valueChanged.connect(lambda: attempt(self, self._redraw))
        self.answer, self.table = Notice("info"), TableView("Documents to code")
        self.draw = button("Draw them", self._draw, "dice-multiple-outline", "primary")
        self.code = button("Go to Code", lambda: desk.go(Step.CODE))
        words = ("I want 95% intervals no wider than", "from end to end.")
        first, last = (label(text, wrap=False) for text in words)
        controls = row(first, self.wanted, last, None, self.code, self.draw)
        self.setLayout(column(controls, self.answer, self.table, grow=self.table))

    def prepare(self, study: Study, result: RunPrevalence) -> Callable[[], None]:
        return partial(self._fill, result)

    def _fill(self, result: RunPrevalence) -> None:
        if not self._result or self._result.measure != result.measure:
            with QSignalBlocker(self.wanted):
                self.wanted.setRange(result.stretched(0.001), result.stretched(1))
                self.wanted.setSingleStep(result.stretched(0.005))
                self.wanted.setValue(result.stretched(0.05))
        self._result = result
        self._redraw()

    def _redraw(self) -> None:
        result, wanted = self._result, self.wanted.value()
        assert result
        self._desk.thinker.ask(
            lambda study: advise(study, result, wanted),
            partial(self._show, result, wanted),
            self.answer.say,
        )

    def _show(self, result: RunPrevalence, wanted: float, advice: list[Advice]) -> None:
        self._advice = advice
        more, waiting = sum(own.more for own in advice), sum(own.waiting for own in advice)
        lines = [f"Code {count(more, 'more document')}, drawn at random."] if more else []
        if waiting:
            lines.append(f"The Code page has {count(waiting, 'drawn document')} waiting.")
        if beyond := [result.name(own.group) for own in advice if own.width > wanted]:
            lines.append(
                f"Even with every document coded, {quoted(beyond, 4)} would not get that narrow: "
                "the documents themselves vary too much for their number."
            )
        self.answer.say(" ".join(lines) or "Nothing: every interval is that narrow already.")
        self.table.show_table(advice_table(result, advice))
        disable(self.draw, "" if more else "No document needs to be drawn.")
        self.code.setVisible(bool(waiting))

    def _draw(self) -> None:
        assert self._result
        draw = draw_advised(
            self._desk.study, self._result, self._advice, secrets.randbelow(100_000)
        )
        self._desk.say(f"Drew {count(len(draw.drawn), 'document')}. They wait on the Code page.")
