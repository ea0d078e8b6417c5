"""Short work that the window has to wait for, such as opening a study."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from labcoder.study.store import Study
from labcoder.study.twins import Loan, Reading
from labcoder.ui.widgets import Bar, column, label
from labcoder.workflows.reading_ahead import read_ahead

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


def wait_to_change(parent: QWidget, study: Study, title: str, work: Callable[[Study], T]) -> T:
    """For a quick step after which much of a large study has to be read again."""
    loan = Loan(study, title)

    def on_twin() -> T:
        result = work(loan.twin)
        read_ahead(loan.twin)
        return result

    try:
        return wait_for(parent, title, on_twin)
    finally:
        loan.end()


def wait_to_read(parent: QWidget, study: Study, title: str, work: Callable[[Study], T]) -> T:
    """The study keeps the caches that `work` fills."""
    reading = Reading(study)
    result = wait_for(parent, title, lambda: reading.read(work))
    reading.keep()
    return result
