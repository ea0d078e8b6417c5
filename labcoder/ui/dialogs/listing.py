"""A table to read, and to export."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from labcoder.domain.tables import Table
from labcoder.formats.writing import write_table
from labcoder.study.store import Study
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.dialogs.name_review import after_name_review
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import disable
from labcoder.workflows.history import history_overview, history_table
from labcoder.workflows.name_guard import what_waits

_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV file"}


Maker = Callable[[Study], Table]


def show_history(parent: QWidget, desk: Desk) -> None:
    intro = (
        "The export has a row for every label, with its coder, time, revision and how it was made."
    )
    desk.background.read(
        "Reading the history",
        lambda study, _: history_overview(study),
        lambda table: ListingDialog(parent, desk, "History", intro, table, history_table).open(),
    )


class ListingDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        title: str,
        intro: str,
        table: Table,
        in_full: Maker | None = None,
    ) -> None:
        """`in_full` makes the table to export, if that is more than the one shown."""
        super().__init__(parent, title, intro, "Export…")
        self._desk, self._make = desk, in_full or (lambda _: table)
        self._window, self._holds_text = parent.window(), "text" in table.header
        self.table = TableView(title)
        self.table.show_table(table)
        self.body.addWidget(self.table, 1)
        for each in self.buttons.buttons():
            if each is not self.ok:
                each.setText("Close")
        disable(self.ok, "" if table.rows else "There is nothing to export yet.")
        self.resize(1000, 560)

    def commit(self) -> None:
        window, desk, make, title = self._window, self._desk, self._make, self.windowTitle()

        if self._holds_text and what_waits(desk.study):
            # The table was made before, and would keep the names that the review removes.
            again = "Open the list again to export it."
            after_name_review(window, desk, lambda: desk.say(again))
            return
        start = desk.export_folder / f"{desk.study.name} {title.lower()}.xlsx"
        if path := choose_destination(self, f"Export: {title}", start, _KINDS):
            desk.background.read(
                f"Writing {path.name}",
                lambda study, on_progress: write_table(path, make(study), on_progress),
                lambda _: desk.exported(path.parent, path.name),
            )
