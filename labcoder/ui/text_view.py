"""A document as flowing text, with its labels and one sentence highlighted."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QMouseEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    qGray,
)
from PySide6.QtWidgets import QTextEdit

from labcoder.domain.documents import Origin, Segment
from labcoder.ui import theme


@dataclass(frozen=True)
class Look:
    """How a coder has judged a sentence."""

    judged: bool = False
    tags: tuple[tuple[str, str], ...] = ()
    """Text and colour."""
    marks: tuple[str, ...] = ()
    """Such as “flagged”."""


class TextView(QTextEdit):
    """Positions are Qt's own, so that emoji, which Python counts differently, shift nothing."""

    clicked = Signal(int)

    def __init__(self, name: str, points: float = 1.0) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(16)
        self._size = self.font().pointSizeF() + points
        self._segments: Sequence[Segment] = []
        self._looks: list[Look] = []
        self._starts: list[int] = []
        self._ends: list[int] = []

    def show_segments(self, segments: Sequence[Segment], marked: bool = False) -> None:
        """`marked` shows where sentences were split."""
        self.clear()
        self._segments = segments
        self._looks, self._starts, self._ends = [Look()] * len(segments), [], []
        cursor, block, gap = QTextCursor(self.document()), QTextBlockFormat(), self._plain()
        block.setLineHeight(125, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        block.setBottomMargin(8)
        gap.setForeground(QColor(theme.colours().link))
        cursor.beginEditBlock()
        cursor.setBlockFormat(block)
        for index, segment in enumerate(segments):
            before = segments[index - 1]
            if index and segment.paragraph == before.paragraph:
                cursor.insertText(" ¦ " if marked else " ", gap)
            elif index and segment.origin is before.origin is Origin.TABLE:
                cursor.insertText("  |  ", gap)
            elif index:
                cursor.insertBlock(block)
            self._starts.append(cursor.position())
            self._write(cursor, index)
            self._ends.append(cursor.position())
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def show_looks(self, looks: Sequence[Look]) -> None:
        """Rewrites only the sentences whose look has changed."""
        cursor, shift = QTextCursor(self.document()), 0
        cursor.beginEditBlock()
        for index, look in enumerate(looks):
            self._starts[index] += shift
            self._ends[index] += shift
            if look != self._looks[index]:
                self._looks[index] = look
                self._select(cursor, index)
                self._write(cursor, index)
                shift += cursor.position() - self._ends[index]
                self._ends[index] = cursor.position()
        cursor.endEditBlock()

    def highlight(self, index: int | None) -> None:
        if index is None:
            self.setExtraSelections([])
            return
        selection, colours = QTextEdit.ExtraSelection(), theme.colours()
        cursor, style = QTextCursor(self.document()), QTextCharFormat()
        start = self._starts[index]
        cursor.setPosition(start)
        top = self.cursorRect(cursor).top()
        length = len(self._segments[index].text.encode("utf-16-le")) // 2
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        # Inverted, since every colour may be a code's.
        style.setBackground(QColor(colours.text))
        style.setForeground(QColor(colours.surface))
        selection.cursor, selection.format = cursor, style
        self.setExtraSelections([selection])
        # Keep some of what comes before and after in view.
        height, bar = self.viewport().height(), self.verticalScrollBar()
        if top < 0.15 * height or self.cursorRect(cursor).bottom() > 0.8 * height:
            bar.setValue(bar.value() + top - round(0.3 * height))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        )
        if is_click and self._starts:
            position = self.cursorForPosition(event.position().toPoint()).position()
            self.clicked.emit(max(bisect.bisect_right(self._starts, position) - 1, 0))

    def _select(self, cursor: QTextCursor, index: int) -> None:
        cursor.setPosition(self._starts[index])
        cursor.setPosition(self._ends[index], QTextCursor.MoveMode.KeepAnchor)

    def _plain(self) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setFontPointSize(self._size)
        return style

    def _write(self, cursor: QTextCursor, index: int) -> None:
        segment, look, style = self._segments[index], self._looks[index], self._plain()
        left_out = not segment.counted
        style.setFontItalic(left_out)
        if segment.origin is Origin.HEADING:
            style.setFontWeight(QFont.Weight.DemiBold)
        if look.tags:
            tint = QColor(look.tags[0][1])
            tint.setAlpha(50)
            style.setBackground(tint)
        elif left_out or look.judged:
            style.setForeground(QColor(theme.colours().muted))
        cursor.insertText(segment.text, style)
        small = QTextCharFormat()
        small.setFontPointSize(self._size - 3)
        if look.judged and not look.tags:
            small.setForeground(QColor(theme.colours().muted))
            cursor.insertText("\xa0✓", small)
        for text, colour in (*look.tags, *((mark, theme.colours().caution) for mark in look.marks)):
            cursor.insertText("\xa0", self._plain())
            small.setBackground(QColor(colour))
            small.setForeground(QColor("white" if qGray(QColor(colour).rgb()) < 125 else "black"))
            small.setFontWeight(QFont.Weight.DemiBold)
            cursor.insertText(f" {text} ".replace(" ", "\xa0"), small)
