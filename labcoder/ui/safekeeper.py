"""Backing the open study up from time to time, and saying what endangers it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from labcoder.domain.errors import Damaged
from labcoder.jobs.crash_log import explain
from labcoder.study.backups import back_up_if_due
from labcoder.study.store import Study
from labcoder.ui.widgets import button, label, row
from labcoder.workflows.synced import sync_notice

MINUTES = 5


class Safekeeper(QFrame):
    """A strip above the pages, hidden while all is well."""

    def __init__(self, study: Study, move: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "strip")
        self._study, self._pool = study, ThreadPoolExecutor(1)
        self._backup: Future[None] | None = None
        self._failed = False
        self.text = label(sync_notice(study.folder))
        self.move_it = button("Move the study…", move, "folder-move-outline")
        layout = row(
            self.text, self.move_it, button("Not now", self.hide, role="link"), grow=self.text
        )
        layout.setContentsMargins(20, 6, 14, 6)
        self.setLayout(layout)
        if not self.text.text():
            self.hide()
        self.timer, self._look = QTimer(self, interval=MINUTES * 60_000), QTimer(self, interval=100)
        self.timer.timeout.connect(self._begin)
        self._look.timeout.connect(self._report)
        self.timer.start()

    def shut_down(self) -> None:
        self._pool.shutdown()

    def _begin(self) -> None:
        if not (self._backup or self._study.lent_to):
            self._backup = self._pool.submit(back_up_if_due, self._study)
            self._look.start()

    def _report(self) -> None:
        if not (self._backup and self._backup.done()):
            return
        error, self._backup = self._backup.exception(), None
        self._look.stop()
        if isinstance(error, Damaged):
            self.text.setText("The study is damaged. Choose File > Restore a backup.")
        elif error:
            self.text.setText(f"No backup could be made. {explain(error)}")
        if error or self._failed:
            self.setVisible(bool(error))
            self.move_it.setVisible(not isinstance(error, Damaged))
        self._failed = bool(error)
