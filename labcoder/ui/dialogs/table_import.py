"""Saying what each column of a table means, with a preview of the result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.formats.columns import SCORE, Columns, FileIs, guess_columns
from labcoder.formats.label_columns import MEANINGS, UnknownMark
from labcoder.formats.scales import parse_scale
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.table_documents import read_table
from labcoder.formats.table_sets import arrange, file_meaning, pooled
from labcoder.study.coders import current_coder
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_for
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
from labcoder.workflows.import_codebook import known_items
from labcoder.workflows.importing import Sources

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
_MEANINGS = {
    **_SINGLE,
    **_KINDS,
    "rater": f"One rater’s {SCORE}",
    "attribute": "Attribute",
    "ignored": "Leave out",
}
_FILES = {
    FileIs.ROWS: "rows of any documents",
    FileIs.DOCUMENT: "one document",
    FileIs.ITEM: "the answers to one question",
}
_PREVIEW_ROWS = 40


class TableImportDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        sources: Sources,
        study: Study,
        then: Callable[[Sequence[Sheet], Columns], object],
    ) -> None:
        sheet = sources.unmapped[0]
        intro = "Say what each column holds. Without a document column, each row is a document."
        super().__init__(parent, f"Import {sheet.path.name}", intro, "Import")
        self._sheet, self._language, self._then = sheet, settings(study).language, then
        self._sources, self._items = sources, (*known_items(study), *sources.items)
        self._sheets: Sequence[Sheet] = [sheet]
        self._marks: dict[str, str] = {}
        self._unknown = ""
        self.meanings: dict[str, Choice] = {}
        self.file_is = Choice("Each file holds", self._update)
        self.file_is.offer((text, value) for value, text in _FILES.items())
        self.file_is.setMinimumWidth(230)
        self._question = label(wrap=False)
        self.answers = {own: button(own.capitalize(), partial(self._mean, own)) for own in MEANINGS}
        self._mark_row = panel(row(self._question, *self.answers.values(), None))
        self.sheets = Choice("Sheet", lambda: self._reread(None))
        self.sheets.offer((name, name) for name in sheet.in_file)
        self.sheets.choose(sheet.name)
        self.header_row = number("Header row", 1, 9999, sheet.header_row)
        self.header_row.valueChanged.connect(self._reread)
        self.sentences = QCheckBox("Split each row into sentences")
        self.all_coded = QCheckBox("Documents without any mark were coded too")
        self.levels = QLineEdit(
            placeholderText="A scale’s levels, lowest first: “poor, fair, good” or “0 to 3”"
        )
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
        holds = label("Each file holds", wrap=False), self.file_is
        self.body.addLayout(row(*which, header, self.header_row, *holds, self.sentences, None))
        self.body.addWidget(scrolled(column(self._grid, None)), 1)
        self.body.addWidget(self._coder_row)
        self.body.addWidget(self.levels)
        self.body.addWidget(self._summary)
        self.body.addWidget(self.preview, 1)
        self.body.addWidget(self._mark_row)
        self.resize(980, 660)
        self._list_columns()

    def offer_skip(self, then: Callable[[], object]) -> None:
        """For a table that merely lies among the files, such as a list of grades."""
        self.skip = button("Skip this table", then)
        self.buttons.addButton(self.skip, self.buttons.ButtonRole.RejectRole)

    def commit(self) -> None:
        columns = self._columns()
        # Checks every row while the dialog can still be corrected. The import does the splitting.
        self._read(replace(columns, sentences=False), None)
        self._then(self._sheets, columns)

    def _read(self, columns: Columns, first: int | None) -> Batch:
        """The first table, or with `first` its beginning. Unknown marks in any are asked about."""
        sheets, language, items = self._sheets, self._language, self._items

        def read() -> Batch:
            tables = arrange(sheets, replace(columns, items=items))
            for other in () if first else tables[1:]:
                try:
                    read_table(*other, language)
                except UnknownMark:
                    raise
                except UserError:
                    continue  # It does not stop the others, and the receipt will name it.
            return read_table(*tables[0], language, first=first)

        self._mark_row.hide()
        try:
            return wait_for(self, "Checking the table", read)
        except UnknownMark as error:
            self._unknown = error.mark
            self._question.setText(f"What does “{error.mark[:40]}” mean?")
            self._mark_row.show()
            raise

    def _mean(self, meaning: str) -> None:
        self._marks[self._unknown] = meaning
        self._update()

    def _reread(self, header_row: int | None) -> None:
        def reread() -> None:
            read = partial(read_sheet, self._sheet.path, self.sheets.value, header_row)
            self._sheet = wait_for(self, "Reading the table", read)
            if header_row is None:
                self.header_row.setValue(self._sheet.header_row)
            self._list_columns()

        self.try_to(reread)

    def _list_columns(self) -> None:
        clear(self._grid)
        self._sheets, guess = wait_for(self, "Looking at the table", self._guess)
        self.file_is.choose(guess.file_is)
        guessed = {getattr(guess, role): role for role in _SINGLE} | dict(guess.codes)
        self.meanings = {}
        for index, name in enumerate(self._sheet.columns):
            choice = Choice(f"Meaning of {name}", self._update)
            choice.offer((text, key) for key, text in _MEANINGS.items())
            choice.choose(guessed.get(name, "attribute"))
            choice.setMinimumWidth(200)
            values = list(dict.fromkeys(filter(None, self._sheet.cells(name)[:2000])))[:5]
            examples = label(" ".join(" · ".join(values).split())[:120], "muted", wrap=False)
            examples.setMinimumWidth(50)
            for place, widget in enumerate((label(name[:40], wrap=False), choice, examples)):
                self._grid.addWidget(widget, index, place)
            self.meanings[name] = choice
        self._update()

    def _guess(self) -> tuple[Sequence[Sheet], Columns]:
        sheets = self._sources.alike(self._sheet)
        guess = replace(guess_columns(pooled(sheets)), items=self._items)
        return sheets, replace(guess, file_is=file_meaning(sheets, guess))

    def _columns(self) -> Columns:
        chosen = {name: choice.value for name, choice in self.meanings.items()}
        single: dict[str, Any] = {}
        for name, meaning in chosen.items():
            if meaning in _SINGLE and single.setdefault(meaning, name) != name:
                raise UserError(f"Only one column can be “{_SINGLE[meaning]}”.")
        if "text" not in single:
            raise UserError("Choose the column that holds the text to code.")
        raters = tuple(name for name, meaning in chosen.items() if meaning == "rater")
        return Columns(
            **single,
            codes={name: meaning for name, meaning in chosen.items() if meaning in _KINDS}
            | dict.fromkeys(raters, CodeKind.SCALE),
            raters=raters,
            file_is=self.file_is.value,
            marks=dict(self._marks),
            levels=parse_scale(self.levels.text()),
            ignored=tuple(name for name, meaning in chosen.items() if meaning == "ignored"),
            sentences=self.sentences.isChecked(),
            all_coded=self.all_coded.isChecked(),
            coded_by=self.coded_by.text().strip(),
        )

    def _update(self) -> None:
        meanings = [choice.value for choice in self.meanings.values()]
        self.levels.setVisible(CodeKind.SCALE in meanings or "rater" in meanings)
        self._coder_row.setVisible(bool(_KINDS.keys() & meanings) and "coder" not in meanings)
        grouped = "document" in meanings or self.file_is.value is FileIs.DOCUMENT
        self.all_coded.setVisible(CodeKind.PRESENCE in meanings and grouped)
        others = len(self._sheets) - 1
        alike = f"; {count(others, 'more table')} will be read the same way" if others else ""
        self._summary.setText(f"Preview of {count(len(self._sheet.rows), 'row')}{alike}")
        if not self.try_to(self._show_preview):
            self.preview.show_table(Table([], []))

    def _show_preview(self) -> None:
        batch = self._read(self._columns(), _PREVIEW_ROWS)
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
