"""The document or answer that is being coded, with an item's task and rubric beside it."""

import numpy as np
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QFont, QTextCharFormat
from PySide6.QtWidgets import QTextEdit, QWidget

from labcoder.domain.codes import UNREAD, Item
from labcoder.domain.codings import NoteKind
from labcoder.domain.documents import Segment
from labcoder.study.documents import segments
from labcoder.ui import theme
from labcoder.ui.pages.code_filter import tag
from labcoder.ui.text_view import Look, TextView
from labcoder.ui.widgets import row
from labcoder.workflows.coding import CodingSession

_MARKS = {NoteKind.FLAG: "flagged", NoteKind.MEMO: "memo"}


class Rubric(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("Task and rubric")
        self.document().setDocumentMargin(16)
        self._item: Item | None = None
        self.hide()

    def show_item(self, item: Item | None) -> None:
        self.setVisible(item is not None)
        if item is None or item == self._item:
            return
        self._item = item
        self.clear()
        cursor, plain, bold = self.textCursor(), QTextCharFormat(), QTextCharFormat()
        bold.setFontWeight(QFont.Weight.DemiBold)
        for title, text in ((f"Task {item.name}", item.task), ("Rubric", item.rubric)):
            cursor.insertText(f"{title}\n", bold)
            cursor.insertText(f"{text or 'None yet. Type it in on the Codebook page.'}\n\n", plain)
        self.moveCursor(cursor.MoveOperation.Start)


class Reader(QWidget):
    def __init__(self, session: CodingSession) -> None:
        super().__init__()
        self._session = session
        self._drawn: object = None
        self._layout: object = None
        self._segments: list[Segment] = []
        self.rows: list[int] = []
        """The layout's rows that are in view: a document's, or those that answer one item."""
        self.text, self.rubric = TextView("The document", points=2.5), Rubric()
        layout = row(self.text, self.rubric)
        layout.setStretch(0, 5)
        layout.setStretch(1, 4)
        self.setLayout(layout)

    @property
    def segment(self) -> Segment:
        return self._segments[self.rows.index(self._session.row or 0)]

    def refresh(self) -> None:
        session, document = self._session, self._session.document or 0
        span, item = session.layout.spans[document], int(session.layout.items[session.row or 0])
        if self._layout is not session.layout or self._drawn != (document, item, theme.colours()):
            self._layout, self._drawn = session.layout, (document, item, theme.colours())
            own = np.flatnonzero(session.layout.items[span] == item).tolist()
            every = segments(session.study, document)
            self.rows, self._segments = [span.start + n for n in own], [every[n] for n in own]
            self.text.show_segments(self._segments)
        levels = session.labels[self.rows].tolist()
        looks = [self._look(own.id, x) for own, x in zip(self._segments, levels, strict=True)]
        index = self.rows.index(session.row or 0)
        self.text.show_looks(looks)
        # A lone answer needs no highlight, and a long one reads better without.
        self.text.highlight(None if item and len(self.rows) == 1 else index)
        self.rubric.show_item(session.item)
        tags = ", ".join(text for text, _ in looks[index].tags)
        state = tags or ("coded as none" if looks[index].judged else "not coded")
        self._announce(f"{self.segment.text} ({state})")

    def _look(self, segment: int, levels: list[int]) -> Look:
        session = self._session
        pairs = zip(session.codes, levels, strict=True)
        tags = ((text, code.colour) for code, level in pairs if (text := tag(code, level)))
        marks = (
            x for kind, x in _MARKS.items() if (segment, kind, session.coder.id) in session.notes
        )
        return Look(UNREAD not in levels, tuple(tags), tuple(marks))

    def _announce(self, text: str) -> None:
        """A screen reader cannot see the highlight."""
        if text != self.text.accessibleDescription():
            self.text.setAccessibleDescription(text)
            if QAccessible.isActive():
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self.text, text))
