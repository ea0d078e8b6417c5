"""The main window: its menus, and opening and closing studies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

import labcoder
from labcoder.ui import theme
from labcoder.ui.desk import Menu, Step
from labcoder.ui.dialogs import study as dialogs
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.messages import attempt, confirm, inform
from labcoder.ui.recent import note_opened, recent_studies
from labcoder.ui.study_view import StudyView
from labcoder.ui.welcome import Welcome
from labcoder.ui.widgets import literal
from labcoder.workflows.sample_study import create_sample
from labcoder.workflows.studies import open_for_coding, studies_folder

Standard = QKeySequence.StandardKey
_ABOUT = (
    f"labcoder {labcoder.__version__}, under the MIT licence.\n\n"
    "Its methods follow Fussell, Flynn, Damle, Fox and Holmes. It uses the network only when you "
    "click Download, and never sends anything from a study."
)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: StudyView | None = None
        self._study_actions: list[QAction] = []
        self._page_actions: list[QAction] = []
        self._places: dict[Menu, tuple[QMenu, QAction]] = {}
        self.setWindowIcon(theme.icon(Step.CODE.icon, theme.LIGHT.accent))
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.statusBar().setSizeGripEnabled(False)
        self._build_menus()
        self._show_welcome()

    def open_study(self, folder: Path) -> None:
        if self.view and self.view.study.folder == folder.resolve():
            return
        # Opened first, so that a study that cannot be opened does not cost the present one.
        study = open_for_coding(folder)
        if not self.close_study():
            study.close()
            return
        try:
            self.view = view = StudyView(study)
        except BaseException:
            study.close()
            raise
        note_opened(study.folder)
        self.setWindowTitle(f"{study.name} – labcoder")
        self.setCentralWidget(view)
        self.statusBar().addPermanentWidget(view.desk.background)
        view.desk.background.hide()
        view.desk.said.connect(lambda text: self.statusBar().showMessage(text, 20_000))
        view.desk.states_changed.connect(self._update_actions)
        for command in view.desk.commands:
            menu, end = self._places[command.menu]
            action = self._add(menu, command.text, command.then, command.keys)
            menu.insertAction(end, action)
            self._page_actions.append(action)
        view.go(view.page.step)
        self._update_actions()

    def open_sample(self) -> None:
        self.open_study(create_sample())

    def close_study(self) -> bool:
        view = self.view
        if view is None:
            return True
        warning = "Work is under way, and closing stops it. A training or download can be resumed."
        if view.busy and not confirm(self, warning, "Close", "Stay"):
            return False
        view.shut_down()
        view.desk.background.deleteLater()
        while self._page_actions:
            action = self._page_actions.pop()
            action.setVisible(False)
            action.deleteLater()
        self.view = None
        self._show_welcome()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_study())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self.view and _dropped(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if self.view:
            attempt(self, partial(self.view.documents.import_paths, _dropped(event)))

    def _show_welcome(self) -> None:
        self.welcome = Welcome(self._new, self._choose, self.open_sample, self.open_study)
        self.setCentralWidget(self.welcome)
        self.setWindowTitle("labcoder")
        self.statusBar().clearMessage()
        self._update_actions()

    def _new(self) -> None:
        dialogs.NewStudyDialog(self, self.open_study).open()

    def _choose(self) -> None:
        if folder := choose_folder(self, "Open a study’s folder", studies_folder()):
            self.open_study(folder)

    def _build_menus(self) -> None:
        file, edit, study, go, help_ = map(
            self.menuBar().addMenu, ("&File", "&Edit", "&Study", "&Go", "&Help")
        )
        self._add(file, "&New study…", self._new, Standard.New)
        self._add(file, "&Open a study…", self._choose, Standard.Open)
        self._recent = file.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        self._add(file, "Open the &sample study", self.open_sample)
        file.addSeparator()
        self._add_for_study(file, "&Import files…", lambda v: v.documents.pick_files(), "Ctrl+I")
        self._add_for_study(file, "Import a &folder…", lambda v: v.documents.pick_folder())
        self._places[Menu.IMPORT] = file, file.addSeparator()
        self._add_for_study(
            file, "&Export sentences…", lambda v: v.results.export_sentences(), "Ctrl+E"
        )
        self._add_for_study(file, "&Write the report…", lambda v: v.results.export_report())
        self._places[Menu.EXPORT] = file, file.addSeparator()
        self._add_for_study(file, "&Close the study", lambda _: self.close_study(), Standard.Close)
        self._add(file, "&Quit", self.close, "Ctrl+Q")
        self._undo = self._add_for_study(edit, "&Undo", StudyView.undo, Standard.Undo)
        self._redo = self._add_for_study(edit, "&Redo", StudyView.redo, Standard.Redo)
        edit.addSeparator()
        self._places[Menu.EDIT] = edit, edit.addSeparator()
        self._add_for_study(
            study, "Study &settings…", lambda v: dialogs.SettingsDialog(v, v.study).open()
        )
        self._add_for_study(study, "&Add a coder…", lambda v: dialogs.add_coder(v, v.study))
        self._add_for_study(
            study,
            "&Rename this coder…",
            lambda v: dialogs.rename_coder(v, v.study, v.desk.session.coder.id),
        )
        study.addSeparator()
        self._places[Menu.STUDY] = study, study.addSeparator()
        for number, step in enumerate(Step, start=1):
            self._add_for_study(go, step.title, partial(StudyView.go, step=step), f"Ctrl+{number}")
        self._add(help_, "&About labcoder", lambda: inform(self, "About labcoder", _ABOUT))

    def _add(
        self, menu: QMenu, text: str, then: Callable[[], object], keys: Standard | str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(keys if isinstance(keys, Standard) else [QKeySequence(keys)])
        action.triggered.connect(lambda: attempt(self, then))
        return action

    def _add_for_study(
        self, menu: QMenu, text: str, then: Callable[[StudyView], object], keys: Standard | str = ""
    ) -> QAction:
        self._study_actions.append(
            self._add(menu, text, lambda: self.view and then(self.view), keys)
        )
        return self._study_actions[-1]

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in recent_studies():
            self._add(self._recent, literal(str(folder)), partial(self.open_study, folder))

    def _update_actions(self) -> None:
        for action in self._study_actions:
            action.setEnabled(self.view is not None)
        stacks = (self.view.study.undoable, self.view.study.redoable) if self.view else ([], [])
        for action, verb, stack in zip(
            (self._undo, self._redo), ("&Undo", "&Redo"), stacks, strict=True
        ):
            action.setText(f"{verb} {stack[-1].name}" if stack else verb)
            action.setEnabled(bool(stack))


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
