"""Telling the user something, and asking her."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from labcoder.domain.errors import UserError


def attempt(parent: QWidget, action: Callable[[], object]) -> None:
    window = parent.window()
    try:
        action()
    except UserError as error:
        warn(window, str(error))


def later(parent: QWidget, action: Callable[[], object]) -> None:
    """Once the present event has been dealt with."""
    timer = QTimer(parent, singleShot=True)
    timer.timeout.connect(timer.deleteLater)
    timer.timeout.connect(lambda: attempt(parent, action))
    timer.start(0)


def warn(parent: QWidget | None, text: str) -> None:
    _box(parent, QMessageBox.Icon.Warning, "labcoder", text).open()


def inform(parent: QWidget, title: str, text: str) -> None:
    _box(parent, QMessageBox.Icon.NoIcon, title, text).open()


def confirm(parent: QWidget, text: str, yes: str, no: str) -> bool:
    box = _box(parent, QMessageBox.Icon.Question, "labcoder", text)
    answer = []
    box.addButton(yes, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: answer.append(1))
    box.setDefaultButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    return bool(answer)


def _box(parent: QWidget | None, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
