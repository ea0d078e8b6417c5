"""Starting the window."""

import signal
import sys
from functools import partial
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtWidgets import QApplication

from labcoder.jobs.crash_log import explain
from labcoder.ui import theme
from labcoder.ui.messages import attempt, warn
from labcoder.ui.window import Window


def prepare(app: QApplication) -> None:
    app.setApplicationName("labcoder")
    theme.follow_system(app)
    # Python's own collector can strike on the background thread, or while Qt walks its widgets,
    # and deleting a discarded plot there crashes Qt. This one runs between events.
    app.setProperty("collector", GarbageCollector(interval=0.5))


def run_window(study: Path | None, sample: bool) -> None:
    app = QApplication(sys.argv[:1])
    prepare(app)
    window = Window()

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        warn(window, explain(error))

    sys.excepthook = report
    # Everything is stored already, so Ctrl+C in a terminal may simply end the program.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    if sample:
        attempt(window, window.open_sample)
    elif study:
        attempt(window, partial(window.open_study, study))
    app.exec()
