"""Choosing where a sentence is split in two, and joining two."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.waiting import wait_to_change
from labcoder.ui.widgets import disable, label, named
from labcoder.workflows import recutting


class SplitDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, segment: Segment) -> None:
        intro = (
            "Click where the second sentence starts, or move there with the arrow keys. A “no” "
            "holds for both parts; any other label goes back to its coder as unread."
        )
        super().__init__(parent, "Split the sentence", intro, "Split")
        self._study, self._segment = study, segment
        self.text = named(QPlainTextEdit(segment.text), "The sentence")
        flags = Qt.TextInteractionFlag
        self.text.setTextInteractionFlags(
            flags.TextSelectableByMouse | flags.TextSelectableByKeyboard
        )
        self.text.setCursorWidth(2)
        self.parts = label(), label()
        self.body.addWidget(self.text, 1)
        for name, part in zip(("First", "Second"), self.parts, strict=True):
            self.body.addWidget(label(name, "muted"))
            self.body.addWidget(part)
        likely = re.search(r"[.!?;:](?: |(?=[^\W\d]))", segment.text) or re.search(
            ", ", segment.text
        )
        cursor = QTextCursor(self.text.document())
        cursor.setPosition(
            len(segment.text[: likely.end() if likely else 0].encode("utf-16-le")) // 2
        )
        self.text.setTextCursor(cursor)
        self.text.cursorPositionChanged.connect(self._show)
        self.resize(640, 380)
        self.text.setFocus()
        self._show()

    def commit(self) -> None:
        work = partial(recutting.split, segment=self._segment.id, offset=self._offset())
        wait_to_change(self, self._study, "Splitting the sentence", work)

    def _offset(self) -> int:
        """Qt counts an emoji as two."""
        units = self._segment.text.encode("utf-16-le")[: 2 * self.text.textCursor().position()]
        return len(units.decode("utf-16-le", "ignore"))

    def _show(self) -> None:
        try:
            parts, problem = recutting.split_parts(self._segment.text, self._offset()), ""
        except UserError as error:
            parts, problem = [str(error), ""], str(error)
        for shown, part in zip(self.parts, parts, strict=True):
            shown.setText(part if len(part) < 300 else f"{part[:140]} … {part[-140:]}")
        disable(self.ok, problem)


def join(parent: QWidget, study: Study, segment: int) -> None:
    wait_to_change(parent, study, "Joining the sentences", partial(recutting.join, segment=segment))
