"""Writing a job folder for another computer, and importing its results."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from labcoder.domain.names import fold, unused_name
from labcoder.domain.runs import Run
from labcoder.study.store import Study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.dialogs.name_review import after_name_review
from labcoder.ui.messages import inform
from labcoder.ui.widgets import Notice, button, label, row
from labcoder.workflows import away
from labcoder.workflows.orders import Plan
from labcoder.workflows.synced import syncing_service


def send_away(parent: QWidget, desk: Desk, plan: Callable[[Study], Plan]) -> None:
    """`plan` makes one for elsewhere. It runs on a thread, once no guessed name waits."""

    def prepare() -> None:
        desk.background.read(
            "Preparing the job",
            lambda study, _: plan(study),
            lambda planned: AwayDialog(parent, desk, planned).open(),
        )

    after_name_review(parent, desk, prepare)


def bring_back(parent: QWidget, desk: Desk) -> None:
    def imported(outcome: tuple[Run, str]) -> None:
        desk.go(Step.MODELS)
        inform(parent, "The results are in", outcome[1])

    if folder := choose_folder(parent, "The job’s “results” folder", desk.export_folder):
        desk.background.write(
            "Importing the results",
            lambda study, on_progress: away.import_results(study, folder, on_progress),
            imported,
        )


class AwayDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, planned: Plan) -> None:
        intro = (
            "labcoder writes a folder for a computer with large graphics cards, or a Slurm "
            "cluster. Run it there, then choose File > Import a job’s results."
        )
        super().__init__(parent, "Train on another computer", intro, "Write the job folder")
        self._desk, self._planned, self._parent = desk, planned, parent
        self._place, order = desk.export_folder, planned.order
        self._where = label()
        self.change = button("Change…", self._change)
        self.form.addRow("Model", label(order.settings.title))
        self.form.addRow("Codes", label(", ".join(order.codes.values())))
        self.form.addRow("Base", label(away.base_note(desk.study, order)))
        self.form.addRow("Folder", row(self._where, self.change, grow=self._where))
        self.held = Notice()
        self.body.addWidget(self.held)
        self.buttons.addButton(
            button("Help", partial(desk.help_wanted.emit, "another-computer.md")),
            self.buttons.ButtonRole.HelpRole,
        )
        self._name_the_folder()

    def commit(self) -> None:
        planned, folder, parent = self._planned, self.folder, self._parent
        self._desk.background.write(
            "Writing the job folder",
            lambda study, on_progress: away.write_job_folder(study, planned, folder, on_progress),
            lambda lines: inform(parent, "The job is ready", lines[0]),
        )

    def _change(self) -> None:
        self._place = choose_folder(self, "Put the job folder in", self._place) or self._place
        self._name_the_folder()

    def _name_the_folder(self) -> None:
        taken = {fold(path.name) for path in self._place.glob("*")}
        self.folder = self._place / unused_name("labcoder-job", taken)
        self._where.setText(str(self.folder))
        service = syncing_service(self.folder)
        self.held.say(
            away.holdings(self._desk.study, self._planned),
            "Take it only to a computer that your ethics approval covers.",
            service and f"{service} would copy this folder to other computers.",
        )
