"""The small parts that pages are made of. Whatever text they are given stays plain text."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from labcoder.ui import theme
from labcoder.ui.messages import attempt

Box = TypeVar("Box", bound=QBoxLayout)
Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None
"""None is stretchable space."""


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


class Notice(QLabel):
    """A tinted message that takes no room while it has nothing to say."""

    def __init__(self, role: str = "caution") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setProperty("role", role)
        self.hide()

    def say(self, *lines: str, most: int = 4) -> None:
        said = list(dict.fromkeys(filter(None, lines)))
        more = [f"… and {len(said) - most} more; point here to see them."] if said[most:] else []
        self.setText("\n".join([*said[:most], *more]))
        self.setToolTip(tip("\n".join(said)) if more else "")
        self.setVisible(bool(said))


def button(text: str, action: Callable[[], object], icon: str = "", role: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    if icon:
        made.setIcon(theme.icon(icon, "white") if role == "primary" else theme.icon(icon))
    made.clicked.connect(lambda: attempt(made, action))
    return made


def named(widget: Widget, name: str) -> Widget:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def disable(widget: QWidget, reason: str) -> None:
    """An empty reason enables it."""
    widget.setEnabled(not reason)
    widget.setToolTip(tip(reason))


def literal(text: str) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """Tooltips render whatever looks like HTML."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


class Choice(QComboBox):
    """A drop-down list of any Python values."""

    def __init__(self, name: str, on_choice: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        if on_choice:
            self.activated.connect(lambda: attempt(self, on_choice))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, options: Iterable[tuple[str, Any]]) -> "Choice":
        """The chosen value stays chosen if it is still on offer."""
        chosen, listed = self.value, list(options)
        had_any = bool(self._values)
        with QSignalBlocker(self):
            self.clear()
            self._values = [value for _, value in listed]
            self.addItems([text for text, _ in listed])
            if had_any:
                self.choose(chosen)
        return self

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past must not change a column's meaning, or the coder."""
        event.ignore()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 700))
        super().showPopup()


class Switches(QWidget):
    """A row of buttons, of which one is down."""

    def __init__(self, options: Mapping[Any, str], on_choice: Callable[[], object]) -> None:
        super().__init__()
        self.buttons = {
            value: button(text, on_choice, role="switch") for value, text in options.items()
        }
        for index, each in enumerate(self.buttons.values()):
            each.setCheckable(True)
            each.setAutoExclusive(True)
            each.setChecked(not index)
        layout = row(*self.buttons.values())
        layout.setSpacing(4)
        self.setLayout(layout)

    @property
    def value(self) -> Any:
        return next(value for value, each in self.buttons.items() if each.isChecked())


def number(name: str, low: int, high: int, value: int) -> QSpinBox:
    made = QSpinBox()
    made.setAccessibleName(name)
    made.setRange(low, high)
    made.setValue(value)
    return made


class Bar(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(0, 1000)
        self.setTextVisible(False)

    def show_share(self, share: float) -> None:
        self.setValue(round(1000 * share))


def row(*parts: Part, grow: Part = None) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, grow)


def column(*parts: Part, grow: Part = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, grow)


def panel(layout: QLayout, role: str = "", margin: int = 0) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    layout.setContentsMargins(margin, margin, margin, margin)
    frame.setLayout(layout)
    return frame


def card(layout: QLayout) -> QFrame:
    return panel(layout, "card", 14)


def scrolled(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout, "scrolled"))
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def swatch(colour: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(4, 4, 40, 40, 10, 10)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)
    return made


def _fill(box: Box, parts: Iterable[Part], grow: Part) -> Box:
    box.setSpacing(8)
    box.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


class Form(QFormLayout):
    def addRow(self, *parts: Any) -> None:
        super().addRow(*parts)
        # Qt centres a name beside its field only up to 7/4 of the name's own height.
        item = self.itemAt(self.rowCount() - 1, QFormLayout.ItemRole.LabelRole)
        if name := item and item.widget():
            name.setMinimumHeight(round(1.3 * name.sizeHint().height()))
