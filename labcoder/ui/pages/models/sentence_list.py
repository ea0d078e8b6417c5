"""The sentences of one cell of a confusion matrix, each with its context."""

import itertools
from functools import partial

from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QTextEdit, QWidget

from labcoder.domain.tables import Cell, Table
from labcoder.figures.performance import shown_levels
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.study.documents import documents
from labcoder.ui import theme
from labcoder.ui.desk import Desk
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_to_read
from labcoder.ui.widgets import Choice, column, label, named
from labcoder.workflows.evidence import MOST_LISTED, Sighting, cell_sentences, in_context


class SentenceList(QWidget):
    def __init__(self, desk: Desk, noun: str = "sentence") -> None:
        super().__init__()
        self._study, self._noun = desk.study, noun
        self._evaluation: Evaluation
        self._found: list[Sighting] = []
        self.cell = Choice("Which sentences", self._list)
        self.hint, self.table = label(role="muted"), TableView("Sentences")
        self.context = named(QTextEdit(readOnly=True), "The sentence in context")
        self.context.setFixedHeight(130)
        self.table.selectionModel().currentRowChanged.connect(self._show_context)
        self.more = label(f"The {MOST_LISTED:,} that the model was surest of.", "muted")
        self.more.hide()
        parts = (self.cell, self.hint, self.table, self.more, self.context)
        self.setLayout(column(*parts, grow=self.table))

    def offer(self, evaluation: Evaluation) -> None:
        """No cell is open at first, so that the hold-out is never browsed by accident."""
        self._evaluation, levels, counts = evaluation, evaluation.levels, evaluation.pooled.table
        cells = [
            (
                f"Coder: {levels[truth]}, model: {levels[said]} ({counts[truth, said]:,})",
                (truth, said),
            )
            for said, truth in itertools.product(shown_levels(evaluation), repeat=2)
        ]
        self.cell.offer([(f"Click a cell to see its {self._noun}s", None), *cells]).choose(None)
        counted = evaluation.part is Part.TEST and not evaluation.run.settings.folds
        self.hint.setText(f"If you browse the hold-out’s {self._noun}s, the report will say so.")
        self.hint.setVisible(counted)
        self._list()

    def show_cell(self, truth: int, said: int) -> None:
        self.cell.choose((truth, said))
        self._list()

    def _list(self) -> None:
        cell, evaluation, found = self.cell.value, self._evaluation, list[Sighting]()
        if cell:
            read = partial(cell_sentences, evaluation=evaluation, truth=cell[0], said=cell[1])
            found = wait_to_read(self, self._study, f"Listing the {self._noun}s", read)
        if self._evaluation is not evaluation:
            return
        self._found = found
        rows: list[list[Cell]] = [[own.output, own.text] for own in self._found]
        self.table.show_table(Table(["Output", self._noun.capitalize()], rows))
        self.table.selectRow(0)
        self.more.setVisible(bool(cell and self._evaluation.pooled.table[cell] > MOST_LISTED))
        self._show_context()

    def _show_context(self) -> None:
        self.context.clear()
        if not self._found:
            return
        own = self._found[max(self.table.currentIndex().row(), 0)]
        before, after = in_context(self._study, own)
        plain, quiet, marked = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        quiet.setForeground(QColor(theme.colours().muted))
        marked.setBackground(QColor(theme.colours().tint))
        marked.setFontWeight(600)
        cursor, name = self.context.textCursor(), documents(self._study)[own.document].name
        cursor.insertText(f"{name}\n", quiet)
        cursor.insertText(before, plain)
        start = cursor.position()
        cursor.insertText(own.text, marked)
        end = cursor.position()
        cursor.insertText(after, plain)
        # Each move scrolls no further than it must, so the sentence ends up in view.
        for position in (0, end, start):
            cursor.setPosition(position)
            self.context.setTextCursor(cursor)
