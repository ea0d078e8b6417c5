"""Adding a code."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import Code, CodeKind
from labcoder.domain.names import comma_list
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import Choice
from labcoder.workflows.codebook import add_code

KINDS = {
    CodeKind.PRESENCE: "Yes or no",
    CodeKind.CATEGORY: "One of several categories",
    CodeKind.SCALE: "A scale of ordered levels",
}


class NewCodeDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, then: Callable[[Code], object]) -> None:
        intro = "A new code starts unread in every sentence. Models learn yes/no codes."
        super().__init__(parent, "Add a code", intro, "Add")
        self._study, self._then = study, then
        self.name = self.add_line("Name", hint="Comparison")
        self.kind = Choice("Kind", self._update).offer((text, kind) for kind, text in KINDS.items())
        self.form.addRow("Kind", self.kind)
        self.levels = self.add_line("Levels", hint="low, middle, high")
        self._update()

    def commit(self) -> None:
        levels = comma_list(self.levels.text())
        self._then(add_code(self._study, self.name.text(), self.kind.value, levels))

    def _update(self) -> None:
        self.form.setRowVisible(self.levels, self.kind.value is not CodeKind.PRESENCE)
