"""Choosing a model and its settings, and getting its base onto this computer."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLineEdit, QRadioButton, QWidget

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import size
from labcoder.domain.runs import MAX_SEED, MAX_TRIALS, Device, ModelKind, TrainSettings
from labcoder.models import catalogue
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.widgets import Choice, button, column, label, named, number, panel, row

_DEVICES = {
    Device.AUTO: "The fastest one",
    Device.CPU: "Processor",
    Device.CUDA: "NVIDIA graphics card",
    Device.MPS: "Apple silicon",
}


class ModelForm(QWidget):
    def __init__(
        self, language: Language, changed: Callable[[], None], download: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._changed = changed
        self._bases = [(model.title, model.name) for model in catalogue.catalogue()]
        self.bag = QRadioButton("Bag of words: seconds, nothing to download")
        self.bag.setChecked(True)
        self.bert = QRadioButton("BERT: usually better, but far slower")
        self.base = Choice("Start from", changed).offer(self._bases)
        self.base.choose(catalogue.default_base(language))
        self.download = button("Download", lambda: download(self.base.value), "download")
        self.folder = button("Use a folder…", self._use_folder, "folder-outline")
        self._about = label(role="muted")
        self._base_part = panel(
            column(self.base, self._about, row(self.download, self.folder, None))
        )
        self._base_part.setContentsMargins(22, 0, 0, 4)
        self.trials = number("Trials", 1, MAX_TRIALS, MAX_TRIALS)
        self.seed = number("Seed", 0, MAX_SEED, 0)
        self.epochs = number("Epochs", 1, 100, TrainSettings.epochs)
        self.batch = number("Batch size", 1, 512, TrainSettings.batch_size)
        self.rate = named(QLineEdit(f"{TrainSettings.learning_rate:.5f}"), "Learning rate")
        self.device = Choice("Device").offer((text, key) for key, text in _DEVICES.items())
        self._form = QFormLayout()
        for field in (self.seed, self.epochs, self.batch, self.rate, self.device):
            self._form.addRow(field.accessibleName(), field)
        self._advanced = panel(self._form)
        self.advanced = button("Advanced", changed, role="link")
        self.advanced.setCheckable(True)
        trials = row(label("Trials", wrap=False), self.trials, None, self.advanced)
        self.setLayout(column(self.bag, self.bert, self._base_part, trials, self._advanced))
        self.bag.toggled.connect(changed)
        self.trials.valueChanged.connect(changed)

    def settings(self) -> TrainSettings:
        settings = TrainSettings(
            ModelKind.BAG_OF_WORDS, trials=self.trials.value(), seed=self.seed.value()
        )
        if self.bag.isChecked():
            return settings
        try:
            rate = float(self.rate.text().replace(",", "."))
        except ValueError:
            raise UserError("The learning rate must be a number, such as 0.00005.") from None
        return replace(
            settings,
            model=ModelKind.BERT,
            base=self.base.value,
            device=self.device.value,
            epochs=self.epochs.value(),
            batch_size=self.batch.value(),
            learning_rate=rate,
        )

    def refresh(self) -> str:
        """Returns why the model cannot be trained yet, if it cannot."""
        neural = self.bert.isChecked()
        self._base_part.setVisible(neural)
        self._advanced.setVisible(self.advanced.isChecked())
        for field in (self.epochs, self.batch, self.rate, self.device):
            self._form.setRowVisible(field, neural)
        listed = next((m for m in catalogue.catalogue() if m.name == self.base.value), None)
        missing = listed if neural and listed and not catalogue.downloaded(listed.name) else None
        self.download.setVisible(bool(missing))
        self._about.setText(
            f"{size(missing.bytes)} from huggingface.co, once ({missing.licence} licence). "
            "Nothing from your study is sent."
            if missing
            else "It is on this computer."
        )
        return "Download the model first, or use a folder that holds it." if missing else ""

    def _use_folder(self) -> None:
        if folder := choose_folder(self, "The folder of a BERT-like model"):
            found = catalogue.locate(str(folder))
            self.base.offer([*self._bases, (f"Folder: {found.name}", str(found))])
            self.base.choose(str(found))
            self._changed()
