"""What all pages share: a title, buttons, and a body or the reason why there is none."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QStackedWidget, QWidget

from labcoder.study.store import Study
from labcoder.ui import theme
from labcoder.ui.desk import Desk, Step
from labcoder.ui.messages import inform, warn
from labcoder.ui.widgets import Bar, button, column, label, literal, panel, row

T = TypeVar("T")


class Page(QWidget):
    step: Step

    def __init__(self, desk: Desk, title: str, method: str = "") -> None:
        super().__init__(desk.frame)
        self.desk, self.study = desk, desk.study
        self.stale = True
        self._dimmed: tuple[QWidget, QWidget | None] | None = None
        self.header = row(label(title, "title", wrap=False))
        self.header.addSpacing(8)
        if method:
            explain = button("How it works", lambda: inform(self, title, method), role="link")
            self.header.addWidget(explain)
        self.help = button("Help", lambda: desk.help_wanted.emit(self.step.manual), role="link")
        self.header.addWidget(self.help)
        self._thinking = Bar("Working it out")
        self._thinking.setRange(0, 0)
        self._thinking.setFixedWidth(60)
        self._thinking.hide()
        self.header.addWidget(self._thinking)
        self.header.addStretch(1)
        self.empty = _Empty(self.step.icon)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        layout = column(self.header, self._stack, grow=self._stack)
        layout.setContentsMargins(20, 14, 20, 12)
        layout.setSpacing(10)
        self.setLayout(layout)

    def refresh(self) -> None:
        """Show the study as it is now."""
        raise NotImplementedError

    def state(self) -> str:
        """A few words for the rail. Called after every keystroke, so it must be quick."""
        raise NotImplementedError

    def enter(self) -> None:
        """The page has come into view."""

    def wrap_up(self) -> None:
        """Before the page is left or an action undone: store typing, drop passing messages."""

    def think(
        self,
        work: Callable[[Study], T],
        then: Callable[[T], object],
        refused: Callable[[str], object] | None = None,
    ) -> None:
        """Work something out on a thread, from the study that `work` is given, and show it.

        `work` touches no widget. If the page is left first, it is refreshed on coming back.
        """
        if self.desk.page is self:
            self.desk.thinker.ask(work, then, refused or (lambda text: warn(self.window(), text)))
        else:
            self.stale = True

    def show_thinking(self, thinking: bool) -> None:
        """Meanwhile the last answer must not be taken, or exported, for the new one."""
        self._thinking.setVisible(thinking)
        if thinking and (part := self.answer_part()):
            focused = QApplication.focusWidget()
            self._dimmed = part, (focused if focused and part.isAncestorOf(focused) else None)
            part.setEnabled(False)
        elif self._dimmed:
            (part, focused), self._dimmed = self._dimmed, None
            part.setEnabled(True)
            if focused and focused.isVisible():
                focused.setFocus()

    def answer_part(self) -> QWidget | None:
        """What `think` fills."""
        return None

    def set_body(self, layout: QLayout) -> None:
        body = QWidget(self._stack)
        layout.setContentsMargins(0, 0, 0, 0)
        body.setLayout(layout)
        self._stack.addWidget(body)

    def show_body(self) -> None:
        self._stack.setCurrentIndex(1)

    def show_empty(
        self, title: str, text: str, action: str, then: Callable[[], object] | Step
    ) -> None:
        self.empty.fill(
            title, text, action, (lambda: self.desk.go(then)) if isinstance(then, Step) else then
        )
        self._stack.setCurrentIndex(0)


class _Empty(QWidget):
    def __init__(self, icon: str) -> None:
        super().__init__()
        self._then: Callable[[], object] = print
        picture, self.title, self.text = label(), label(role="heading"), label(role="muted")
        picture.setPixmap(theme.icon(icon).pixmap(56, 56))
        for part in (picture, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = button("", lambda: self._then(), role="primary")
        middle = panel(column(picture, self.title, self.text, row(None, self.button, None)))
        middle.setFixedWidth(460)
        self.setLayout(column(None, row(None, middle, None), None))

    def fill(self, title: str, text: str, action: str, then: Callable[[], object]) -> None:
        self.title.setText(title)
        self.text.setText(text)
        self.button.setText(literal(action))
        self._then = then
