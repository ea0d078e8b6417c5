"""What became of each file of an import."""

from PySide6.QtWidgets import QWidget

from labcoder.formats.writing import write_table
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, label
from labcoder.workflows.receipts import Receipt


class ReceiptDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, receipt: Receipt) -> None:
        intro = f"{receipt.summary} This list names the files, so the study does not keep it."
        super().__init__(parent, "Import receipt", intro, "Close")
        self._desk, self._table = desk, receipt.table
        self.cancel.hide()
        self.save = button("Save…", self._save)
        self.buttons.addButton(self.save, self.buttons.ButtonRole.ActionRole)
        self.table, self._note = TableView("Files"), label()
        self.table.selectionModel().currentRowChanged.connect(self._show_note)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self._note)
        self.table.show_table(self._table)
        self.resize(1040, 560)

    def commit(self) -> None:
        """There is nothing to store."""

    def _show_note(self) -> None:
        file, *_, note = self._table.rows[self.table.currentIndex().row()]
        self._note.setText(f"{file}: {note}" if note else "")

    def _save(self) -> None:
        start = self._desk.export_folder / "import receipt.xlsx"
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV"}
        if path := choose_destination(self, "Save the receipt", start, kinds):
            write_table(path, self._table)
            self._desk.exported(path.parent, path.name)
