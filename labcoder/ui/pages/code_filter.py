"""The row above the text that chooses what to go through."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from labcoder.domain.codes import UNREAD, YES, Code, CodeKind
from labcoder.domain.phrases import count
from labcoder.study.codebook import items
from labcoder.ui.waiting import wait_to_read
from labcoder.ui.widgets import Choice, button, label, named, panel, row
from labcoder.workflows.coding import CodingSession, Filter, Show
from labcoder.workflows.route import read_for, scopes


class FilterBar(QWidget):
    def __init__(self, session: CodingSession, changed: Callable[[bool], object]) -> None:
        """`changed` is told whether she is done here, or still typing."""
        super().__init__()
        self._session, self._changed = session, changed
        self._offered: object = None
        self._unit = ""
        self.scope, self.item, self.shown = (
            Choice(name, self.apply) for name in ("Documents", "Item", "Sentences")
        )
        self.scope.setMinimumContentsLength(18)
        self.search = QLineEdit(placeholderText="Search the text", clearButtonEnabled=True)
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(lambda: self.apply(done=False))
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self.apply)
        self.found, self.title = label(role="muted", wrap=False), label(role="info")
        self.leave = button("Back to the documents  (Esc)", self.apply)
        parts = (self.scope, self.item, self.shown, named(self.search, "Search"), self.found)
        self._filters = panel(row(*parts, grow=self.search))
        self._queue = panel(row(self.title, self.leave, grow=self.title))
        self.setLayout(row(self._filters, self._queue))

    def apply(self, done: bool = True) -> None:
        self._typing.stop()
        chosen = Filter(self.scope.value, self.shown.value, self.search.text(), self.item.value)
        session = self._session
        slow = partial(read_for, coder=session.coder, chosen=chosen)
        wait_to_read(self, session.study, "Searching", slow)
        session.set_filter(chosen)
        self._changed(done)

    def refresh(self) -> None:
        session = self._session
        if self._offered is not session.codes:
            self._offered = session.codes
            self.scope.offer((scope.value, scope) for scope in scopes(session.study, session.coder))
            known = items(session.study).values()
            self.item.offer([("All items", None), *((item.name, item.id) for item in known)])
            self.item.setVisible(bool(known))
            coded = [
                (text, (code.id, level))
                for code in session.codes
                for level in range(len(code.levels))
                if (text := tag(code, level))
            ]
            self._unit = session.layout.unit
            shown = ((show.value.replace("sentence", self._unit), show) for show in Show)
            self.shown.offer([*shown, *coded])
        own = session.filter
        self.scope.choose(own.scope)
        self.item.choose(own.item)
        self.shown.choose(own.show)
        if self.search.text() != own.search and not self._typing.isActive():
            self.search.setText(own.search)
        number, total = session.match_number, count(session.matches, self._unit)
        found = f"{number:,} of {total}" if number else total
        self.found.setText(found if own != Filter(own.scope, item=own.item) else "")
        self._filters.setVisible(not session.queue)
        self._queue.setVisible(bool(session.queue))
        if session.queue:
            self.title.setText(
                f"{session.queue.title}: {found}. These labels train models, and stay out of "
                "agreement, tests and estimates."
            )


def tag(code: Code, level: int) -> str:
    """What a label is called in the text and in the filter. Unread and "no" have no tag."""
    if code.kind is CodeKind.PRESENCE:
        return code.name if level == YES else ""
    return "" if level == UNREAD else f"{code.name}: {code.levels[level]}"
