"""Choosing the text that a base model is adapted to."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from labcoder.domain.runs import Device
from labcoder.models.computer import Computer
from labcoder.study.codebook import items
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import label, named, number
from labcoder.workflows.adapting import AdaptPlan, adapt_settings, plan_adaptation


class AdaptDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        base: tuple[str, str],
        computer: Computer,
        device: Device,
        start: Callable[[AdaptPlan], object],
    ) -> None:
        """`base` is the model to start from, and its title."""
        intro = (
            "BERT goes on learning the language, now from your students: it guesses hidden words, "
            "and needs no labels. The result stays in the study, for any later BERT to start from."
        )
        super().__init__(parent, "Adapt a model to my students’ writing", intro, "Adapt")
        self._study, self._computer, self._start = study, computer, start
        self._settings = replace(adapt_settings(base[0]), device=device)
        self._items = list(items(study).values())
        self.uncoded = QCheckBox("All text that nobody has coded or scored")
        self.uncoded.setChecked(True)
        self.items = named(QListWidget(), "Items")
        self.items.setMaximumHeight(170)
        for item in self._items:
            QListWidgetItem(item.name, self.items).setCheckState(Qt.CheckState.Unchecked)
        self.epochs, self.summary = number("Epochs", 1, 40, 3), label(role="muted")
        self.form.addRow("Starts from", label(base[1]))
        self.form.addRow("Learns from", self.uncoded)
        self.form.addRow("And all answers to", self.items)
        self.form.setRowVisible(self.items, bool(self._items))
        self.form.addRow("Epochs", self.epochs)
        self.summary.setMinimumHeight(54)
        self.body.addWidget(self.summary)
        for signal in (self.uncoded.toggled, self.items.itemChanged, self.epochs.valueChanged):
            signal.connect(self._foresee)
        self._foresee()

    def commit(self) -> None:
        self._start(self._plan())

    def _plan(self) -> AdaptPlan:
        ticked = [
            item
            for index, item in enumerate(self._items)
            if self.items.item(index).checkState() is Qt.CheckState.Checked
        ]
        settings = replace(self._settings, epochs=self.epochs.value())
        uncoded = self.uncoded.isChecked()
        return plan_adaptation(self._study, settings, ticked, uncoded, self._computer)

    def _foresee(self) -> None:
        self.summary.clear()
        self.try_to(lambda: self.summary.setText(self._plan().summary))
