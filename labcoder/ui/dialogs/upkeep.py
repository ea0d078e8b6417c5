"""Dialogs for restoring a backup, moving a study, and facts about the computer."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from labcoder.domain.errors import UserError
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.messages import later
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_for
from labcoder.ui.widgets import button, disable, label, row
from labcoder.workflows import doctor, safekeeping
from labcoder.workflows.safekeeping import GoodBackup
from labcoder.workflows.studies import studies_folder


def offer_backups(
    window: QWidget, folder: Path, then: Callable[[GoodBackup], object], damaged: bool = False
) -> None:
    good = wait_for(window, "Checking the backups", lambda: safekeeping.good_backups(folder))
    if good:
        RestoreDialog(window, good, then, damaged).open()
    elif damaged:
        raise UserError(
            f"The study in {folder} is damaged, and has no good backup. It was left as it is. "
            "Open a copy from your computer’s own backups."
        )
    else:
        raise UserError("There is no backup yet. One is made every few minutes, and on closing.")


class RestoreDialog(FormDialog):
    def __init__(
        self,
        window: QWidget,
        good: list[GoodBackup],
        then: Callable[[GoodBackup], object],
        damaged: bool,
    ) -> None:
        title, intro = (
            "Restore a backup",
            "The study goes back to the chosen moment. What it holds now becomes a backup too, "
            "so you can return to it.",
        )
        if damaged:
            title, intro = (
                "This study is damaged",
                f"Its last good backup is from {good[0].when}. Restoring it brings back all that "
                "was done until then. The damaged file is kept in the study’s “backups” folder.",
            )
        super().__init__(window, title, intro, "Restore")
        self._window, self._good, self._then = window, good, then
        self.table = TableView("Backups")
        self.table.show_table(safekeeping.backup_table(good))
        self.table.hideColumn(0)
        self.table.setMinimumSize(560, 240)
        self.body.addWidget(self.table, 1)

    def commit(self) -> None:
        chosen, then = self._good[max(self.table.currentIndex().row(), 0)], self._then
        later(self._window, lambda: then(chosen))


class MoveDialog(FormDialog):
    def __init__(self, window: QWidget, then: Callable[[Path], object]) -> None:
        intro = "The study is closed, copied with its backups and models, and opened again."
        super().__init__(window, "Move the study", intro, "Move")
        self._window, self._then, self._folder = window, then, studies_folder()
        self._where = label(str(self._folder))
        self.change = button("Change…", self._change)
        self.form.addRow("Into", row(self._where, self.change, grow=self._where))

    def commit(self) -> None:
        folder, then = self._folder, self._then
        later(self._window, lambda: then(folder))

    def _change(self) -> None:
        self._folder = choose_folder(self, "Move the study into", self._folder) or self._folder
        self._where.setText(str(self._folder))


class ComputerDialog(FormDialog):
    def __init__(self, window: QWidget, study: Path | None) -> None:
        intro = "For choosing a model or reporting a fault. It holds no student text."
        super().__init__(window, "About this computer", intro, "Copy and close")
        self._text = ""
        self.form.setVerticalSpacing(3)
        self.form.addRow(label(looking := "Looking for graphics cards takes a few seconds…"))
        disable(self.ok, looking)
        pool = ThreadPoolExecutor(1)
        self._facts = pool.submit(doctor.about_computer, study)
        pool.shutdown(wait=False)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        self._timer.start()

    def _show(self) -> None:
        if not self._facts.done():
            return
        self._timer.stop()
        self._text = doctor.as_text(facts := self._facts.result())
        self.form.removeRow(0)
        disable(self.ok, "")
        later(self, self._centre)
        for name, value in facts.items():
            shown = label(value, wrap=len(value) > 70)
            shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.form.addRow(label(name, "muted", wrap=False), shown)

    def _centre(self) -> None:
        self.adjustSize()
        if window := self.parentWidget():
            self.move(window.frameGeometry().center() - self.rect().center())

    def commit(self) -> None:
        QApplication.clipboard().setText(self._text)
