"""Starting the window."""

import ctypes
import gc
import platform
import signal
import sys
import threading
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType

# Before Qt, whose import hook breaks pydantic's lazy imports.
import pydantic.fields  # noqa: F401
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from labcoder.jobs.crash_log import explain
from labcoder.ui import theme
from labcoder.ui.messages import later, warn
from labcoder.ui.recent import show_in_place
from labcoder.ui.window import PAGES, Window

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def prepare(app: QApplication) -> None:
    app.setApplicationName("labcoder")
    app.setDesktopFileName("labcoder")
    theme.follow_system(app)
    if platform.libc_ver()[0] == "glibc":
        # Or each thread would keep, for itself alone, the most memory that it ever needed.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        # A large study's arrays are reused, since fresh pages cost more than the arithmetic.
        libc.mallopt(_M_MMAP_THRESHOLD, 2**24)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**26)
    # Qt asks for the interpreter many times to draw one frame, and each time waits this long for a
    # background thread to hand it over.
    sys.setswitchinterval(0.00005)
    # Python's own collector can strike on the background thread, or while Qt walks its widgets,
    # and deleting a discarded plot there crashes Qt. This one runs between events.
    gc.disable()
    collector = QTimer(app, interval=500)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    due = [made > most for made, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else int(due[1]))


def _load_pages() -> None:
    import_module(PAGES)
    gc.freeze()  # Modules stay for good, and walking them would take a collection most of its time.


def start(app: QApplication, study: Path | None, sample: bool = False) -> Window:
    prepare(app)
    window = Window()
    show_in_place(window)
    app.processEvents()
    threading.Thread(target=_load_pages).start()
    if sample:
        later(window, window.open_sample)
    elif study:
        later(window, partial(window.take, [study]))
    return window


def run_window(study: Path | None, sample: bool) -> None:
    app = QApplication(sys.argv[:1])
    window = start(app, study, sample)

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        warn(window, explain(error))

    sys.excepthook = report
    # Everything is stored already, so Ctrl+C in a terminal may simply end the program.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app.exec()
