"""Long work on a thread, with progress and Cancel in the status bar."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from labcoder.domain.errors import Cancelled, UserError
from labcoder.domain.phrases import time_left
from labcoder.domain.progress import OnProgress, seconds_left
from labcoder.ui.messages import attempt
from labcoder.ui.widgets import Bar, button, label, row

T = TypeVar("T")


class Background(QWidget):
    """The work must not touch the study, which belongs to the window's thread."""

    def __init__(self) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(1)
        self._future: Future[Any] | None = None
        self._then: Callable[[Any], object] = print
        self._title, self._started, self._share, self._cancelled = "", 0.0, 0.0, False
        self._text, self._bar = label(wrap=False), Bar("Progress")
        self._bar.setFixedWidth(180)
        self.setLayout(row(self._text, self._bar, button("Cancel", self.cancel, role="link")))
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(lambda: attempt(self, self._look))
        self.hide()

    @property
    def busy(self) -> bool:
        return self._future is not None

    def run(self, title: str, work: Callable[[OnProgress], T], then: Callable[[T], object]) -> None:
        if self.busy:
            raise UserError(f"{self._title} is still under way. Wait for it, or cancel it.")
        self._title, self._then = title, then
        self._started, self._share, self._cancelled = time.monotonic(), 0.0, False
        self._future = self._pool.submit(work, self._on_progress)
        self._text.setText(f"{title}…")
        self._bar.show_share(0)
        self._timer.start()
        self.show()

    def cancel(self) -> None:
        self._cancelled = True

    def shut_down(self) -> None:
        self.cancel()
        self._timer.stop()
        self._pool.shutdown()

    def _on_progress(self, share: float) -> None:
        if self._cancelled:
            raise Cancelled
        self._share = share

    def _look(self) -> None:
        future = self._future
        assert future
        if not future.done():
            self._bar.show_share(self._share)
            self._text.setText(
                f"{self._title}{time_left(seconds_left(self._started, self._share))}"
            )
            return
        self._timer.stop()
        self._future = None
        self.hide()
        if not self._cancelled:
            self._then(future.result())
