"""Choosing the pretrained model that one family starts from."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import size
from labcoder.domain.runs import Family, ModelKind
from labcoder.domain.scoring import Adaptation
from labcoder.models import catalogue
from labcoder.study.scoring import adaptations
from labcoder.study.store import Study
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.messages import confirm
from labcoder.ui.widgets import Choice, button, column, label, row
from labcoder.workflows.bases import remove_adaptation


class BaseChoice(QWidget):
    """It follows `suggest` until the user chooses."""

    def __init__(
        self,
        study: Study,
        family: Family,
        changed: Callable[[], None],
        download: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._study, self._family, self._changed = study, family, changed
        self._folders: dict[str, None] = {}
        self._by_user = False
        self._listed: list[str] = []
        name = f"{ModelKind(family).label} starts from"
        self.choice = Choice(name, lambda: self.use(self.value))
        self.download = button("Download", lambda: download(self.value), "download")
        self.folder = button("Use a folder…", self._use_folder, role="link")
        self._about = label(role="muted")
        self.delete = button("Delete", self._delete, "trash-can-outline")
        self._missing = row(self._about, self.download, self.delete, grow=self._about)
        layout = column(row(label(name, wrap=False), None, self.folder), self.choice, self._missing)
        layout.setSpacing(4)
        self.setLayout(layout)

    @property
    def value(self) -> str:
        return str(self.choice.value)

    @property
    def is_missing(self) -> bool:
        here = self.value in self._folders or self.value in self._adapted
        return not (here or catalogue.downloaded(self.value))

    def use(self, base: str) -> None:
        self._by_user = True
        self.list_models()
        self.choice.choose(base)
        self._changed()

    def list_models(self) -> None:
        listed = [
            (m.title, m.name) for m in catalogue.catalogue() if m.shape.family is self._family
        ]
        others = (
            n for n in catalogue.others_here() if catalogue.shape_of(n).family is self._family
        )
        folders = ((f"Folder: {Path(folder).name}", folder) for folder in self._folders)
        adapted = ((f"Adapted to this study ({name})", name) for name in self._adapted)
        self.choice.offer([*listed, *adapted, *((name, name) for name in others), *folders])
        self._listed = list(self._adapted)

    def suggest(self, base: str) -> None:
        if not self.choice.count() or self._listed != list(self._adapted):
            self.list_models()
        if not self._by_user:
            self.choice.choose(base)
        model = catalogue.listed(self.value) if self.is_missing else None
        adapted = self._adapted.get(self.value)
        self.download.setVisible(bool(model))
        self.delete.setVisible(bool(adapted))
        self._about.setVisible(bool(model or adapted))
        if adapted:
            self._about.setText(adapted.summary)
        if model:
            self._about.setText(
                f"{size(model.bytes)} from huggingface.co, once ({model.licence} licence). "
                "Nothing from your study is sent."
            )

    @property
    def _adapted(self) -> dict[str, Adaptation]:
        return adaptations(self._study) if self._family is Family.BERT else {}

    def _delete(self) -> None:
        question = f"Delete {self.value}? Runs that started from it keep working."
        if confirm(self, question, "Delete", "Cancel"):
            self._by_user = False
            remove_adaptation(self._study, self._adapted[self.value])

    def _use_folder(self) -> None:
        kind = ModelKind(self._family).label
        if folder := choose_folder(self, f"The folder of a model for {kind}"):
            found = str(catalogue.locate(str(folder)))
            if catalogue.shape_of(found).family is not self._family:
                raise UserError(f"The model in {folder} is not one that {kind} can start from.")
            self._folders[found] = None
            self.use(found)
