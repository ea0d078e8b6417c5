"""Choosing models and their settings."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from labcoder.domain.errors import UserError
from labcoder.domain.runs import (
    MAX_SEED,
    MAX_TRIALS,
    Device,
    Family,
    ModelKind,
    Recipe,
    TrainSettings,
)
from labcoder.ui.pages.train.base_choice import BaseChoice
from labcoder.ui.pages.train.scorer_form import ScorerForm
from labcoder.ui.widgets import Choice, Form, button, column, label, named, number, panel, row
from labcoder.workflows.forecast import recipe_settings

_ABOUT = {
    ModelKind.BAG_OF_WORDS: "Seconds, and nothing to download.",
    ModelKind.BERT: "Usually better, but far slower.",
    ModelKind.LLAMA: "A larger language model, trained with LoRA.",
    ModelKind.PROMPTED: "The same, told what your codebook says.",
    ModelKind.FEW_SHOT: "No training: the codebook and four examples.",
}
_DEVICES = {
    Device.AUTO: "The fastest one",
    Device.CPU: "Processor",
    Device.CUDA: "NVIDIA graphics card",
    Device.MPS: "Apple silicon",
}
_RECIPES = {Recipe.RECOMMENDED: "Recommended", Recipe.PUBLISHED: "As published"}
_FOLDS = 5


class ModelForm(QWidget):
    def __init__(
        self,
        bases: dict[Family, BaseChoice],
        changed: Callable[[], None],
        prompts: Callable[[], None],
        scoring: ScorerForm,
    ) -> None:
        super().__init__()
        self.bases, self.scoring = bases, scoring
        self._testing_chosen, self._changed = False, changed
        self.boxes = {kind: QCheckBox(kind.label) for kind in ModelKind}
        self.boxes[ModelKind.BAG_OF_WORDS].setChecked(True)
        self.notes = {kind: label(text, "muted") for kind, text in _ABOUT.items()}
        self.prompts = button("Edit the prompts…", prompts, role="link")
        models = column()
        models.setSpacing(2)
        for kind, box in self.boxes.items():
            self.notes[kind].setContentsMargins(22, 0, 0, 4)
            shared = [self.prompts] if kind is ModelKind.PROMPTED else []
            models.addLayout(row(box, None, *shared))
            models.addWidget(self.notes[kind])
            box.toggled.connect(changed)
        self.recipe = Choice("Recipe", changed).offer((text, key) for key, text in _RECIPES.items())
        self.trials = number("Trials", 1, MAX_TRIALS, MAX_TRIALS)
        self.testing = Choice("Test on", self._note_choice)
        self.testing.offer([("The hold-out", None), (f"{_FOLDS} folds (cross-validation)", _FOLDS)])
        self.seed = number("Seed", 0, MAX_SEED, 0)
        self.epochs, self.batch, self.rate = (
            named(QLineEdit(placeholderText="as in the recipe"), name)
            for name in ("Epochs", "Batch size", "Learning rate")
        )
        self.device = Choice("Device", changed).offer((text, key) for key, text in _DEVICES.items())
        self._form = Form()
        for field in (self.testing, self.seed, self.epochs, self.batch, self.rate, self.device):
            self._form.addRow(field.accessibleName(), field)
        for line in (self.epochs, self.batch, self.rate):
            line.textChanged.connect(changed)
        self.trials.valueChanged.connect(changed)
        self._advanced = panel(self._form)
        self.advanced = button("Advanced", changed, role="link")
        self.advanced.setCheckable(True)
        names = [label(text, wrap=False) for text in ("Recipe", "Trials")]
        self._trials_name = names[1]
        self.setLayout(
            column(
                models,
                row(names[0], self.recipe, names[1], self.trials, self.advanced, grow=self.recipe),
                scoring,
                self._advanced,
                *bases.values(),
            )
        )

    @property
    def chosen(self) -> list[ModelKind]:
        return [kind for kind, box in self.boxes.items() if box.isChecked() and not box.isHidden()]

    def settings(self, kind: ModelKind, scorer: bool = False) -> TrainSettings:
        base = self.bases[kind.family].value if kind.family else ""
        changes: dict[str, Any] = {"seed": self.seed.value(), "folds": self.testing.value}
        if kind is not ModelKind.FEW_SHOT and not scorer:
            changes["trials"] = self.trials.value()
        typed = {"epochs": self.epochs, "batch_size": self.batch, "learning_rate": self.rate}
        for key, line in typed.items() if kind.family else ():
            if text := line.text().strip().replace(",", "."):
                try:
                    changes[key] = float(text) if line is self.rate else int(text)
                except ValueError:
                    raise UserError(f"{line.accessibleName()} must be a number.") from None
        changes |= {"device": self.device.value} if kind.family else {}
        settings = replace(recipe_settings(kind, self.recipe.value, base, scorer), **changes)
        return self.scoring.applied_to(settings) if scorer else settings

    @property
    def chosen_folds(self) -> bool | None:
        """Whether the user asked for cross-validation; None if she has not said."""
        return bool(self.testing.value) if self._testing_chosen else None

    def suggest_folds(self, wanted: bool) -> None:
        """Until the user chooses."""
        if not self._testing_chosen:
            self.testing.choose(_FOLDS if wanted else None)

    def _note_choice(self) -> None:
        self._testing_chosen = True
        self._changed()

    def show_note(self, kind: ModelKind, text: str) -> None:
        self.notes[kind].setText(text or _ABOUT[kind])

    def refresh(self, scored: Collection[bool]) -> None:
        """`scored` says of each chosen code whether it gets scorers."""
        only_scorers = bool(scored) and all(scored)
        for kind in (kind for kind in ModelKind if kind.has_prompt):
            self.boxes[kind].setHidden(only_scorers)
            self.notes[kind].setHidden(only_scorers)
        families = {kind.family for kind in self.chosen if kind.family}
        self.scoring.setVisible(any(scored))
        self.scoring.briefed.setVisible(bool(families) and self.recipe.value is Recipe.PUBLISHED)
        self.trials.setHidden(only_scorers)
        self._trials_name.setHidden(only_scorers)
        for family, base in self.bases.items():
            base.setVisible(family in families)
        self.prompts.setVisible(any(kind.has_prompt for kind in self.chosen))
        self.trials.setEnabled(self.testing.value is None)
        self._advanced.setVisible(self.advanced.isChecked())
        for field in (self.epochs, self.batch, self.rate, self.device):
            self._form.setRowVisible(field, bool(families))
