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
from labcoder.study.store import Study
from labcoder.study.twins import Loan, frozen_copy
from labcoder.ui.messages import attempt
from labcoder.ui.waiting import breathe
from labcoder.ui.widgets import Bar, button, label, row
from labcoder.workflows.reading_ahead import read_ahead

T = TypeVar("T")


class Background(QWidget):
    """The study belongs to the window's thread: work reaches it through `read` or `write`."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._loan: Loan | None = None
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
        self._check_free()
        self._title, self._then = title, then
        self._started, self._share, self._cancelled = time.monotonic(), 0.0, False
        self._future = self._pool.submit(work, self._on_progress)
        self._text.setText(f"{title}…")
        self._bar.show_share(0)
        self._timer.start()
        self.show()

    def read(
        self, title: str, work: Callable[[Study, OnProgress], T], then: Callable[[T], object]
    ) -> None:
        """`work` gets a copy of the study, which is closed when it returns."""

        def on_copy(on_progress: OnProgress) -> T:
            with frozen_copy(self._study) as copy:
                return work(copy, on_progress)

        self.run(title, on_copy, then)

    def write(
        self, title: str, work: Callable[[Study, OnProgress], T], then: Callable[[T], object]
    ) -> None:
        """`work` alone may write meanwhile. Cancelling takes back the action that it has open."""
        self._check_free()
        self._loan = loan = Loan(self._study, title)

        def on_twin(on_progress: OnProgress) -> T:
            result = work(loan.twin, on_progress)
            read_ahead(loan.twin)
            return result

        self.run(title, on_twin, then)

    def cancel(self) -> None:
        self._cancelled = True

    def shut_down(self) -> None:
        self.cancel()
        self._timer.stop()
        self._pool.shutdown()
        self._study.listeners.clear()
        self._end_loan()

    def _check_free(self) -> None:
        if self.busy:
            raise UserError(f"{self._title} is still under way. Wait for it, or cancel it.")

    def _end_loan(self) -> None:
        loan, self._loan = self._loan, None
        if loan:
            loan.end()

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
        # What was stored before Cancel could stop it is reported all the same.
        stored, then = bool(self._loan and not future.exception()), self._then
        wanted = stored or not self._cancelled
        self._end_loan()
        if wanted:
            breathe()
            then(future.result())
