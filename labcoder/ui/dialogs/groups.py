"""Ordering, labelling and filtering the groups of the results."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QWidget

from labcoder.domain.errors import UserError
from labcoder.domain.questions import Grouping, GroupLook
from labcoder.study.documents import all_attributes
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import Choice, button, column, named, row
from labcoder.workflows.groups import arrange, looks

Rows = list[tuple[GroupLook, bool]]
"""Each value, and whether it is kept."""


class GroupsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        grouping: Grouping,
        then: Callable[[Mapping[str, tuple[str, ...]]], None],
    ) -> None:
        intro = (
            "Untick a value to leave its documents out; that works for any attribute. "
            "Labels and order are kept with the study."
        )
        super().__init__(parent, "Filter, order and label", intro, "Apply")
        self._study, self._grouping, self._then = study, grouping, then
        self._rows: dict[str, Rows] = {}
        self._shown = ""
        self.attribute = Choice("Attribute", self._turn).offer(
            (a, a) for a in all_attributes(study)
        )
        self.attribute.choose(next(iter(grouping.by), None))
        self.form.addRow("Attribute", self.attribute)
        self.table = named(QTableWidget(0, 2), "Values")
        self.table.setHorizontalHeaderLabels(["Value", "Label in figures"])
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().hide()
        self.table.setColumnWidth(0, 220)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.up = button("Up", lambda: self._move(-1), "arrow-up")
        self.down = button("Down", lambda: self._move(1), "arrow-down")
        self.body.addLayout(row(self.table, column(self.up, self.down, None), grow=self.table), 1)
        self.resize(600, 480)
        self._turn()

    def commit(self) -> None:
        self._read()
        only = dict(self._grouping.only)
        for name, rows in self._rows.items():
            only[name] = tuple(look.value for look, kept in rows if kept)
            if not only[name]:
                raise UserError(f"Keep at least one value of “{name}”.")
            if len(only[name]) == len(rows):
                del only[name]
        arrange(self._study, {name: [look for look, _ in own] for name, own in self._rows.items()})
        self._then(only)

    def _turn(self) -> None:
        self._read()
        self._shown, name = "", self.attribute.value
        self.table.setRowCount(0)

        def load() -> None:
            kept = self._grouping.only.get(name)
            fresh = [(own, kept is None or own.value in kept) for own in looks(self._study, name)]
            self._shown = name
            self._write(self._rows.setdefault(name, fresh))

        self.try_to(load)

    def _move(self, step: int) -> None:
        self._read()
        rows, at = self._rows.get(self._shown, []), self.table.currentRow()
        if at >= 0 and 0 <= at + step < len(rows):
            rows.insert(at + step, rows.pop(at))
            self._write(rows)
            self.table.setCurrentCell(at + step, 0)

    def _write(self, rows: Rows) -> None:
        self.table.setRowCount(len(rows))
        for index, (look, kept) in enumerate(rows):
            value = QTableWidgetItem(look.value)
            value.setFlags(value.flags() & ~Qt.ItemFlag.ItemIsEditable)
            value.setCheckState(Qt.CheckState.Checked if kept else Qt.CheckState.Unchecked)
            self.table.setItem(index, 0, value)
            self.table.setItem(index, 1, QTableWidgetItem(look.label))

    def _read(self) -> None:
        self.table.setFocus()  # Which ends the editing of a label.
        items = (
            (self.table.item(i, 0), self.table.item(i, 1)) for i in range(self.table.rowCount())
        )
        if self._shown:
            self._rows[self._shown] = [
                (GroupLook(value.text(), own.text()), value.checkState() is Qt.CheckState.Checked)
                for value, own in items
                if value and own
            ]
