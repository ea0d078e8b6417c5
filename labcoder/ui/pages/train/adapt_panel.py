"""An adaptation under way, and how the last one ended."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import time_left
from labcoder.ui.desk import Desk
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import Bar, button, card, column, label, row
from labcoder.workflows.adapting import Adapting, AdaptPlan


class AdaptPanel(QWidget):
    def __init__(self, desk: Desk, use: Callable[[str], object]) -> None:
        super().__init__()
        self._desk, self._use = desk, use
        self.watcher = Watcher(self)
        self.watcher.paused = lambda: desk.study.lent_to
        self.watcher.changed.connect(self._show)
        self.status, self.detail = label(role="heading"), label(role="muted")
        self.bar, self.cancel = Bar("Adapting"), button("Cancel", self.watcher.stop)
        texts = column(self.status, self.detail)
        self.setLayout(column(card(column(row(texts, self.cancel, grow=texts), self.bar))))
        self.hide()

    @property
    def state(self) -> str:
        return f"adapting, {self.watcher.progress.share:.0%}" if self.watcher.work else ""

    def start(self, planned: AdaptPlan) -> None:
        def begin() -> Adapting:
            self._work = Adapting(self._desk.study, planned)
            return self._work

        self.watcher.start("Adapting a model", begin, self._finished)

    def _show(self) -> None:
        news, busy, problem = self.watcher.progress, bool(self.watcher.work), self.watcher.problem
        loss = f", loss {news.step.loss:.2f}" if news.step else ""
        self.status.setText(f"{news.stage}…" if busy else "The adaptation stopped.")
        self.detail.setText(problem or f"{news.share:.0%} done{time_left(news.seconds_left)}{loss}")
        self.bar.show_share(news.share)
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        self.setVisible(busy or bool(problem))
        self._desk.states_changed.emit()

    def _finished(self) -> None:
        made = self._work.adaptation
        assert made
        self.status.setText(f"BERT now starts from {made.name}.")
        self.detail.setText(made.summary)
        self.show()
        self._use(made.name)
