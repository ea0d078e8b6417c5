"""The trainings that are running or waiting, with the loss curve."""

from collections import defaultdict
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count, duration, time_left
from labcoder.domain.tables import Cell, Table
from labcoder.figures.loss import loss_chart
from labcoder.jobs.messages import Progress
from labcoder.ui.desk import Desk, Step
from labcoder.ui.messages import confirm
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import breathe, wait_for
from labcoder.ui.widgets import Bar, Notice, button, card, column, label, panel, row
from labcoder.workflows.queue import Entry, Queue

_MOST_ROWS = 4


class QueuePanel(QWidget):
    started_or_stopped = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.queue = desk, Queue(desk.study)
        self._progress = Progress("Getting ready", 0)
        self._watched: Entry | None = None
        self._losses: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
        self._plotted = False
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._poll)
        self.status, self.detail = label(role="heading"), label(role="muted")
        self.bar, self.problem = Bar("Progress"), Notice()
        self.pause = button("Pause", self.stop, "pause")
        self.resume = button("Resume", self._resume, "play", "primary")
        self.see = button("See how good it is", lambda: desk.go(Step.MODELS), role="primary")
        self.table = TableView("The queue")
        self.remove = button("Remove", self._remove, "trash-can-outline")
        self._list = panel(row(self.table, column(self.remove, None), grow=self.table))
        self.loss = ChartView(desk, "Training loss", compact=True)
        texts = column(self.status, self.detail)
        top = row(texts, self.pause, self.resume, self.see, grow=texts)
        self.setLayout(
            column(card(column(top, self.bar, self._list, self.problem)), self.loss, grow=self.loss)
        )
        self._show()

    @property
    def busy(self) -> bool:
        return not self.queue.done

    @property
    def state(self) -> str:
        """For the rail; empty if nothing is unfinished."""
        if self.busy:
            return f"training, {self._progress.share:.0%}"
        if any(entry.problem for entry in self.queue.entries):
            return "stopped by a problem"
        return f"{len(self.queue.entries)} unfinished" if self.queue.entries else ""

    def add(self, folders: list[Path]) -> None:
        if not self.busy:
            self.queue.finished.clear()
        for folder in folders:
            self.queue.take_up(folder)
        self._begin()

    def stop(self) -> None:
        self._timer.stop()
        wait_for(self, "Pausing", self.queue.stop)
        self._end()

    def forget_erased(self) -> None:
        self.queue.forget_erased()
        self._show()

    def plot(self) -> None:
        self._plotted = True
        chart = loss_chart(self._losses) if self._losses else None
        self.loss.show_chart(chart, "The loss curve appears here while a model learns.")

    def _resume(self) -> None:
        self.queue.resume()
        self._begin()

    def _remove(self) -> None:
        entry = self.queue.entries[max(self.table.currentIndex().row(), 0)]
        question = f"Give up {entry.title}? What it has learned so far is lost."
        # It may finish while the question is open.
        wanted = not entry.has_progress or confirm(self, question, "Give it up", "Keep it")
        if wanted and entry in self.queue.entries:
            self.queue.remove(entry)
            self._poll()

    def _begin(self) -> None:
        self._timer.start()
        self._show()
        self.started_or_stopped.emit()

    def _end(self) -> None:
        self._timer.stop()
        self._show()
        self.started_or_stopped.emit()

    def _poll(self) -> None:
        if self._desk.study.lent_to:
            return
        news = self.queue.poll()
        if not self.queue.current:
            breathe()  # Storing a run has refreshed the page.
        if self.queue.current and self.queue.current is not self._watched:
            self._watched, self._progress = self.queue.current, Progress("Getting ready", 0)
            self._losses.clear()
            self._plotted = False
        for progress in news:
            self._progress = progress
            if step := progress.step:
                self._losses[step.code, step.trial].append((step.share, step.loss))
                self._plotted = False
        if self.isVisible() and not self._plotted:
            self.plot()
        if self.busy:
            self._show()
        else:
            self._end()
            self._desk.say(f"Train: {self.status.text()}")

    def _show(self) -> None:
        queue, busy = self.queue, self.busy
        status, detail = self._words()
        self.status.setText(status)
        self.detail.setText(detail)
        self.bar.show_share(self._progress.share)
        for widget, shown in (
            (self.bar, busy),
            (self.pause, busy),
            (self.resume, not busy and queue.entries),
            (self.see, not busy and queue.finished and not queue.entries),
            (self._list, queue.entries),
        ):
            widget.setVisible(bool(shown))
        rows: list[list[Cell]] = [
            [entry.title, duration(entry.order.forecast.seconds), self._state_of(entry)]
            for entry in queue.entries
        ]
        if rows != self.table.source.table.rows:
            self.table.show_table(Table(["Training", "Expected", "State"], rows))
            self.table.setFixedHeight(36 + 28 * min(len(rows), _MOST_ROWS))
        self.problem.say(
            *(f"{entry.title} – {entry.problem}" for entry in queue.entries if entry.problem),
            *(f"{run.name} – {note}" for run in queue.finished for note in run.resources.notices),
        )
        self._desk.states_changed.emit()

    def _words(self) -> tuple[str, str]:
        queue, progress = self.queue, self._progress
        if self.busy:
            after = sum(e.order.forecast.seconds for e in queue.entries if queue.is_due(e))
            rest = f", then about {duration(after)} for the rest" if after and queue.current else ""
            return (
                f"{progress.stage}…",
                f"{progress.share:.0%} done{time_left(progress.seconds_left)}{rest}",
            )
        if queue.entries:
            failed = any(entry.problem for entry in queue.entries)
            status = (
                "Stopped by a problem."
                if failed
                else f"{count(len(queue.entries), 'training')} unfinished."
            )
            return status, "Resume goes on from the last checkpoint."
        if len(queue.finished) > 1:
            return f"{len(queue.finished)} models are ready.", "Each has been applied to the study."
        if queue.finished:
            (run,) = queue.finished
            done = "scored the answers" if run.settings.scorer else "coded every sentence"
            took = duration(run.resources.total_seconds or 0)
            return f"{run.title} is ready.", f"It took {took}, and has {done}."
        return "Nothing is training.", "Training runs in the background, so you can go on coding."

    def _state_of(self, entry: Entry) -> str:
        if entry is self.queue.current:
            return "running"
        return "failed" if entry.problem else "waiting" if self.queue.is_due(entry) else "paused"
