"""The list of steps at the window's left, each with its state."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from labcoder.ui import theme
from labcoder.ui.desk import Desk, Step
from labcoder.ui.widgets import button, column, label, row
from labcoder.workflows import sample_study


class Rail(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.setFixedWidth(200)
        self.buttons: dict[Step, QPushButton] = {}
        self.states: dict[Step, QLabel] = {}
        name = label(desk.study.name, "heading")
        name.setContentsMargins(8, 6, 4, 8)
        layout = column(name, *map(partial(self._entry, desk), Step), None)
        if sample_study.is_sample(desk.study):
            layout.addWidget(label(sample_study.NOTICE, "caution"))
        layout.setContentsMargins(8, 10, 8, 10)
        layout.setSpacing(2)
        self.setLayout(layout)

    def show_state(self, step: Step, state: str) -> None:
        self.states[step].setText(state)
        self.buttons[step].setAccessibleDescription(state)

    def _entry(self, desk: Desk, step: Step) -> QPushButton:
        entry = self.buttons[step] = button("", partial(desk.go, step), role="step")
        entry.setAccessibleName(step.title)
        entry.setCheckable(True)
        entry.setAutoExclusive(True)
        entry.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        picture = label()
        picture.setPixmap(theme.icon(step.icon).pixmap(22, 22))
        self.states[step] = label(role="muted", wrap=False)
        texts = column(label(step.title, "heading", wrap=False), self.states[step])
        texts.setSpacing(0)
        inside = row(picture, texts, grow=texts)
        inside.setContentsMargins(10, 7, 4, 7)
        inside.setSpacing(10)
        entry.setLayout(inside)
        entry.setMinimumHeight(52)
        return entry
