"""Saying what each column of a table means, with a preview of the result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import comma_list
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.formats.columns import Columns, guess_columns
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.table_documents import read_table
from labcoder.study.coders import current_coder
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import (
    Choice,
    button,
    clear,
    column,
    label,
    named,
    number,
    panel,
    row,
    scrolled,
)

_SINGLE = {
    "text": "Text to code",
    "document": "Document or respondent",
    "coder": "Coder",
    "item": "Question",
    "split": "Train/test split",
}
_KINDS: dict[str, str] = {
    CodeKind.PRESENCE: "Code: yes or no",
    CodeKind.CATEGORY: "Code: category",
    CodeKind.SCALE: "Code: scale",
}
_MEANINGS = {**_SINGLE, **_KINDS, "attribute": "Attribute", "ignored": "Leave out"}
_PREVIEW_ROWS = 40


class TableImportDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        sheet: Sheet,
        study: Study,
        then: Callable[[Sheet, Columns], object],
    ) -> None:
        intro = "Say what each column holds. Without a document column, each row is a document."
        super().__init__(parent, f"Import {sheet.path.name}", intro, "Import")
        self._sheet, self._language, self._then = sheet, settings(study).language, then
        self.meanings: dict[str, Choice] = {}
        self.sheets = Choice("Sheet", lambda: self._reread(None))
        self.sheets.offer((name, name) for name in sheet.in_file)
        self.sheets.choose(sheet.name)
        self.header_row = number("Header row", 1, 9999, sheet.header_row)
        self.header_row.valueChanged.connect(self._reread)
        self.sentences = QCheckBox("Split each row into sentences")
        self.all_coded = QCheckBox("Documents without any mark were coded too")
        self.levels = QLineEdit(placeholderText="A scale’s levels, lowest first: poor, fair, good")
        for signal in (self.sentences.toggled, self.all_coded.toggled, self.levels.textChanged):
            signal.connect(self._update)
        coder = current_coder(study)
        self.coded_by = named(QLineEdit(coder.name if coder else ""), "Coded by")
        self._coder_row = panel(
            row(label("The labels are by", wrap=False), self.coded_by, self.all_coded, None)
        )
        self._grid = QGridLayout()
        self._grid.setColumnStretch(2, 1)
        self._grid.setHorizontalSpacing(14)
        self._summary, self.preview = label(role="heading"), TableView("Preview")
        which = [label("Sheet", wrap=False), self.sheets] if self.sheets.count() > 1 else []
        header = label("Header in row", wrap=False)
        self.body.addLayout(row(*which, header, self.header_row, self.sentences, None))
        self.body.addWidget(scrolled(column(self._grid, None)), 1)
        self.body.addWidget(self._coder_row)
        self.body.addWidget(self.levels)
        self.body.addWidget(self._summary)
        self.body.addWidget(self.preview, 1)
        self.resize(900, 660)
        self._list_columns()

    def offer_skip(self, then: Callable[[], object]) -> None:
        """For a table that merely lies among the files, such as a list of grades."""
        self.skip = button("Skip this table", then)
        self.buttons.addButton(self.skip, self.buttons.ButtonRole.RejectRole)

    def commit(self) -> None:
        columns = self._columns()
        # Checks every row while the dialog can still be corrected; splitting is too slow for here.
        read_table(self._sheet, replace(columns, sentences=False), self._language)
        self._then(self._sheet, columns)

    def _reread(self, header_row: int | None) -> None:
        def reread() -> None:
            self._sheet = read_sheet(self._sheet.path, self.sheets.value, header_row)
            if header_row is None:
                self.header_row.setValue(self._sheet.header_row)
            self._list_columns()

        self.try_to(reread)

    def _list_columns(self) -> None:
        clear(self._grid)
        guess = guess_columns(self._sheet)
        guessed = {getattr(guess, role): role for role in _SINGLE} | dict(guess.codes)
        self.meanings = {}
        for index, name in enumerate(self._sheet.columns):
            choice = Choice(f"Meaning of {name}", self._update)
            choice.offer((text, key) for key, text in _MEANINGS.items())
            choice.choose(guessed.get(name, "attribute"))
            choice.setMinimumWidth(200)
            values = list(dict.fromkeys(filter(None, self._sheet.cells(name))))[:5]
            examples = label(" ".join(" · ".join(values).split())[:120], "muted", wrap=False)
            examples.setMinimumWidth(50)
            for place, widget in enumerate((label(name[:40], wrap=False), choice, examples)):
                self._grid.addWidget(widget, index, place)
            self.meanings[name] = choice
        self._update()

    def _columns(self) -> Columns:
        chosen = {name: choice.value for name, choice in self.meanings.items()}
        single: dict[str, Any] = {}
        for name, meaning in chosen.items():
            if meaning in _SINGLE and single.setdefault(meaning, name) != name:
                raise UserError(f"Only one column can be “{_SINGLE[meaning]}”.")
        if "text" not in single:
            raise UserError("Choose the column that holds the text to code.")
        return Columns(
            **single,
            codes={name: meaning for name, meaning in chosen.items() if meaning in _KINDS},
            levels=comma_list(self.levels.text()),
            ignored=tuple(name for name, meaning in chosen.items() if meaning == "ignored"),
            sentences=self.sentences.isChecked(),
            all_coded=self.all_coded.isChecked(),
            coded_by=self.coded_by.text().strip(),
        )

    def _update(self) -> None:
        meanings = [choice.value for choice in self.meanings.values()]
        self.levels.setVisible(CodeKind.SCALE in meanings)
        self._coder_row.setVisible(bool(_KINDS.keys() & meanings) and "coder" not in meanings)
        self.all_coded.setVisible(CodeKind.PRESENCE in meanings and "document" in meanings)
        self._summary.setText(f"Preview of {count(len(self._sheet.rows), 'row')}")
        if not self.try_to(self._show_preview):
            self.preview.show_table(Table([], []))

    def _show_preview(self) -> None:
        columns = self._columns()
        batch = read_table(self._sheet, columns, self._language, first=_PREVIEW_ROWS)
        names = [code.name for code in batch.codes]
        rows: list[list[Cell]] = [
            [
                document.name,
                segment.text,
                *(
                    ", ".join(x.level for x in segment.labels if x.code == name) or "not coded"
                    for name in names
                ),
                ", ".join(
                    f"{k} = {v}" for k, v in {**document.attributes, **segment.attributes}.items()
                ),
            ]
            for document in batch.documents
            for segment in document.segments
        ]
        self.preview.show_table(
            Table(["Document", "Text", *names, "Attributes"], rows[:_PREVIEW_ROWS])
        )
