"""The codes beside the text, showing how the highlighted sentence is coded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.codes import UNREAD, YES, Code, CodeKind
from labcoder.ui.messages import attempt
from labcoder.ui.widgets import Choice, clear, column, label, literal, panel, row, scrolled, swatch
from labcoder.workflows.coding import CodingSession


class CodePanel(QWidget):
    def __init__(self, session: CodingSession, then: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._then = session, then
        self._shown: tuple[list[Code], bool] = ([], False)
        self.controls: dict[int, QCheckBox | Choice] = {}
        self._list = column()
        self.details = QCheckBox("Show definitions, rules and examples")
        self.details.clicked.connect(then)
        self.setLayout(column(scrolled(column(self._list, None)), self.details))

    def refresh(self) -> None:
        session = self._session
        if self._shown != (session.codes, self.details.isChecked()):
            self._shown = (session.codes, self.details.isChecked())
            clear(self._list)
            self.controls = {}
            for code in session.codes:
                self._list.addWidget(self._entry(code))
        for code, level in zip(session.codes, session.labels[session.row or 0], strict=True):
            control = self.controls[code.id]
            if isinstance(control, QCheckBox):
                control.setChecked(bool(level == YES))
            else:
                unread = [("Not coded", UNREAD)] if level == UNREAD else []
                control.offer([*unread, *((code.levels[x], x) for x in session.levels_of(code))])
                control.choose(level)

    def _entry(self, code: Code) -> QWidget:
        control: QCheckBox | Choice
        key = label(code.key or "–", "key", wrap=False)
        if code.kind is CodeKind.PRESENCE:
            control = QCheckBox(literal(code.name))
            control.setIcon(swatch(code.colour))
            control.setMinimumWidth(60)
            control.clicked.connect(lambda: attempt(self, partial(self._toggle, code)))
            top = column(row(key, control, grow=control))
        else:
            control, name = Choice(code.name, partial(self._set_level, code)), label(code.name)
            top = column(row(key, name, grow=name), control)
        control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.controls[code.id] = control
        wording = code.wording
        more = (wording.definition, wording.rules, wording.examples) if self._shown[1] else ()
        for text in filter(None, (wording.summary, *more)):
            top.addWidget(label(text, "muted"))
        return panel(top, "card", 10)

    def _toggle(self, code: Code) -> None:
        try:
            self._session.toggle(code)
        finally:
            self._then()

    def _set_level(self, code: Code) -> None:
        control = self.controls[code.id]
        assert isinstance(control, Choice)
        try:
            if control.value != UNREAD:
                self._session.set_level(code, control.value)
        finally:
            self._then()
