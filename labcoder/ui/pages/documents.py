"""The Documents page: bring text in, describe it, and draw a sample."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QSplitter, QWidget

from labcoder.domain.phrases import count
from labcoder.domain.tables import Table
from labcoder.formats.document_files import SUFFIXES
from labcoder.study.documents import documents, layout
from labcoder.study.guesses import unsearched
from labcoder.study.samples import sample
from labcoder.ui.desk import Desk, Menu, Step
from labcoder.ui.dialogs.attributes import AttributesDialog
from labcoder.ui.dialogs.draw import DrawDialog
from labcoder.ui.dialogs.erasing import AftermathDialog, WithdrawDialog
from labcoder.ui.dialogs.files import choose_files, choose_folder
from labcoder.ui.dialogs.name_review import NameReviewDialog, after_name_review
from labcoder.ui.dialogs.protect import ProtectDialog
from labcoder.ui.dialogs.receipt import ReceiptDialog
from labcoder.ui.dialogs.repeated import RepeatedDialog
from labcoder.ui.messages import confirm, inform, later
from labcoder.ui.pages.document_import import start_import
from labcoder.ui.pages.document_reader import DocumentReader
from labcoder.ui.pages.page import Page
from labcoder.ui.tables import Index, Role, TableModel, TableView
from labcoder.ui.waiting import wait_to_change
from labcoder.ui.widgets import Notice, button, column, disable, label, panel, row
from labcoder.workflows import erasing, importing
from labcoder.workflows.attributes import set_attribute
from labcoder.workflows.erasing import Erased
from labcoder.workflows.name_guard import what_waits
from labcoder.workflows.overview import FILE_COLUMN, FIXED_COLUMNS, document_table
from labcoder.workflows.receipts import Receipt
from labcoder.workflows.repeated import Repeated, repeated_texts


class Prompt(QWidget):
    """A notice with the button that deals with it."""

    def __init__(self, action: str, then: Callable[[], object], role: str = "caution") -> None:
        super().__init__()
        self.notice, self.button = Notice(role), button(action, then)
        self.button.setMinimumWidth(150)
        self.setLayout(row(self.notice, self.button, grow=self.notice))
        self.hide()

    def say(self, *lines: str) -> None:
        self.notice.say(*lines, most=3)
        self.setVisible(any(lines))


class DocumentsModel(TableModel):
    """Attributes can be typed into their cells."""

    def __init__(self, on_edit: Callable[[int, str, str], None]) -> None:
        super().__init__()
        self._on_edit = on_edit

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and index.column() >= len(FIXED_COLUMNS)
        editable = editable and self.table.header[index.column()] != FILE_COLUMN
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
        self.protect = button("Protect students…", self._protect, "shield-account-outline")
        desk.add_command(Menu.STUDY, "&Protect students…", self._protect)
        desk.add_command(Menu.STUDY, "Review &names…", self._review)
        for control in (
            self.import_files,
            self.import_folder,
            self.protect,
            self.attributes,
            self.draw,
        ):
            self.header.addWidget(control)
        self._receipt: Receipt | None = None
        self.imported = Prompt("Receipt…", self._show_receipt, "info")
        self.receipt, self.failures = self.imported.notice, Notice()
        self.names = Prompt("Review names…", self._review)
        self.handout = Prompt("Leave them out…", self._find_repeated, "info")
        self.models = Prompt("Delete them…", self._offer_deletion)
        self.repeated = button("Repeated text…", self._find_repeated, role="link")
        self.search = QLineEdit(
            placeholderText="Find by name, file or attribute", clearButtonEnabled=True
        )
        self.search.textChanged.connect(self.refresh)
        self.table = TableView("Documents", DocumentsModel(self._edit))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_text)
        self._total, self._name = label(role="muted"), label(role="heading")
        self.reader = DocumentReader(self.study)
        self.code = button("Code it", self._code, "tag-text-outline")
        self.remove = button("Remove", self._remove, "trash-can-outline")
        self.withdraw = button("Withdraw…", self._withdraw, "account-cancel-outline")
        parts = QSplitter(childrenCollapsible=False, handleWidth=14)
        below = row(self._total, self.repeated, grow=self._total)
        parts.addWidget(panel(column(self.search, self.table, below)))
        above = row(self._name, self.code, self.remove, self.withdraw, grow=self._name)
        parts.addWidget(panel(column(above, self.reader, grow=self.reader)))
        parts.setSizes([520, 480])
        notices = (self.imported, self.failures, self.handout, self.names, self.models)
        self.set_body(column(*notices, parts, grow=parts))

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
                "Drop Word, PDF or text files, folders, a zip from Canvas or Moodle, or Excel and "
                "CSV tables on this window. They are read on this computer and sent nowhere. If "
                "you have a roster or a consent list, give it under Protect students first.",
                "Import files…",
                self.pick_files,
            )
            return
        self.show_body()
        search = self.search.text()
        self.think(lambda study: document_table(study, search), self._show)

    def _show(self, listed: tuple[list[int], Table]) -> None:
        everyone = documents(self.study)
        self._ids, table = listed
        self.table.show_table(table)
        rows, drawn = layout(self.study), len(sample(self.study))
        total = f"{count(len(everyone), 'document')}, {count(int(rows.counted.sum()), rows.unit)}"
        total += f", {drawn:,} in the sample." if drawn else "."
        if left_out := int((~rows.counted).sum()):
            total += f" {left_out:,} more, in italics, do not count."
        self._total.setText(total)
        waits, marked = what_waits(self.study), erasing.marked_models(self.study)
        self.names.say(waits and f"{waits} No text is exported until then.")
        self.models.say(
            f"Erased text may be inside {count(len(marked), 'model')}." if marked else ""
        )
        self._show_text()

    def wrap_up(self) -> None:
        self.imported.say()
        self.failures.say()
        self.handout.say()

    def pick_files(self) -> None:
        self.import_paths(choose_files(self, "Import", "Documents and tables", SUFFIXES))

    def pick_folder(self) -> None:
        if folder := choose_folder(self, "Import a folder"):
            self.import_paths([folder])

    def import_paths(self, paths: Sequence[Path]) -> None:
        if paths:
            self.desk.go(self.step)
            start_import(self, self.desk, paths, self._imported)

    def _imported(self, receipt: Receipt) -> None:
        self._receipt = receipt
        self.handout.say(receipt.handout_notice)
        self.desk.say(receipt.summary)
        self.imported.say(receipt.summary, *receipt.notices)
        self.failures.say(*(f"Not imported: {failure}" for failure in receipt.failures), most=2)

    def _show_receipt(self) -> None:
        assert self._receipt
        ReceiptDialog(self, self.desk, self._receipt).open()

    def _protect(self) -> None:
        ProtectDialog(self, self.desk).open()

    def _review(self) -> None:
        if unsearched(self.study):
            after_name_review(self, self.desk, lambda: None)
        else:
            NameReviewDialog(self, self.desk).open()

    def _offer_deletion(self) -> None:
        AftermathDialog(self, self.desk, Erased("Text was erased")).open()

    def _find_repeated(self) -> None:
        def show(found: list[Repeated]) -> None:
            self.handout.say()
            if found:
                RepeatedDialog(self, self.study, found).open()
            else:
                inform(self, "Repeated text", "No sentence stands in many documents.")

        self.desk.background.read("Looking for repeated text", repeated_texts, show)

    def _withdraw(self) -> None:
        WithdrawDialog(self, self.desk, self._selected()).open()

    def _selected(self) -> list[int]:
        chosen = (self._ids[index.row()] for index in self.table.selectionModel().selectedRows())
        return [id_ for id_ in chosen if id_ in documents(self.study)]

    def _show_text(self) -> None:
        chosen = self._selected()[:1]
        for control in (self.code, self.remove, self.withdraw):
            disable(control, "" if chosen else "Select a document first.")
        self._name.setText(documents(self.study)[chosen[0]].name if chosen else "")
        self.reader.show_document(chosen[0] if chosen else None)

    def _edit(self, index: int, name: str, value: str) -> None:
        work = partial(set_attribute, name=name, values={self._ids[index]: value})
        # Later, since storing refreshes the table whose editor is still closing.
        later(self, lambda: wait_to_change(self, self.study, "Storing", work))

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
            "until you train, switch coder or close the study. Backups keep them: to erase a "
            "student’s work everywhere, use Withdraw.",
            "Remove",
            "Cancel",
        ):
            wait_to_change(
                self, self.study, "Removing", lambda twin: importing.remove_documents(twin, chosen)
            )
