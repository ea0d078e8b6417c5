"""Choosing the code, the runs and the predictor that a page shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from labcoder.domain.codes import Code
from labcoder.domain.runs import Run
from labcoder.study.codebook import codes
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.ui.messages import attempt
from labcoder.ui.widgets import Choice, label, named, row
from labcoder.workflows.runs import latest_runs, trained_codes


class RunChooser(QWidget):
    """Shows the latest run of each model until the user picks others."""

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
        self._button.setMaximumWidth(220)
        self.predictor = Choice("Predictor", changed)
        self.predictor.setMinimumContentsLength(14)
        names = [label(text, wrap=False) for text in ("Code", "Runs", "Predictor")]
        self.setLayout(row(names[0], self.codes, names[1], self._button, names[2], self.predictor))

    @property
    def code(self) -> Code | None:
        return codes(self._study).get(self.codes.value)

    @property
    def picked(self) -> list[Run]:
        """Empty while the default holds."""
        return [run for run in self._known if run.id in self._picked]

    def refresh(self) -> None:
        everything = runs(self._study)
        if everything != self._known:
            self._known, self._picked = everything, set()
        self.codes.offer((code.name, code.id) for code in trained_codes(self._study, everything))
        if self.code is None:
            return
        offered = [run for run in everything if self.code.id in run.codes]
        self.runs = [r for r in offered if r.id in self._picked] or latest_runs(
            self._study, self.code
        )
        self._button.setText(", ".join(run.name for run in self.runs) + "   ")
        for old in self.menu.actions():
            self.menu.removeAction(old)
            old.deleteLater()
        for run in offered:
            action = self.menu.addAction(f"{run.title}, {run.finished[:10]}")
            action.setCheckable(True)
            action.setChecked(run in self.runs)
            action.triggered.connect(partial(self._toggle, run))
        trials = range(1, min(len(run.trials) for run in self.runs) + 1)
        self.predictor.offer([("Mean of the trials", None), *((f"Trial {n}", n) for n in trials)])

    def _toggle(self, run: Run, _checked: bool = False) -> None:
        self._picked = {shown.id for shown in self.runs} ^ {run.id} or {run.id}
        attempt(self, self._changed)
