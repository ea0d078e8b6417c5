"""The Documents page: bring text in, describe it, and draw a sample."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QSplitter

from labcoder.domain.imports import Batch
from labcoder.domain.phrases import count
from labcoder.formats.columns import Columns
from labcoder.formats.document_files import SUFFIXES
from labcoder.formats.sheets import Sheet
from labcoder.study.documents import documents, layout, segments
from labcoder.study.samples import sample
from labcoder.study.settings import settings
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.attributes import AttributesDialog
from labcoder.ui.dialogs.draw import DrawDialog
from labcoder.ui.dialogs.files import choose_files, choose_folder
from labcoder.ui.dialogs.table_import import TableImportDialog
from labcoder.ui.messages import confirm, later
from labcoder.ui.pages.page import Page
from labcoder.ui.tables import Index, Role, TableModel, TableView
from labcoder.ui.text_view import TextView
from labcoder.ui.widgets import Notice, button, column, disable, label, panel, row
from labcoder.workflows import importing
from labcoder.workflows.attributes import set_attribute
from labcoder.workflows.overview import FIXED_COLUMNS, document_table


class DocumentsModel(TableModel):
    """Attributes can be typed into their cells."""

    def __init__(self, on_edit: Callable[[int, str, str], None]) -> None:
        super().__init__()
        self._on_edit = on_edit

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() >= len(FIXED_COLUMNS)
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        changed = role == Role.EditRole and index.isValid() and value != self.data(index)
        if changed:
            self._on_edit(index.row(), self.table.header[index.column()], value)
        return bool(changed)


class DocumentsPage(Page):
    step = Step.DOCUMENTS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Documents")
        self._ids: list[int] = []
        self.attributes = button("Set attributes…", self._set_attributes, "label-outline")
        self.draw = button(
            "Draw a sample…", lambda: DrawDialog(self, desk).open(), "dice-5-outline"
        )
        self.import_files = button("Import files…", self.pick_files, "file-plus-outline")
        self.import_folder = button("Import a folder…", self.pick_folder, "folder-plus-outline")
        for control in (self.import_files, self.import_folder, self.attributes, self.draw):
            self.header.addWidget(control)
        self.receipt, self.failures = Notice("info"), Notice()
        self.search = QLineEdit(
            placeholderText="Find by name or attribute", clearButtonEnabled=True
        )
        self.search.textChanged.connect(self.refresh)
        self.table = TableView("Documents", DocumentsModel(self._edit))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_text)
        self._total, self._name = label(role="muted"), label(role="heading")
        self.text = TextView("The document as it was read")
        self.code = button("Code it", self._code, "tag-text-outline")
        self.remove = button("Remove", self._remove, "trash-can-outline")
        parts = QSplitter(childrenCollapsible=False, handleWidth=14)
        parts.addWidget(panel(column(self.search, self.table, self._total)))
        parts.addWidget(
            panel(column(row(self._name, self.code, self.remove, grow=self._name), self.text))
        )
        parts.setSizes([560, 440])
        self.set_body(column(self.receipt, self.failures, parts, grow=parts))

    def state(self) -> str:
        number = len(documents(self.study))
        return count(number, "document") if number else "none yet"

    def refresh(self) -> None:
        everyone = documents(self.study)
        for control in (self.attributes, self.draw):
            disable(control, "" if everyone else "Import documents first.")
        if not everyone:
            self.show_empty(
                "Bring in your students’ writing",
                "Drop Word files, text files, folders, or Excel and CSV tables on this window. "
                "They are read on this computer and sent nowhere.",
                "Import files…",
                self.pick_files,
            )
            return
        self.show_body()
        self._ids, table = document_table(self.study, self.search.text())
        self.table.show_table(table)
        rows, drawn = layout(self.study), len(sample(self.study))
        total = f"{count(len(everyone), 'document')}, {count(int(rows.counted.sum()), 'sentence')}"
        total += f", {drawn:,} in the sample." if drawn else "."
        if left_out := int((~rows.counted).sum()):
            total += f" {left_out:,} more, shown in italics, do not count: see Study settings."
        self._total.setText(total)
        self._show_text()

    def wrap_up(self) -> None:
        self.receipt.say()
        self.failures.say()

    def pick_files(self) -> None:
        self.import_paths(choose_files(self, "Import", "Documents and tables", SUFFIXES))

    def pick_folder(self) -> None:
        if folder := choose_folder(self, "Import a folder"):
            self.import_paths([folder])

    def import_paths(self, paths: Sequence[Path]) -> None:
        if paths:
            self.desk.go(self.step)
            self.desk.background.run(
                "Looking at the files", lambda _: importing.survey(paths), self._ask
            )

    def _ask(self, sources: importing.Sources) -> None:
        """About each kind of table in turn, then read everything."""
        language = settings(self.study).language

        def mapped(sheet: Sheet, columns: Columns) -> None:
            later(self, lambda: self._ask(sources.mapping(sheet, columns)))

        if sources.unmapped:
            dialog = TableImportDialog(self, sources.unmapped[0], self.study, mapped)
            if sources.files or sources.tables or sources.unmapped[1:]:
                rest = sources.skipping(f"{sources.unmapped[0].path.name} was skipped.")
                dialog.offer_skip(lambda: later(self, lambda: self._ask(rest)))
            dialog.open()
        else:
            read = partial(importing.read_sources, sources, language)
            self.desk.background.run("Reading", read, self._store)

    def _store(self, batches: Sequence[Batch]) -> None:
        receipt = importing.store_batches(self.study, batches)
        self.desk.say(receipt.summary)
        self.receipt.say(receipt.summary, *receipt.notices)
        self.failures.say(*(f"Not imported: {failure}" for failure in receipt.failures))

    def _selected(self) -> list[int]:
        return [self._ids[index.row()] for index in self.table.selectionModel().selectedRows()]

    def _show_text(self) -> None:
        chosen = self._selected()[:1]
        for control in (self.code, self.remove):
            disable(control, "" if chosen else "Select a document first.")
        self._name.setText(documents(self.study)[chosen[0]].name if chosen else "")
        left_out = settings(self.study).left_out
        self.text.show_segments(
            segments(self.study, chosen[0]) if chosen else [], left_out, marked=True
        )

    def _edit(self, index: int, name: str, value: str) -> None:
        values = {self._ids[index]: value}
        # Later, since storing refreshes the table whose editor is still closing.
        later(self, lambda: set_attribute(self.study, name, values))

    def _set_attributes(self) -> None:
        AttributesDialog(self, self.study, self._selected()).open()

    def _code(self) -> None:
        self.desk.session.go_to_document(self._selected()[0])
        self.desk.go(Step.CODE)

    def _remove(self) -> None:
        chosen = self._selected()
        if confirm(
            self,
            f"Remove {count(len(chosen), 'document')} and all labels on them? You can undo this "
            "until you train, switch coder or close the study.",
            "Remove",
            "Cancel",
        ):
            importing.remove_documents(self.study, chosen)
