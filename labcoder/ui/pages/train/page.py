"""The Train page: choose codes and models, see what they will take, and queue them."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, duration, time_left
from labcoder.domain.runs import Family, ModelKind, Precision
from labcoder.models import catalogue
from labcoder.models.computer import Computer, known_computer
from labcoder.study.runs import runs
from labcoder.study.settings import settings
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.adapt import AdaptDialog
from labcoder.ui.dialogs.away import send_away
from labcoder.ui.dialogs.catalogue import CatalogueDialog, begin_download
from labcoder.ui.dialogs.prompts import PromptDialog
from labcoder.ui.messages import attempt
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.train.adapt_panel import AdaptPanel
from labcoder.ui.pages.train.base_choice import BaseChoice
from labcoder.ui.pages.train.model_form import ModelForm
from labcoder.ui.pages.train.queue_panel import QueuePanel
from labcoder.ui.pages.train.scorer_form import ScorerForm
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import (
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
from labcoder.workflows.bases import base_place
from labcoder.workflows.forecast import TooLarge, check_disk, default_base, together
from labcoder.workflows.orders import Plan, only_plan, plan_all
from labcoder.workflows.planning import Division, Examples, divide
from labcoder.workflows.questions import suits_folds
from labcoder.workflows.tasks import start_measuring


class TrainPage(Page):
    step = Step.TRAIN

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Train a model", explanations.TRAINING)
        self.downloading, self.measuring = Watcher(self), Watcher(self)
        self._divisions: dict[bool, Division] = {}
        self._unticked: set[int] = set()
        self._instead = ""
        self.boxes: dict[int, QCheckBox] = {}
        self._codes = column()
        self._codes.setSpacing(2)
        self.catalogue = button("Model catalogue…", self._open_catalogue, "bookshelf")
        self.adapt = button("Adapt a model…", self._adapt, "school-outline")
        self.header.addWidget(self.adapt)
        self.header.addWidget(self.catalogue)
        bases = {
            family: BaseChoice(self.study, family, self._update, self._download)
            for family in Family
        }
        self.model = ModelForm(
            bases, self._update, self._edit_prompts, ScorerForm(desk, self._update)
        )
        self.summary, self.warnings, self.reason = (
            label(role="muted"),
            Notice(),
            label(role="muted"),
        )
        self.instead = button("", self._take_the_offer)
        self.train = button("Train", self._train, "play", "primary")
        self.away = button("Train on another computer…", self._send_away, role="link")
        headings = label("Codes", "heading"), label("Models", "heading")
        choices = scrolled(
            column(headings[0], self._codes, headings[1], self.model, self.warnings, None)
        )
        choices.setViewportMargins(0, 0, 6, 0)
        left = card(
            column(
                choices,
                self.summary,
                self.reason,
                self.instead,
                self.train,
                self.away,
                grow=choices,
            )
        )
        left.setFixedWidth(420)
        self.progress = QueuePanel(desk)
        self.progress.started_or_stopped.connect(self._name_the_button)
        for watcher in (self.downloading, self.measuring):
            watcher.changed.connect(self._show_side_work)
            watcher.ended.connect(self._side_work_ended)
        self.adapting = AdaptPanel(desk, self._use)
        right = column(self.adapting, self.progress, grow=self.progress)
        self.set_body(row(left, right, grow=right))

    def state(self) -> str:
        if self.downloading.work:
            return f"downloading, {self.downloading.progress.share:.0%}"
        done = count(len(runs(self.study)), "run") if runs(self.study) else "not trained yet"
        return self.adapting.state or self.progress.state or done

    def refresh(self) -> None:
        self._divisions = {}
        self.progress.forget_erased()
        self.model.suggest_folds(suits_folds(self.study))
        examples = self._division().examples
        if not examples and not self.progress.queue.entries:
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
        for id_, own in examples.items():
            box = self.boxes[id_] = QCheckBox(literal(own.code.name))
            box.setChecked(not own.problem and id_ not in self._unticked)
            box.setMinimumWidth(60)
            box.toggled.connect(self._update)
            disable(box, own.problem)
            about = label(own.problem or f"{own.summary} to learn from", "muted")
            about.setContentsMargins(22, 0, 0, 4)
            self._codes.addWidget(box)
            self._codes.addWidget(about)
        self.progress.plot()
        self._update()

    def enter(self) -> None:
        self.progress.plot()

    def _division(self) -> Division:
        folds = bool(self.model.testing.value)
        if folds not in self._divisions:
            self._divisions[folds] = divide(self.study, folds)
        return self._divisions[folds]

    def _computer(self) -> Computer | None:
        return known_computer(self.model.device.value, Precision.AUTO)

    def _chosen(self) -> list[Examples]:
        return [self._division().examples[i] for i, box in self.boxes.items() if box.isChecked()]

    def _plans(self, kind: ModelKind) -> list[Plan]:
        own, chosen = partial(self.model.settings, kind), self._chosen()
        able = [each for each in chosen if not each.problem_for(own(each.scored))] or chosen
        codes = [each.code for each in able]
        return plan_all(self.study, own, codes, self._computer(), self._division())

    def _update(self) -> None:
        if bool(self.model.testing.value) not in self._divisions:
            self.refresh()
            return
        self._unticked = {i for i, b in self.boxes.items() if b.isEnabled() and not b.isChecked()}
        self.model.refresh([own.scored for own in self._chosen()])
        division, kinds, self._instead = self._division(), self.model.chosen, ""
        reason, plans = self._lacking(), []
        for kind in ModelKind:
            note = ""
            if kind in kinds and self._chosen() and (self._computer() or not kind.family):
                try:
                    plans += (own_plans := self._plans(kind))
                    note = together([each.order.forecast for each in own_plans]).summary
                    check_disk(self.study, sum(each.order.forecast.disk for each in plans))
                except UserError as error:
                    reason = str(error)
                    self._instead = (isinstance(error, TooLarge) and error.instead) or ""
            self.model.show_note(kind, note)
        pool = sum(map(len, division.pool)) + len(division.validation)
        tested = f"{len(division.hold_out):,} in the hold-out"
        if folds := self.model.testing.value:
            tested = f"tested in {folds} folds"
        summary = f"{count(pool, 'document')} to learn from, {tested}."
        if len(plans) > 1:
            summary += f"\nAbout {duration(sum(p.order.forecast.seconds for p in plans))} in all."
        self.summary.setText(summary)
        skipped = (own.problem_for(p.order.settings) for p in plans for own in self._chosen())
        notices = (notice for each in plans for notice in each.notices)
        self.warnings.say(*notices, *skipped, *(own.warning for own in self._chosen()))
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))
        disable(self.train, reason)
        self.away.setVisible(any(kind.family for kind in kinds) and bool(self._chosen()))
        offered = catalogue.listed(self._instead)
        self.instead.setText(literal(f"Use {offered.title}") if offered else "")
        self.instead.setVisible(bool(offered))
        self._name_the_button()

    def _lacking(self) -> str:
        """What must happen before the chosen models can be trained."""
        kinds, computer = self.model.chosen, self._computer()
        neural = {kind.family: kind for kind in reversed(kinds) if kind.family}
        for family, kind in neural.items():
            language, recipe = settings(self.study).language, self.model.recipe.value
            self.model.bases[family].suggest(default_base(kind, recipe, language, computer))
        if not self._chosen():
            trainable = any(box.isEnabled() for box in self.boxes.values())
            return "Tick a code to train." if trainable else "No code can be trained yet."
        if not kinds:
            return "Tick a model to train."
        if neural and not computer:
            # A failure is shown once; the next change to the form tries again.
            problem, self.measuring.problem = self.measuring.problem, ""
            if not (problem or self.measuring.work):
                device = self.model.device.value
                self.measuring.start("Measuring this computer", lambda: start_measuring(device))
            return problem or "Measuring this computer, once, to tell how long it will take…"
        if any(self.model.bases[family].is_missing for family in neural):
            problem = self.downloading.problem
            return problem or "Download the model first, or use a folder that holds it."
        return ""

    def _name_the_button(self) -> None:
        number = len(self.model.chosen)
        idle = f"Train all {number}" if number > 2 else "Train both" if number > 1 else "Train"
        self.train.setText("Add to the queue" if self.progress.busy else idle)

    def _train(self) -> None:
        for planned in [own for kind in self.model.chosen for own in self._plans(kind)]:
            self.progress.add(planned)

    def _send_away(self) -> None:
        kind, *others = (kind for kind in self.model.chosen if kind.family)
        if others:
            raise UserError("A job folder holds one model. Tick only one besides the bag of words.")
        settings = {scorer: self.model.settings(kind, scorer) for scorer in (False, True)}
        chosen = self._chosen()
        able = [own for own in chosen if not own.problem_for(settings[own.scored])] or chosen
        codes = [own.code for own in able]
        send_away(
            self,
            self.desk,
            lambda study: only_plan(plan_all(study, settings.__getitem__, codes, elsewhere=True)),
        )

    def _adapt(self) -> None:
        self.model.boxes[ModelKind.BERT].setChecked(True)
        base, computer = self.model.bases[Family.BERT], self._computer()
        if not computer:
            raise UserError("This computer is being measured, once. Try again in a moment.")
        if base.is_missing:
            raise UserError("Download the model that BERT starts from first, or choose a folder.")
        chosen, device = (base.value, base.choice.currentText()), self.model.device.value
        AdaptDialog(self, self.study, chosen, computer, device, self.adapting.start).open()

    def _take_the_offer(self) -> None:
        self.model.bases[catalogue.shape_of(self._instead).family].use(self._instead)

    def _edit_prompts(self) -> None:
        few_shot = ModelKind.PROMPTED not in self.model.chosen
        PromptDialog(self, self.study, self._division(), few_shot).open()

    def _download(self, name: str) -> None:
        begin_download(self, self.downloading, name)

    def _open_catalogue(self) -> None:
        dialog = CatalogueDialog(self, self.downloading, self.measuring, self._use)
        dialog.finished.connect(self._side_work_ended)
        dialog.open()

    def _use(self, name: str) -> None:
        family = catalogue.shape_of(base_place(self.study, name)).family
        if not any(kind.family is family for kind in self.model.chosen):
            self.model.boxes[ModelKind(family)].setChecked(True)
        self.model.bases[family].use(name)

    def _show_side_work(self) -> None:
        if self.downloading.work:
            news = self.downloading.progress
            self.reason.setText(f"{news.stage}: {news.share:.0%}{time_left(news.seconds_left)}")
            self.reason.show()
        self.desk.states_changed.emit()

    def _side_work_ended(self) -> None:
        for base in self.model.bases.values():
            base.list_models()
        attempt(self, self._update)
