"""The manual, read in a window of its own and without the network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from labcoder.ui import theme
from labcoder.ui.widgets import button, column, named, panel, row
from labcoder.workflows.manual import anchor, manual_folder, manual_pages

_PICTURE_WIDTH = 720


class _Reader(QTextBrowser):
    folder = Path()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        picture = QImage(str(self.folder / QUrl(name).path()))
        width = round(_PICTURE_WIDTH * self.devicePixelRatio())
        if picture.width() > width:
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(max(picture.width() / _PICTURE_WIDTH, 1))
        return picture


class HelpWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._pages = manual_pages()
        self._visited: list[int] = []
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents = named(QListWidget(), "Pages")
        self.contents.addItems([page.title for page in self._pages])
        self.contents.currentRowChanged.connect(self._show)
        self.reader = named(_Reader(openLinks=False), "The manual")
        self.reader.anchorClicked.connect(self.follow)
        self.back = button("Back", self._back, "arrow-left")
        left = panel(column(row(self.back, self.search), self.contents))
        left.setFixedWidth(250)
        layout = row(left, self.reader, grow=self.reader)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        self.resize(1070, 640)
        QShortcut(QKeySequence.StandardKey.Cancel, self).activated.connect(self.close)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)

    def open_at(self, address: str) -> None:
        """Such as "steps/code.md" or "files.md#tables"."""
        self.search.clear()
        self.show()
        self.contents.doItemsLayout()  # Rows that were measured before the style sheet overlap.
        self.reader.folder = manual_folder()
        self.follow(QUrl(address))
        self.raise_()
        self.activateWindow()
        self.reader.setFocus()

    def follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        target = (self.reader.folder / link.path()).resolve()
        for index, page in enumerate(self._pages):
            if page.path == target:
                self._show(index)
        for block in _blocks(self.reader.document()):
            if block.blockFormat().headingLevel() and anchor(block.text()) == link.fragment():
                top = self.reader.document().documentLayout().blockBoundingRect(block).top()
                self.reader.verticalScrollBar().setValue(int(top))

    def _show(self, index: int) -> None:
        if index < 0:
            return
        page = self._pages[index]
        if self._visited[-1:] != [index]:
            self._visited.append(index)
        self.back.setEnabled(len(self._visited) > 1)
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(index)
        self.setWindowTitle(f"{page.title} – labcoder manual")
        self.reader.folder = page.path.parent
        self.reader.setMarkdown(page.text)
        _dress(self.reader.document())
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _back(self) -> None:
        self._visited.pop()
        self._show(self._visited[-1])

    def _filter(self, words: str) -> None:
        found = [words.casefold() in " ".join(p.text.casefold().split()) for p in self._pages]
        for index, has_them in enumerate(found):
            self.contents.setRowHidden(index, not has_them)
        if words and any(found):
            here = self.contents.currentRow()
            self._show(here if found[here] else found.index(True))

    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.reader.find(words):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(words)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _dress(document: QTextDocument) -> None:
    """Qt sets Markdown tightly, and takes no style sheet for it."""
    colours = theme.colours()
    document.setDocumentMargin(20)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            table = frame.format()
            table.setBorderCollapse(True)
            table.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            table.setBorderBrush(QColor(colours.border))
            table.setCellPadding(5)
            table.setTopMargin(6)
            table.setBottomMargin(10)
            frame.setFormat(table)
    link = QTextCharFormat()
    link.setForeground(QColor(colours.link))
    for block in _blocks(document):
        cursor, shape = QTextCursor(block), block.blockFormat()
        if shape.headingLevel():
            shape.setTopMargin(18 if block.blockNumber() else 0)
            shape.setBottomMargin(8)
        elif shape.nonBreakableLines():
            shape.setBackground(QColor(colours.window))
            shape.setNonBreakableLines(False)
        cursor.setBlockFormat(shape)
        for part in block.textFormats():
            if part.format.isAnchor():
                cursor.setPosition(start := block.position() + part.start)
                cursor.setPosition(start + part.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(link)
