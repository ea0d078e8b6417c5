"""Choosing the code, the runs and the predictor that a page shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from labcoder.domain.codes import Code
from labcoder.domain.questions import Measure, measures
from labcoder.domain.runs import Run
from labcoder.study.codebook import codes
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.ui.messages import attempt
from labcoder.ui.widgets import Choice, label, literal, named, row
from labcoder.workflows.runs import latest_runs, trained_codes


class RunChooser(QWidget):
    """Shows the latest run of each model until the user picks others. A page places `predictor`."""

    def __init__(self, study: Study, changed: Callable[[], None]) -> None:
        super().__init__()
        self._study, self._changed = study, changed
        self._picked: set[int] = set()
        self._known: list[Run] = []
        self.runs: list[Run] = []
        self.codes = Choice("Code", changed)
        self.menu = QMenu(self)
        self._button = named(QPushButton(), "Runs")
        self._button.setMenu(self.menu)
        self.predictor = Choice("Predictor", changed)
        self.predictor.setMinimumContentsLength(14)
        names = [label(text, wrap=False) for text in ("Code", "Runs")]
        self._row = row(names[0], self.codes, names[1], self._button)
        self.setLayout(self._row)

    def add_after_code(self, widget: QWidget) -> None:
        self._row.insertWidget(2, widget)

    @property
    def code(self) -> Code | None:
        return codes(self._study).get(self.codes.value)

    @property
    def picked(self) -> list[Run]:
        """Empty while the default holds."""
        return [run for run in self._known if run.id in self._picked]

    def refresh(self) -> None:
        everything = runs(self._study)
        if [run.id for run in everything] != [run.id for run in self._known]:
            self._picked = set()
        self._known = everything
        self.codes.offer((code.name, code.id) for code in trained_codes(self._study, everything))
        if self.code is None:
            return
        offered = [run for run in everything if self.code.id in run.codes]
        picked = [run for run in offered if run.id in self._picked]
        self.runs = picked or latest_runs(self._study, self.code)
        names = ", ".join(run.name for run in self.runs)
        self._button.setText((names if len(names) < 22 else f"{len(self.runs)} runs") + "   ")
        for old in self.menu.actions():
            self.menu.removeAction(old)
            old.deleteLater()
        for run in offered:
            action = self.menu.addAction(literal(f"{run.title}, {run.finished[:10]}"))
            action.setCheckable(True)
            action.setChecked(run in self.runs)
            action.triggered.connect(partial(self._toggle, run))
        trials = range(1, min(len(run.trials) for run in self.runs) + 1)
        scorers = all(run.settings.scorer for run in self.runs)
        self.predictor.setVisible(not scorers)
        trials = range(0) if scorers else trials
        self.predictor.offer([("Mean of the trials", None), *((f"Trial {n}", n) for n in trials)])

    def _toggle(self, run: Run, _checked: bool = False) -> None:
        self._picked = {shown.id for shown in self.runs} ^ {run.id} or {run.id}
        attempt(self, self._changed)


class MeasureChoice(Choice):
    """A level of a category or scale, or a scale's mean. A yes/no code needs no choice."""

    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__("Level", changed)

    def measure_of(self, code: Code, levels_only: bool = False) -> Measure:
        own = [each for each in measures(code) if each.level or not levels_only]
        self.offer((each.level or "Mean", each.level) for each in own)
        self.setVisible(len(own) > 1)
        return Measure(code, self.value)
