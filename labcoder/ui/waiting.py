"""Short work that the window has to wait for, such as opening a study."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from labcoder.ui.widgets import Bar, column, label

T = TypeVar("T")
_QUIET_MILLISECONDS = 400


def breathe() -> None:
    """Let the window draw, between the steps of work that must stay on its thread."""
    QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def wait_for(parent: QWidget, title: str, work: Callable[[], T]) -> T:
    """`work` runs on a thread. The window goes on drawing, and keeps clicks and keys for later."""
    sign = QDialog(parent.window(), Qt.WindowType.SplashScreen)
    sign.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
    bar = Bar(title)
    bar.setRange(0, 0)
    layout = column(label(f"{title}…", "heading", wrap=False), bar)
    layout.setContentsMargins(28, 22, 28, 22)
    sign.setLayout(layout)
    loop, look, late = QEventLoop(), QTimer(sign, interval=5), QTimer(sign, singleShot=True)
    late.timeout.connect(sign.show)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        look.timeout.connect(lambda: loop.quit() if future.done() else None)
        look.start()
        late.start(_QUIET_MILLISECONDS)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    look.stop()
    late.stop()
    sign.hide()
    sign.deleteLater()
    return future.result()
