"""The codes beside the text, showing how the highlighted sentence is coded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QPushButton, QVBoxLayout, QWidget

from labcoder.domain.codes import UNREAD, YES, Code, CodeKind
from labcoder.ui.messages import attempt
from labcoder.ui.widgets import (
    Choice,
    button,
    clear,
    column,
    label,
    literal,
    named,
    panel,
    row,
    scrolled,
    swatch,
)
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.notes import examples

Act = Callable[[Callable[[], object]], None]


class CodePanel(QWidget):
    def __init__(self, session: CodingSession, act: Act, move_on: Act) -> None:
        """A change goes through `act`, or through `move_on` if it leads to the next sentence."""
        super().__init__()
        self._session, self._act, self._move_on = session, act, move_on
        self._shown: object = None
        self._codes: object = None
        self.controls: dict[int, QCheckBox | Choice] = {}
        self.levels: dict[tuple[int, int], QPushButton] = {}
        """A scale's buttons, by code and level."""
        self._list = column()
        self.details = QCheckBox("Show definitions and examples")
        self.details.clicked.connect(lambda: act(lambda: None))
        self.setLayout(column(scrolled(column(self._list, None)), self.details))

    def refresh(self) -> None:
        session = self._session
        shown = (session.item, session.scale, self.details.isChecked())
        if self._codes is not session.codes or self._shown != shown:
            self._codes, self._shown = session.codes, shown
            clear(self._list)
            self.controls, self.levels = {}, {}
            for code in session.codes:
                self._list.addWidget(self._entry(code))
        for code, level in zip(session.codes, session.labels[session.row or 0], strict=True):
            control = self.controls.get(code.id)
            if isinstance(control, QCheckBox):
                control.setChecked(bool(level == YES))
            elif control:
                unread = [("Not coded", UNREAD)] if level == UNREAD else []
                control.offer([*unread, *((code.levels[x], x) for x in session.levels_of(code))])
                control.choose(level)
            else:
                for each in session.levels_of(code):
                    self.levels[code.id, each].setChecked(bool(each == level))

    def _entry(self, code: Code) -> QWidget:
        session = self._session
        top = self._scale(code) if code in session.scales else self._control(code)
        wording, more = code.wording, []
        if self.details.isChecked():
            chosen = (f"{own.level}: {own.text}" for own in examples(session.study, code))
            more = [wording.definition, wording.rules, wording.examples, *chosen]
        for text in filter(None, (wording.summary, *more)):
            top.addWidget(label(text, "muted"))
        return panel(top, "card", 10)

    def _control(self, code: Code) -> QVBoxLayout:
        control: QCheckBox | Choice
        shift = "Alt+" if self._session.scales else ""
        key = label(shift + code.key if code.key else "–", "key", wrap=False)
        if code.kind is CodeKind.PRESENCE:
            control = named(QCheckBox(literal(code.name)), code.name)
            control.setIcon(swatch(code.colour))
            control.setMinimumWidth(60)
            toggle = partial(self._act, partial(self._session.toggle, code))
            control.clicked.connect(lambda: attempt(self, toggle))
            top = column(row(key, control, grow=control))
        else:
            control = Choice(code.name, partial(self._act, partial(self._set_level, code)))
            name = label(code.name)
            top = column(row(key, name, grow=name), control)
        control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.controls[code.id] = control
        return top

    def _scale(self, code: Code) -> QVBoxLayout:
        session, top = self._session, column(label(code.name, "heading"))
        top.setSpacing(4)
        keys = {level: key for key, level in session.level_keys(code).items()}
        for level in session.levels_of(code):
            made = button(
                code.levels[level], partial(self._move_on, partial(session.score, code, level))
            )
            made.setAccessibleName(f"{code.name}: {code.levels[level]}")
            made.setCheckable(True)
            made.setMinimumWidth(60)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.levels[code.id, level] = made
            key = keys.get(level, "–").upper() if code == session.scale else "–"
            top.addLayout(row(label(key, "key", wrap=False), made, grow=made))
        return top

    def _set_level(self, code: Code) -> None:
        control = self.controls[code.id]
        assert isinstance(control, Choice)
        if control.value != UNREAD:
            self._session.set_level(code, control.value)
