"""What every page can reach."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count, time_left
from labcoder.domain.runs import Run
from labcoder.ui.background import Background
from labcoder.ui.places import Command, Menu, Step
from labcoder.ui.thinker import Thinker
from labcoder.ui.watcher import Watcher
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.training import Applying

__all__ = ["Desk", "Menu", "Step"]


class Desk(QObject):
    step_wanted = Signal(object)
    help_wanted = Signal(str)
    """With a page of the manual, such as "files.md#tables"."""
    said = Signal(str)
    files_written = Signal()
    states_changed = Signal()

    def __init__(self, session: CodingSession, background: Background, frame: QWidget) -> None:
        super().__init__()
        self.frame = frame
        """The pages' parent from the start: a new one makes Qt style all inside a page again."""
        self.study = study = session.study
        self.background = background
        self.commands: list[Command] = []
        self.thinker = Thinker(study)
        self.page: QWidget | None = None
        """The one in view."""
        self.session = session
        self.applying = Watcher(self)
        self.applying.paused = lambda: study.lent_to
        self.applying.changed.connect(self._show_applying)
        # Not Documents or the desktop, which cloud services often sync.
        self.export_folder = study.folder.parent

    def add_command(
        self, menu: Menu, text: str, then: Callable[[], object], keys: str = ""
    ) -> None:
        """Put an entry in the window's menus. A page does so while it is being made."""
        self.commands.append(Command(menu, text, then, keys))

    def go(self, step: Step) -> None:
        self.step_wanted.emit(step)

    def say(self, text: str) -> None:
        self.said.emit(text)

    def apply(self, run: Run) -> None:
        """Code the documents that came after a run."""
        self.applying.start(f"Applying {run.name}", lambda: Applying(self.study, run))

    def _show_applying(self) -> None:
        work, news = self.applying.work, self.applying.progress
        if isinstance(work, Applying):
            self._applied = work
            self.say(f"{news.stage} ({news.share:.0%}{time_left(news.seconds_left)})")
        else:
            done = f"Coded {count(len(self._applied.documents), 'new document')}."
            self.say(self.applying.problem or " ".join([done, *self._applied.notices]))

    def exported(self, folder: Path, what: str) -> None:
        self.export_folder = folder
        self.say(f"Exported {what} to {folder}.")
        self.files_written.emit()
