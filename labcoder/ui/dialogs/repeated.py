"""Leaving out text that many documents share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count
from labcoder.domain.tables import Table
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import Index, Role, TableModel, TableView
from labcoder.ui.waiting import wait_to_change
from labcoder.ui.widgets import button, label, row
from labcoder.workflows.repeated import Repeated, leave_out


class _Ticks(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.ticked: set[int] = set()

    def flags(self, index: Index) -> Qt.ItemFlag:
        tickable = index.isValid() and index.column() == 0
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsUserCheckable if tickable else Qt.ItemFlag(0)
        )

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.CheckStateRole and index.isValid() and index.column() == 0:
            return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            self.ticked ^= {index.row()}
            self.dataChanged.emit(index, index)
        return bool(role == Role.CheckStateRole)


class RepeatedDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, found: Sequence[Repeated]) -> None:
        intro = (
            "These sentences stand in many documents, as a handout’s questions do. Ticked ones "
            "are not coded and count in no fraction, also in documents that you import later."
        )
        super().__init__(parent, "Repeated text", intro, "Leave out the ticked")
        self._study, self._found, self._ticks = study, found, _Ticks()
        self.table, self._summary = TableView("Repeated text", self._ticks), label(role="muted")
        self._ticks.dataChanged.connect(self._count)
        self.suggest = button("Tick the likely ones", lambda: self._tick("suggested"), role="link")
        self.clear = button("Tick none", lambda: self._tick(""), role="link")
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self._summary, self.suggest, self.clear, grow=self._summary))
        self.resize(860, 560)
        self._tick("left_out" if any(own.left_out for own in found) else "suggested")

    def commit(self) -> None:
        chosen = [self._found[index] for index in self._ticks.ticked]
        wait_to_change(self, self._study, "Leaving them out", lambda twin: leave_out(twin, chosen))

    def _tick(self, which: str) -> None:
        self._ticks.ticked = {n for n, own in enumerate(self._found) if getattr(own, which, False)}
        rows = [[count(own.documents, "document"), own.text] for own in self._found]
        self.table.show_table(Table(["Leave out", "Text"], rows))
        self._count()

    def _count(self) -> None:
        self._summary.setText(f"{len(self._ticks.ticked):,} of {len(self._found):,} ticked.")
