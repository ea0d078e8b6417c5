"""One document as it was read, in which sentences can be split and joined."""

from PySide6.QtWidgets import QWidget

from labcoder.domain.documents import Segment
from labcoder.study.documents import segments
from labcoder.study.store import Study
from labcoder.ui.dialogs.split import SplitDialog, join
from labcoder.ui.text_view import TextView
from labcoder.ui.widgets import button, column, disable, label, panel, row


class DocumentReader(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._segments: list[Segment] = []
        self._index: int | None = None
        self.text = TextView("The document as it was read")
        self.text.clicked.connect(self._choose)
        self.split = button("Split…", self._split, "arrow-split-vertical")
        self.join = button("Join with the next", self._join, "arrow-collapse-horizontal")
        hint = label("¦ marks a split. Click a sentence to correct it.", "muted")
        self._tools = panel(row(hint, self.split, self.join, grow=hint))
        self.setLayout(column(self.text, self._tools, grow=self.text))

    def show_document(self, document: int | None) -> None:
        """Within one document, the chosen place and the scroll position stay."""
        same = bool(self._segments) and self._segments[0].document == document
        scroll = self.text.verticalScrollBar().value()
        self._segments = segments(self._study, document) if document else []
        self._tools.setVisible(not all(segment.item for segment in self._segments))
        self.text.show_segments(self._segments, marked=True)
        self.text.verticalScrollBar().setValue(scroll if same else 0)
        stays = same and self._index is not None and self._index < len(self._segments)
        self._choose(self._index if stays else None)

    def _choose(self, index: int | None) -> None:
        self._index = index
        self.text.highlight(index)
        problem = "Click a sentence first." if index is None else ""
        if index is not None and self._segments[index].item:
            problem = "An answer is scored as a whole."
        last = index == len(self._segments) - 1
        disable(self.split, problem)
        disable(self.join, problem or ("This is the last sentence." if last else ""))

    def _split(self) -> None:
        SplitDialog(self, self._study, self._segments[self._index or 0]).open()

    def _join(self) -> None:
        join(self, self._study, self._segments[self._index or 0].id)
