"""The Train page: start a training, and watch it."""

from collections import defaultdict
from contextlib import suppress

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, duration, size, time_left
from labcoder.figures.loss import loss_chart
from labcoder.jobs.crash_log import explain
from labcoder.jobs.messages import Progress
from labcoder.jobs.process import Worker
from labcoder.study.runs import runs
from labcoder.study.settings import settings
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.pages.model_form import ModelForm
from labcoder.ui.pages.page import Page
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.widgets import (
    Bar,
    Notice,
    button,
    card,
    clear,
    column,
    disable,
    label,
    literal,
    row,
    scrolled,
)
from labcoder.workflows.planning import Division, Examples, divide
from labcoder.workflows.training import Training, disk_needed, start_download


class TrainPage(Page):
    step = Step.TRAIN

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Train a model", explanations.TRAINING)
        self.work: Training | Worker | None = None
        self._division: Division | None = None
        self._unticked: set[int] = set()
        self._share, self._failed = 0.0, False
        self._losses: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
        self._plotted = True
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._poll)
        self.boxes: dict[int, QCheckBox] = {}
        self._codes = column()
        self._codes.setSpacing(3)
        self.model = ModelForm(settings(self.study).language, self._update, self._download)
        self.summary, self.warnings = label(role="muted"), Notice()
        self.train = button("Train", self._train, "play", "primary")
        self.reason = label(role="muted")
        choices = scrolled(
            column(
                label("Codes", "heading"),
                self._codes,
                label("Model", "heading"),
                self.model,
                self.summary,
                self.warnings,
                None,
            )
        )
        left = card(column(choices, self.reason, self.train, grow=choices))
        left.setFixedWidth(400)
        self.status, self.detail = label("Nothing is training.", "heading"), label(role="muted")
        self.detail.setText("Training runs in the background, so you can go on coding.")
        self.bar, self.problem = Bar("Progress"), Notice()
        self.cancel = button("Cancel", self.stop, "stop")
        self.see = button("See how good it is", lambda: desk.go(Step.MODELS), role="primary")
        self.see.hide()
        self.loss = ChartView(desk, "Training loss", compact=True)
        texts = column(self.status, self.detail)
        progress = card(
            column(row(texts, self.cancel, self.see, grow=texts), self.bar, self.problem)
        )
        right = column(progress, self.loss, grow=self.loss)
        self.set_body(row(left, right, grow=right))

    def state(self) -> str:
        if self.work:
            doing = "training" if isinstance(self.work, Training) else "downloading"
            return f"{doing}, {self._share:.0%}"
        if self._failed:
            return "stopped by a problem"
        return count(len(runs(self.study)), "run") if runs(self.study) else "not trained yet"

    def refresh(self) -> None:
        self._division = division = divide(self.study)
        if not division.examples and not self.work:
            self.show_empty(
                "A model learns from sentences that you have coded",
                "Write a codebook and code some documents first.",
                "Go to Codebook",
                Step.CODEBOOK,
            )
            return
        self.show_body()
        clear(self._codes)
        self.boxes = {}
        for id_, examples in division.examples.items():
            box = self.boxes[id_] = QCheckBox(literal(examples.code.name))
            box.setChecked(not examples.problem and id_ not in self._unticked)
            box.setMinimumWidth(60)
            box.toggled.connect(self._update)
            disable(box, examples.problem)
            about = label(
                examples.problem
                or f"{examples.yes:,} yes and {examples.no:,} no outside the hold-out",
                "muted",
            )
            about.setContentsMargins(22, 0, 0, 6)
            self._codes.addWidget(box)
            self._codes.addWidget(about)
        self._plot()
        self._update()

    def enter(self) -> None:
        self._plot()

    def stop(self) -> None:
        if self.work:
            self.work.stop()
            self._end("Cancelled.", "Nothing from it was kept.")

    def _chosen(self) -> list[Examples]:
        assert self._division
        return [self._division.examples[id_] for id_, box in self.boxes.items() if box.isChecked()]

    def _update(self) -> None:
        division = self._division
        assert division
        self._unticked = {
            i for i, box in self.boxes.items() if box.isEnabled() and not box.isChecked()
        }
        chosen, reason = self._chosen(), self.model.refresh()
        pool = sum(map(len, division.pool)) + len(division.validation)
        summary = (
            f"{count(pool, 'document')} for training and validation, "
            f"{len(division.hold_out):,} in the hold-out."
        )
        if self.work:
            reason = "Wait for the work under way, or cancel it."
        elif not chosen:
            trainable = any(box.isEnabled() for box in self.boxes.values())
            reason = "Tick a code to train." if trainable else "No code can be trained yet."
        elif not reason:
            with suppress(UserError):  # Train says what is wrong with the settings.
                needed = disk_needed(self.model.settings(), len(chosen))
                summary += (
                    f" The trained models will take {size(needed)} of disk." if needed else ""
                )
        self.summary.setText(summary)
        self.warnings.say(*division.notices, *(examples.warning for examples in chosen))
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))
        disable(self.train, reason)
        disable(self.model.download, reason if self.work else "")
        self.cancel.setVisible(bool(self.work))
        self.bar.setVisible(bool(self.work))

    def _train(self) -> None:
        training = Training(self.study, self.model.settings(), [e.code for e in self._chosen()])
        self._losses.clear()
        self._begin(training, "Getting ready")
        self._plot()

    def _download(self, name: str) -> None:
        self._begin(start_download(name), "Contacting huggingface.co")

    def _begin(self, work: Training | Worker, stage: str) -> None:
        self.work, self._failed = work, False
        self.problem.say()
        self.see.hide()
        self._show_progress(Progress(stage, 0))
        self._timer.start()
        self.setFocus()  # Before the clicked button is disabled and hands the focus to the rail.
        self._update()

    def _poll(self) -> None:
        work = self.work
        assert work
        try:
            news = work.poll()
        except Exception as error:
            work.stop()
            self._failed = True
            self.problem.say(explain(error))
            self._end("Stopped by a problem.", "")
            return
        for progress in news:
            if step := progress.step:
                self._losses[step.code, step.trial].append((step.share, step.loss))
                self._plotted = False
        if news:
            self._show_progress(news[-1])
        if self.isVisible() and not self._plotted:
            self._plot()
        if isinstance(work, Training) and work.run:
            self.see.show()
            self.problem.say(*work.run.resources.notices)
            seconds = duration(work.run.resources.seconds)
            self._end(
                f"{work.run.title} is ready.",
                f"It learned in {seconds} and has coded every sentence.",
            )
        elif work.done:
            work.stop()
            self._end("The model is downloaded.", "Click Train to start.")

    def _show_progress(self, progress: Progress) -> None:
        self._share = progress.share
        self.status.setText(f"{progress.stage}…")
        self.detail.setText(f"{progress.share:.0%} done{time_left(progress.seconds_left)}")
        self.bar.show_share(progress.share)
        self.desk.states_changed.emit()

    def _plot(self) -> None:
        self._plotted = True
        chart = loss_chart(self._losses) if self._losses else None
        self.loss.show_chart(chart, "The loss curve appears here while a model learns.")

    def _end(self, status: str, detail: str) -> None:
        self._timer.stop()
        self.work = None
        self.status.setText(status)
        self.detail.setText(detail)
        self.desk.say(f"Train: {status}")
        self.desk.states_changed.emit()
        self._update()
