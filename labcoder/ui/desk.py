"""What every page can reach."""

from enum import Enum
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from labcoder.study.store import Study
from labcoder.ui.background import Background
from labcoder.workflows.coding import CodingSession


class Step(Enum):
    """Name and icon, in the order of the work."""

    DOCUMENTS = "Documents", "file-document-multiple-outline"
    CODEBOOK = "Codebook", "book-open-variant"
    CODE = "Code", "tag-text-outline"
    AGREEMENT = "Agreement", "account-multiple-check-outline"
    TRAIN = "Train", "play-circle-outline"
    MODELS = "Models", "bullseye-arrow"
    RESULTS = "Results", "chart-bar"

    def __init__(self, title: str, icon: str) -> None:
        self.title, self.icon = title, icon


class Desk(QObject):
    step_wanted = Signal(object)
    said = Signal(str)
    states_changed = Signal()

    def __init__(self, study: Study, background: Background) -> None:
        super().__init__()
        self.study = study
        self.background = background
        self.session = CodingSession(study)
        # Not Documents or the desktop, which cloud services often sync.
        self.export_folder = study.folder.parent

    def go(self, step: Step) -> None:
        self.step_wanted.emit(step)

    def say(self, text: str) -> None:
        self.said.emit(text)

    def exported(self, folder: Path, what: str) -> None:
        self.export_folder = folder
        self.say(f"Exported {what} to {folder}.")
