import threading

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from labcoder.ui.application import prepare
from labcoder.ui.thinker import Thinker
from labcoder.ui.window import Window


class User:
    """Works the window by mouse and keyboard. Only the system's file dialogs are stood in for."""

    def __init__(self, qtbot, monkeypatch, window):
        self.qtbot, self.window, self._monkeypatch = qtbot, window, monkeypatch

    @property
    def view(self):
        return self.window.view

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        place = widget.rect().center()
        if widget.inherits("QCheckBox") or widget.inherits("QRadioButton"):
            place.setX(8)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place)
        self.settle()

    def go(self, step):
        self.click(self.view.rail.buttons[step])
        return self.view.page

    def tab(self, tabs, title):
        bar = tabs.tabBar()
        index = [bar.tabText(i) for i in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
        self.settle()

    def cell(self, table, row, column=0):
        """Clicks where its tick box is, if it has one."""
        table.scrollTo(index := table.model().index(row, column))
        box = table.visualRect(index)
        place = QPoint(box.left() + 14, box.center().y())
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.settle()

    def will_confirm(self):
        """Answers the next question with its first button."""

        def answer():
            box = QApplication.activeModalWidget()
            self.click(next(b for b in box.buttons() if b is not box.defaultButton()))

        QTimer.singleShot(200, answer)

    def keys(self, text):
        """Into whatever has the focus."""
        for character in text:
            self.qtbot.keyClicks(QApplication.focusWidget(), character)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget(), key, modifier)
        self.settle()

    def control(self, key):
        self.press(key, Qt.KeyboardModifier.ControlModifier)

    def fill(self, field, text):
        field.setFocus()
        self.control(Qt.Key.Key_A)
        self.press(Qt.Key.Key_Delete)
        self.keys(text)

    def menu(self, start):
        """Triggers the menu entry that starts with some text."""
        actions = self.window.findChildren(QAction)
        (action,) = (
            a for a in actions if a.isVisible() and a.text().replace("&", "").startswith(start)
        )
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def choose(self, choice, start):
        """The first entry of a drop-down list that starts with some text."""
        index = choice.findText(start, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        self.click(choice)
        self.qtbot.keyClick(choice.view(), Qt.Key.Key_Home)
        for _ in range(index):
            self.qtbot.keyClick(choice.view(), Qt.Key.Key_Down)
        self.qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        self.settle()

    def will_pick(self, path):
        answers = {
            "getOpenFileNames": ([str(path)], ""),
            "getSaveFileName": (str(path), ""),
            "getExistingDirectory": str(path),
        }
        for name, answer in answers.items():
            self._monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer: answer)

    def dialog(self):
        self.qtbot.waitUntil(lambda: bool(self._dialogs()), timeout=30_000)
        self.settle()
        return self._dialogs()[-1]

    def submit(self, dialog):
        self.click(dialog.ok)
        assert not self._dialogs(), self._dialogs()[-1].problem.text()

    def wait(self):
        """For all work in the background."""
        self.settle()
        self.qtbot.waitUntil(lambda: not (self.view.busy or self.view.loading), timeout=240_000)

    def settle(self):
        # Without a window manager, nothing else hands the keyboard to the front window.
        QApplication.processEvents()
        if not QApplication.activePopupWidget():
            [self.window, *self._dialogs()][-1].activateWindow()
        QApplication.processEvents()

    def _dialogs(self):
        shown = (dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible())
        return [dialog for dialog in shown if dialog.windowType() != Qt.WindowType.SplashScreen]


@pytest.fixture(scope="session")
def prepared(qapp):
    prepare(qapp)
    Thinker.patience = None  # A page is whole once a click has returned.


@pytest.fixture
def user(qtbot, monkeypatch, prepared, tmp_path):
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    threads, window = set(threading.enumerate()), Window()
    with qtbot.waitActive(window):
        window.show()
    yield User(qtbot, monkeypatch, window)
    if window.view:
        window.view.shut_down()
        window.view.study.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def opened(user, study):
    """Hands the `study` fixture, once a test has filled it, to the window."""

    def open_it():
        study.close()
        user.window.open_study(study.folder)
        user.settle()
        return user.view

    return open_it
