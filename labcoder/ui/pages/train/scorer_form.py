"""The settings that only scorers of answers have."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.runs import Switch, TrainSettings
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.wording import SpellingDialog
from labcoder.ui.widgets import Choice, button, column, label, row
from labcoder.workflows.wording import corrections

_SPELLING = {
    None: "As in the recipe",
    Switch.AUTO: "Corrected if that helps",
    Switch.ON: "Corrected",
    Switch.OFF: "As written",
}


class ScorerForm(QWidget):
    def __init__(self, desk: Desk, changed: Callable[[], None]) -> None:
        super().__init__()
        self._desk = desk
        self.spelling = Choice("Spelling", changed).offer((t, key) for key, t in _SPELLING.items())
        self.review = button("Review…", self._review, role="link")
        self.briefed = QCheckBox("Also give it the task and scored examples")
        self.briefed.toggled.connect(changed)
        first = row(label("Spelling", wrap=False), self.spelling, self.review, grow=self.spelling)
        self.setLayout(column(first, self.briefed))

    def applied_to(self, settings: TrainSettings) -> TrainSettings:
        briefed = self.briefed.isChecked() and settings.model.family and not settings.recommended
        return replace(
            settings,
            spelling=self.spelling.value or settings.spelling,
            task_in_input=Switch.ON if briefed else Switch.OFF,
        )

    def _review(self) -> None:
        dialog = partial(SpellingDialog, self, self._desk.study)
        self._desk.background.read("Checking the spelling", corrections, lambda x: dialog(x).open())
