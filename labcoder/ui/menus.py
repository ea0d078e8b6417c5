"""The window's menus."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

import labcoder
from labcoder.ui.messages import attempt, inform
from labcoder.ui.places import Command, Menu, Step
from labcoder.ui.recent import recent_studies
from labcoder.ui.widgets import literal

if TYPE_CHECKING:
    from labcoder.ui.study_view import StudyView
    from labcoder.ui.window import Window

Standard = QKeySequence.StandardKey
_ABOUT = (
    f"labcoder {labcoder.__version__}, under the MIT licence.\n\n"
    "Its methods follow Fussell, Flynn, Damle, Fox and Holmes. It uses the network only when you "
    "click Download, and never sends anything from a study."
)


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._study_actions: list[QAction] = []
        self._page_actions: list[QAction] = []
        self._places: dict[Menu, tuple[QMenu, QAction]] = {}
        file, edit, study, go, help_ = map(
            window.menuBar().addMenu, ("&File", "&Edit", "&Study", "&Go", "&Help")
        )
        self._fill_file(file)
        self._undo = self._add_for_study(edit, "&Undo", lambda v: v.undo(), Standard.Undo)
        self._redo = self._add_for_study(edit, "&Redo", lambda v: v.redo(), Standard.Redo)
        edit.addSeparator()
        self._mark(edit, Menu.EDIT)
        self._add_for_study(study, "Study &settings…", lambda v: v.edit_settings())
        self._add_for_study(study, "&Add a coder…", lambda v: v.add_coder())
        self._add_for_study(study, "&Rename this coder…", lambda v: v.rename_coder())
        study.addSeparator()
        self._mark(study, Menu.STUDY)
        for number, step in enumerate(Step, start=1):
            self._add_for_study(go, step.title, partial(_go, step), f"Ctrl+{number}")
        self._add(help_, "&Help for this page", window.show_help, "F1")
        self._add(help_, "&Tutorial", partial(window.show_help, "tutorial.md"))
        self._add(help_, "&Manual", partial(window.show_help, "index.md"))
        help_.addSeparator()
        # Or macOS would take it for the program's own About.
        self._add(help_, "About this &computer", window.describe_computer).setMenuRole(
            QAction.MenuRole.NoRole
        )
        self._add(help_, "&About labcoder", lambda: inform(window, "About labcoder", _ABOUT))

    def show_commands(self, commands: Iterable[Command]) -> None:
        """The pages' own, in place of the last study's."""
        while self._page_actions:
            action = self._page_actions.pop()
            action.setVisible(False)
            action.deleteLater()
        for command in commands:
            menu, end = self._places[command.menu]
            action = self._add(menu, command.text, command.then, command.keys)
            menu.insertAction(end, action)
            self._page_actions.append(action)

    def update(self) -> None:
        view = self._window.view
        for action in self._study_actions:
            action.setEnabled(view is not None)
        stacks = (view.study.undoable, view.study.redoable) if view else ([], [])
        for action, verb, stack in zip(
            (self._undo, self._redo), ("&Undo", "&Redo"), stacks, strict=True
        ):
            action.setText(f"{verb} {stack[-1].name}" if stack else verb)
            action.setEnabled(bool(stack))

    def _fill_file(self, file: QMenu) -> None:
        window, for_study = self._window, partial(self._add_for_study, file)
        self._add(file, "&New study…", window.new_study, Standard.New)
        self._add(file, "&Open a study…", window.choose_study, Standard.Open)
        self._add(file, "Open a coding &packet…", window.open_packet)
        self._recent = file.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        self._add(file, "Open the &sample study", window.open_sample)
        file.addSeparator()
        for_study("&Import files…", lambda v: v.documents.pick_files(), "Ctrl+I")
        for_study("Import a &folder…", lambda v: v.documents.pick_folder())
        self._mark(file, Menu.IMPORT)
        for_study("&Export sentences…", lambda v: v.results.export_sentences(), "Ctrl+E")
        for_study("&Write the report…", lambda v: v.results.export_report())
        self._mark(file, Menu.EXPORT)
        for_study("Restore a &backup…", lambda v: window.choose_backup(v.study.folder))
        for_study("&Move the study…", lambda _: window.choose_place())
        for_study("Show the study’s fol&der", lambda v: v.show_folder())
        file.addSeparator()
        for_study("&Close the study", lambda _: window.close_study(), Standard.Close)
        self._add(file, "&Quit", window.close, "Ctrl+Q")

    def _mark(self, menu: QMenu, place: Menu) -> None:
        self._places[place] = menu, menu.addSeparator()

    def _add(
        self, menu: QMenu, text: str, then: Callable[[], object], keys: Standard | str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(keys if isinstance(keys, Standard) else [QKeySequence(keys)])
        action.triggered.connect(lambda: attempt(self._window, then))
        return action

    def _add_for_study(
        self,
        menu: QMenu,
        text: str,
        then: Callable[["StudyView"], object],
        keys: Standard | str = "",
    ) -> QAction:
        window = self._window
        action = self._add(menu, text, lambda: window.view and then(window.view), keys)
        self._study_actions.append(action)
        return action

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in recent_studies():
            self._add(self._recent, literal(str(folder)), partial(self._window.open_study, folder))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)


def _go(step: Step, view: "StudyView") -> None:
    view.go(step)
