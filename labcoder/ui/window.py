"""The main window: opening, closing, restoring and moving studies.

The pages and their dialogs are imported only when they are needed, so that the window is on the
screen before the libraries behind them have loaded.
"""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from labcoder.domain.errors import Damaged
from labcoder.domain.packets import PACKET_SUFFIX, Reply
from labcoder.formats.packets import read_packet
from labcoder.study.folder import is_study, study_folder
from labcoder.ui import theme
from labcoder.ui.dialogs import upkeep
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.help import HelpWindow
from labcoder.ui.menus import Menus
from labcoder.ui.messages import confirm, inform, later
from labcoder.ui.recent import note_opened, note_place
from labcoder.ui.waiting import breathe, wait_for
from labcoder.ui.welcome import Welcome
from labcoder.ui.widgets import button
from labcoder.workflows import safekeeping
from labcoder.workflows.reading_ahead import read_ahead
from labcoder.workflows.studies import open_for_coding, studies_folder

if TYPE_CHECKING:
    from labcoder.ui.study_view import StudyView
    from labcoder.workflows.coding import CodingSession

PAGES = "labcoder.ui.study_view"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: StudyView | None = None
        self.help: HelpWindow | None = None
        self.setWindowIcon(theme.program_icon())
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.statusBar().setSizeGripEnabled(False)
        self.show_files = button(
            "Show the folder", lambda: self.view.show_exports() if self.view else None, role="link"
        )
        self.statusBar().addPermanentWidget(self.show_files)
        self.statusBar().messageChanged.connect(self.show_files.hide)
        self.show_files.hide()
        self._menus = Menus(self)
        self._show_welcome()

    def new_study(self) -> None:
        from labcoder.ui.dialogs.study import NewStudyDialog

        NewStudyDialog(self, self.open_study).open()

    def choose_study(self) -> None:
        if folder := choose_folder(self, "Open a study’s folder", studies_folder()):
            self.open_study(folder)

    def open_sample(self) -> None:
        self.open_study(wait_for(self, "Making the sample study", _sample))

    def open_packet(self, path: Path | None = None) -> None:
        from labcoder.ui.dialogs.packets import open_packet

        open_packet(self, self.open_study, path)

    def take(self, paths: list[Path]) -> None:
        """What was dropped on the window, or named when starting it."""
        if all(map(_is_packet, paths)):
            self._take_packets(paths)
        elif self.view and not (len(paths) == 1 and is_study(paths[0])):
            self.view.documents.import_paths(paths)
        else:
            self.open_study(paths[0])

    def open_study(self, folder: Path) -> None:
        folder = study_folder(folder)
        if self.view and self.view.study.folder == folder:
            return
        # Opened first, so that a study that cannot be opened does not cost the present one.
        try:
            session = wait_for(self, "Opening the study", partial(_opened, folder))
        except Damaged:
            self.choose_backup(folder, damaged=True)
            return
        try:
            if self.close_study():
                self._show(session)
        finally:
            if not (self.view and self.view.study is session.study):
                session.study.close()

    def close_study(self) -> bool:
        view = self.view
        if view is None:
            return True
        warning = "Work is under way, and closing stops it. A training or download can be resumed."
        if view.has_work_to_lose and not confirm(self, warning, "Close", "Stay"):
            return False
        view.shut_down()
        view.desk.background.deleteLater()
        self.view = None
        self._show_welcome()
        wait_for(self, "Making a backup", view.study.close)
        return True

    def choose_backup(self, folder: Path, damaged: bool = False) -> None:
        upkeep.offer_backups(self, folder, partial(self._restore, folder), damaged)

    def choose_place(self) -> None:
        upkeep.MoveDialog(self, self._move).open()

    def describe_computer(self) -> None:
        upkeep.ComputerDialog(self, self.view.study.folder if self.view else None).open()

    def show_help(self, address: str = "") -> None:
        """By default for the page in view."""
        self.help = self.help or HelpWindow(self)
        self.help.open_at(address or (self.view.page.step.manual if self.view else "index.md"))

    def closeEvent(self, event: QCloseEvent) -> None:
        note_place(self)
        event.setAccepted(self.close_study())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        first = _dropped(event)[:1]
        event.setAccepted(any(self.view or is_study(each) or _is_packet(each) for each in first))

    def dropEvent(self, event: QDropEvent) -> None:
        # Later, so that the program that it was dragged from need not wait.
        later(self, partial(self.take, _dropped(event)))

    def _take_packets(self, paths: list[Path]) -> None:
        from labcoder.ui.dialogs.packets import merge_files

        if self.view and isinstance(read_packet(paths[0]), Reply):
            merge_files(self.view, self.view.desk, paths)
        else:
            self.open_packet(paths[0])

    def _show(self, session: "CodingSession") -> None:
        from labcoder.ui.study_view import StudyView

        self.statusBar().showMessage("Opening the study…")
        study, view = session.study, StudyView(self, session, self.choose_place)
        view.go(view.first_step())
        breathe()
        self.statusBar().clearMessage()
        self.view = view
        note_opened(study.folder)
        self.setWindowTitle(f"{study.name} – labcoder")
        self.setCentralWidget(view)
        view.show()
        self.statusBar().addPermanentWidget(view.desk.background)
        view.desk.background.hide()
        view.desk.said.connect(lambda text: self.statusBar().showMessage(text, 20_000))
        view.desk.files_written.connect(self.show_files.show)
        view.desk.states_changed.connect(self._menus.update)
        view.desk.help_wanted.connect(self.show_help)
        self._menus.show_commands(view.desk.commands)
        view.go(view.page.step)
        self._menus.update()

    def _show_welcome(self) -> None:
        self.welcome = Welcome(self)
        self.setCentralWidget(self.welcome)
        self.setWindowTitle("labcoder")
        self.statusBar().clearMessage()
        self._menus.show_commands([])
        self._menus.update()

    def _restore(self, folder: Path, chosen: safekeeping.GoodBackup) -> None:
        was_open = self.view is not None and self.view.study.folder == folder
        # Held back meanwhile: the backup made on closing may thin the chosen one away.
        if self.view and was_open:
            self.view.study.backs_up_on_closing = False
            if not self.close_study():
                self.view.study.backs_up_on_closing = True
                return
        try:
            wait_for(self, "Restoring", partial(safekeeping.restore, folder, chosen))
        finally:
            self.open_study(folder)
        self.statusBar().showMessage(f"Restored the backup of {chosen.when}.", 20_000)

    def _move(self, parent: Path) -> None:
        assert self.view
        folder = self.view.study.folder
        if self.close_study():
            try:
                moving = partial(safekeeping.move_study, folder, parent)
                folder, outcome = wait_for(self, "Moving the study", moving)
            finally:
                self.open_study(folder)
            inform(self, "The study was moved", outcome)


def _sample() -> Path:
    import_module(PAGES)  # Waits for the thread that is loading them.
    from labcoder.workflows.sample_study import create_sample

    return create_sample()


def _opened(folder: Path) -> "CodingSession":
    study = open_for_coding(folder)
    try:
        read_ahead(study)  # What an upgrade or a first coder has left to read.
        import_module(PAGES)
        from labcoder.workflows.coding import CodingSession

        return CodingSession(study)
    except BaseException:
        study.close()
        raise


def _is_packet(path: Path) -> bool:
    return path.suffix.lower() == PACKET_SUFFIX


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
