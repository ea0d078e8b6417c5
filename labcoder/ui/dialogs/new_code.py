"""Adding a code or an item, and merging codes or categories."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from labcoder.domain.codes import Code, CodeKind, Item
from labcoder.domain.names import comma_list
from labcoder.formats.scales import parse_scale
from labcoder.study.codebook import codes
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import Choice, column, literal, named
from labcoder.workflows.codebook import add_code, merge_codes, rename_level
from labcoder.workflows.items import SCALES, add_item

KINDS = {
    CodeKind.PRESENCE: "Yes or no",
    CodeKind.CATEGORY: "One of several categories",
    CodeKind.SCALE: "A scale of ordered levels",
}


class NewCodeDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, then: Callable[[Code], object]) -> None:
        intro = "A new code starts unread in every sentence."
        super().__init__(parent, "Add a code", intro, "Add")
        self._study, self._then = study, then
        self.name = self.add_line("Name", hint="Comparison")
        self.kind = Choice("Kind", self._update).offer((text, kind) for kind, text in KINDS.items())
        self.form.addRow("Kind", self.kind)
        self.levels = self.add_line("Levels", hint="low, middle, high")
        self._update()

    def commit(self) -> None:
        read = parse_scale if self.kind.value is CodeKind.SCALE else comma_list
        levels = read(self.levels.text())
        self._then(add_code(self._study, self.name.text(), self.kind.value, levels))

    def _update(self) -> None:
        self.form.setRowVisible(self.levels, self.kind.value is not CodeKind.PRESENCE)


class NewItemDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, then: Callable[[Item], object]) -> None:
        intro = (
            "An item is a question with its own rubric and scale. Imported answers join it if "
            "their item has the same name."
        )
        super().__init__(parent, "Add an item to score", intro, "Add")
        self._study, self._then = study, then
        self.name = self.add_line("Name", hint="Q1")
        self.scale = scale_box()
        self.scale.setCurrentText("0 to 3")
        self.form.addRow("Scale", self.scale)

    def commit(self) -> None:
        self._then(add_item(self._study, self.name.text(), self.scale.currentText()))


class MergeCodesDialog(FormDialog):
    def __init__(
        self, parent: QWidget, study: Study, first: Code, then: Callable[[Code], object]
    ) -> None:
        intro = (
            "A sentence has the merged code if it has any of these. They are retired with all "
            "their labels, and bringing one back takes the merge apart again."
        )
        super().__init__(parent, "Merge codes", intro, "Merge")
        self._study, self._then = study, then
        self.name = self.add_line("Name", first.name)
        able = (code for code in codes(study).values() if code.kind is CodeKind.PRESENCE)
        self.parts = {code: QCheckBox(literal(code.name)) for code in able}
        self.parts[first].setChecked(True)
        self.form.addRow("Codes", column(*self.parts.values()))

    def commit(self) -> None:
        chosen = [code for code, box in self.parts.items() if box.isChecked()]
        self._then(merge_codes(self._study, chosen, self.name.text()))


class RenameLevelDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, code: Code) -> None:
        intro = "Its labels go with it. Give it another category’s name to merge the two."
        super().__init__(parent, "Rename a category", intro, "Rename")
        self._study, self._code = study, code
        self.level = Choice("Category").offer((level, level) for level in code.levels)
        self.form.addRow("Category", self.level)
        self.name = self.add_line("New name")

    def commit(self) -> None:
        rename_level(self._study, self._code, self.level.value, self.name.text())


def scale_box() -> QComboBox:
    """The usual scales, or any that she types."""
    box = named(QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), "Scale")
    box.addItems(SCALES)
    box.setCompleter(None)  # type: ignore[arg-type]
    return box
