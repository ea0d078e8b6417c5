"""An open study: the rail, the pages, and keeping them up to date."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from labcoder.study.handouts import home_study
from labcoder.study.runs import runs
from labcoder.study.store import Action, Change, Study
from labcoder.ui.background import Background
from labcoder.ui.desk import Desk, Menu, Step
from labcoder.ui.dialogs import study as dialogs
from labcoder.ui.dialogs.away import bring_back
from labcoder.ui.messages import attempt, later
from labcoder.ui.pages.agreement import AgreementPage
from labcoder.ui.pages.code import CodePage
from labcoder.ui.pages.codebook import CodebookPage
from labcoder.ui.pages.documents import DocumentsPage
from labcoder.ui.pages.models.page import ModelsPage
from labcoder.ui.pages.page import Page
from labcoder.ui.pages.results.page import ResultsPage
from labcoder.ui.pages.train.page import TrainPage
from labcoder.ui.rail import Rail
from labcoder.ui.safekeeper import Safekeeper
from labcoder.ui.waiting import breathe, wait_to_change
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import column, row
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.sample_study import is_sample

P = TypeVar("P", bound=Page)


class StudyView(QWidget):
    def __init__(self, window: QWidget, session: CodingSession, move: Callable[[], object]) -> None:
        # The frame comes first: each new parent makes Qt style all that is inside a widget again.
        super().__init__(window)
        self.hide()
        self.study = study = session.study
        self._stack = QStackedWidget()
        self.desk = desk = Desk(session, Background(study), self._stack)
        self.rail = Rail(desk)
        self.safekeeper = Safekeeper(study, move)
        right = column(self.safekeeper, self._stack, grow=self._stack)
        whole = row(self.rail, right, grow=right)
        for each in (right, whole):
            each.setSpacing(0)
        self.setLayout(whole)
        self._pages: dict[Step, Page] = {}
        self.documents, self.codebook = self._add(DocumentsPage), self._add(CodebookPage)
        self.code, self.agreement = self._add(CodePage), self._add(AgreementPage)
        self.train, self.models = self._add(TrainPage), self._add(ModelsPage)
        self.results = self._add(ResultsPage)
        self.page: Page = self.documents
        desk.add_command(Menu.IMPORT, "Import a &job’s results…", lambda: bring_back(self, desk))
        study.listeners.append(self._changed)
        desk.thinker.changed.connect(lambda: self.page.show_thinking(self.loading))
        desk.step_wanted.connect(self.go)
        desk.states_changed.connect(self._show_states)
        self._show_states()
        breathe()

    @property
    def busy(self) -> bool:
        return self.has_work_to_lose or bool(self.train.measuring.work)

    @property
    def has_work_to_lose(self) -> bool:
        """Nobody asks for the computer to be measured, and that starts again by itself."""
        watching = any(own.work for own in self._watchers() if own is not self.train.measuring)
        return watching or self.train.progress.busy or self.desk.background.busy

    @property
    def loading(self) -> bool:
        return self.desk.thinker.busy

    def go(self, step: Step) -> None:
        self.page.wrap_up()
        if self.loading:
            self.page.stale = True
            self.desk.thinker.drop()
        self.page = self.desk.page = self._pages[step]
        self._stack.setCurrentWidget(self.page)
        self.rail.buttons[step].setChecked(True)
        self._refresh()
        self.page.setFocus()
        self.page.enter()

    def undo(self) -> None:
        self.page.wrap_up()
        self._show_turn("Undid", wait_to_change(self, self.study, "Undoing", Study.undo))

    def redo(self) -> None:
        self.page.wrap_up()
        self._show_turn("Redid", wait_to_change(self, self.study, "Redoing", Study.redo))

    def edit_settings(self) -> None:
        dialogs.SettingsDialog(self, self.study).open()

    def add_coder(self) -> None:
        dialogs.add_coder(self, self.study)

    def rename_coder(self) -> None:
        dialogs.rename_coder(self, self.study, self.desk.session.coder.id)

    def show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.study.folder))

    def show_exports(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.desk.export_folder))

    def shut_down(self) -> None:
        """Stop all work, so that the study can be closed."""
        self.safekeeper.shut_down()
        self.desk.thinker.shut_down()
        self.desk.background.shut_down()
        # A folder that is gone or full must not keep the window from closing.
        attempt(self, self.page.wrap_up)
        self.train.progress.queue.stop()
        for watcher in self._watchers():
            watcher.blockSignals(True)
            watcher.stop()
        for timer in self.findChildren(QTimer):
            timer.stop()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            # Not now: Qt is walking the widgets that a refresh would delete.
            later(self, lambda: self._changed(Change(0)))
        super().changeEvent(event)

    def _add(self, kind: Callable[[Desk], P]) -> P:
        breathe()
        page = kind(self.desk)
        breathe()
        self._stack.addWidget(page)
        self._pages[page.step] = page
        return page

    def _watchers(self) -> list[Watcher]:
        return [self.desk.applying, *self.findChildren(Watcher)]

    def first_step(self) -> Step:
        if self.train.progress.queue.entries or (is_sample(self.study) and not runs(self.study)):
            return Step.TRAIN
        coding = self.desk.session.has_place or home_study(self.study)
        return Step.CODE if coding else Step.DOCUMENTS

    def _show_turn(self, verb: str, action: Action | None) -> None:
        if action:
            self.desk.say(f"{verb}: {action.name}.")
            if action.segment:
                self.desk.session.go_to_segment(action.segment)
                self.go(Step.CODE)

    def _changed(self, change: Change) -> None:
        self.desk.session.sync()
        for page in self._pages.values():
            page.stale = True
        self._refresh()
        self.desk.states_changed.emit()

    def _refresh(self) -> None:
        if self.page.stale:
            self.page.stale = False
            self.page.refresh()

    def _show_states(self) -> None:
        for step, page in self._pages.items():
            self.rail.show_state(step, page.state())
