"""A table to read, and to export."""

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from labcoder.domain.tables import Table
from labcoder.formats.writing import write_table
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import disable

_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV file"}


def export_table(parent: QWidget, desk: Desk, title: str, table: Table) -> None:
    start = desk.export_folder / f"{desk.study.name} {title.lower()}.xlsx"
    if path := choose_destination(parent, f"Export: {title}", start, _KINDS):
        desk.background.run(
            f"Writing {path.name}",
            lambda on_progress: write_table(path, table, on_progress),
            lambda _: desk.exported(path.parent, path.name),
        )


class ListingDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, title: str, intro: str, table: Table) -> None:
        super().__init__(parent, title, intro, "Export…")
        self._parent, self._desk, self._table = parent, desk, table
        self.table = TableView(title)
        self.table.show_table(table)
        self.body.addWidget(self.table, 1)
        for each in self.buttons.buttons():
            if self.buttons.buttonRole(each) == QDialogButtonBox.ButtonRole.RejectRole:
                each.setText("Close")
        disable(self.ok, "" if table.rows else "There is nothing to export yet.")
        self.resize(1000, 560)

    def commit(self) -> None:
        export_table(self._parent, self._desk, self.windowTitle(), self._table)
