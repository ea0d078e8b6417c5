"""Following a worker process from the window."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from labcoder.domain.errors import UserError
from labcoder.jobs.crash_log import explain
from labcoder.jobs.messages import Progress
from labcoder.workflows.tasks import Work


class Watcher(QObject):
    """One piece of work at a time."""

    changed = Signal()
    """It has begun, moved on or ended."""
    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.work: Work | None = None
        self.progress, self.problem = Progress("", 0), ""
        self.paused: Callable[[], object] = bool
        """While it holds, the work goes on but its result is not stored."""
        self._then: Callable[[], object] | None = None
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._poll)

    def start(
        self, stage: str, begin: Callable[[], Work], then: Callable[[], object] | None = None
    ) -> None:
        if self.work:
            raise UserError(f"{self.progress.stage} is still under way. Wait for it to finish.")
        self.work, self._then = begin(), then
        self.progress, self.problem = Progress(stage, 0), ""
        self._timer.start()
        self.changed.emit()

    def stop(self) -> None:
        if self.work:
            self.work.stop()
            self.work = None
            self._timer.stop()
            self.changed.emit()
            self.ended.emit()

    def _poll(self) -> None:
        assert self.work
        if self.paused():
            return
        try:
            news = self.work.poll()
        except Exception as error:
            self.problem = explain(error)
            self.stop()
            return
        if self.work.done:
            self.stop()
            if self._then:
                self._then()
        elif news:
            self.progress = news[-1]
            self.changed.emit()
