"""The Train page: choose codes and models, see what they will take, and queue them."""

from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, duration, time_left
from labcoder.domain.runs import Family, ModelKind, Precision
from labcoder.models import catalogue
from labcoder.models.computer import Computer, known_computer
from labcoder.study.runs import runs
from labcoder.study.settings import settings
from labcoder.study.store import Study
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
    panel,
    row,
    scrolled,
)
from labcoder.workflows.bases import base_place
from labcoder.workflows.forecast import default_base
from labcoder.workflows.orders import only_plan, plan_all
from labcoder.workflows.outlook import Outlook, Wish, outlook, place_orders
from labcoder.workflows.planning import Division, Examples, divide
from labcoder.workflows.questions import suits_folds
from labcoder.workflows.tasks import start_measuring


class TrainPage(Page):
    step = Step.TRAIN

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Train a model", explanations.TRAINING)
        self.downloading, self.measuring = Watcher(self), Watcher(self)
        self._division: Division
        self._by_folds: bool | None = None
        """How the division was made. None while there is none for the study as it is."""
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
        self._go = panel(column(self.summary, self.reason, self.instead, self.train, self.away))
        self._form = left = card(column(choices, self._go, grow=choices))
        left.setFixedWidth(420)
        self.progress = QueuePanel(desk)
        self.progress.started_or_stopped.connect(self._name_the_button)
        for watcher in (self.downloading, self.measuring):
            watcher.changed.connect(self._show_side_work)
            watcher.ended.connect(self._side_work_ended)
        self.adapting = AdaptPanel(desk, self._use)
        right = column(self.adapting, self.progress, grow=self.progress)
        self.set_body(row(left, right, grow=right))
        self.show_body()

    def state(self) -> str:
        if self.downloading.work:
            return f"downloading, {self.downloading.progress.share:.0%}"
        done = count(len(runs(self.study)), "run") if runs(self.study) else "not trained yet"
        return self.adapting.state or self.progress.state or done

    def refresh(self) -> None:
        self._by_folds = None
        self.progress.forget_erased()
        chosen = self.model.chosen_folds

        def work(study: Study) -> tuple[bool, Division]:
            folds = suits_folds(study) if chosen is None else chosen
            return folds, divide(study, folds)

        self.think(work, lambda found: self._show_codes(*found))

    def answer_part(self) -> QWidget:
        return self._form if self._by_folds is None else self._go

    def _show_codes(self, folds: bool, division: Division) -> None:
        self._by_folds, self._division, examples = folds, division, division.examples
        self.model.suggest_folds(folds)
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

    def _computer(self) -> Computer | None:
        return known_computer(self.model.device.value, Precision.AUTO)

    def _chosen(self) -> list[Examples]:
        return [self._division.examples[i] for i, box in self.boxes.items() if box.isChecked()]

    def _wish(self, kind: ModelKind) -> Wish:
        return Wish({own: self.model.settings(kind, own) for own in (False, True)}, self._chosen())

    def _update(self) -> None:
        if bool(self.model.testing.value) != self._by_folds:
            self.refresh()
            return
        self._unticked = {i for i, b in self.boxes.items() if b.isEnabled() and not b.isChecked()}
        self.model.refresh([own.scored for own in self._chosen()])
        kinds, computer, division = self.model.chosen, self._computer(), self._division
        self.away.setVisible(any(kind.family for kind in kinds) and bool(self._chosen()))
        self._name_the_button()
        reason, wishes = self._lacking(), {}
        try:
            wishes = {
                k: self._wish(k) for k in kinds if self._chosen() and (computer or not k.family)
            }
        except UserError as error:
            reason = str(error)
        self.think(
            lambda study: outlook(study, wishes, computer, division),
            lambda found: self._show_outlook(found, found.refusal or reason),
        )

    def _show_outlook(self, found: Outlook, reason: str) -> None:
        division, self._instead = self._division, found.instead
        for kind in ModelKind:
            self.model.show_note(kind, found.costs.get(kind, ""))
        pool = sum(map(len, division.pool)) + len(division.validation)
        tested = f"{len(division.hold_out):,} in the hold-out"
        if folds := self.model.testing.value:
            tested = f"tested in {folds} folds"
        summary = f"{count(pool, 'document')} to learn from, {tested}."
        if len(found.seconds) > 1:
            summary += f"\nAbout {duration(sum(found.seconds))} in all."
        self.summary.setText(summary)
        self.warnings.say(*found.notices, *(own.warning for own in self._chosen()))
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))
        disable(self.train, reason)
        offered = catalogue.listed(self._instead)
        self.instead.setText(literal(f"Use {offered.title}") if offered else "")
        self.instead.setVisible(bool(offered))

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
        wishes = list(map(self._wish, self.model.chosen))
        computer, division = self._computer(), self._division
        self.desk.background.write(
            "Setting the training up",
            lambda study, _: place_orders(study, wishes, computer, division),
            self.progress.add,
        )

    def _send_away(self) -> None:
        kind, *others = (kind for kind in self.model.chosen if kind.family)
        if others:
            raise UserError("A job folder holds one model. Tick only one besides the bag of words.")
        wish = self._wish(kind)
        settings, codes = wish.settings, wish.codes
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
        PromptDialog(self, self.study, self._division, few_shot).open()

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
