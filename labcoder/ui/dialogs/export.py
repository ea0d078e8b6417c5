"""Exporting a figure, with a preview of how it will print."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from labcoder.figures.chart import Chart
from labcoder.figures.paper import DPI, FileFormat, Width
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination, may_replace
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import Choice, label
from labcoder.workflows.reporting import draw_figure, export_figure, file_stem, numbers_path

_WIDTHS = {
    Width.SINGLE: "One column",
    Width.ONE_AND_A_HALF: "One and a half columns",
    Width.DOUBLE: "Two columns",
}
_FORMATS = {FileFormat.PDF: "PDF", FileFormat.SVG: "SVG", FileFormat.PNG: f"PNG, {DPI} dpi"}
_PREVIEW = (640, 340)


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, chart: Chart) -> None:
        intro = "The figure is drawn at its printed size, so place it without scaling."
        super().__init__(parent, "Export the figure", intro, "Export…")
        self._desk, self._chart = desk, chart
        self.file_format = Choice("Format").offer((text, key) for key, text in _FORMATS.items())
        self.paper_width = Choice("Width", self._show_preview)
        self.paper_width.offer((f"{t} ({w.millimetres} mm)", w) for w, t in _WIDTHS.items())
        self.paper_width.choose(Width.DOUBLE)
        self.numbers = Choice("Its numbers")
        self.numbers.offer(
            [("As an Excel table", ".xlsx"), ("As a CSV table", ".csv"), ("Not needed", None)]
        )
        for choice in (self.file_format, self.paper_width, self.numbers):
            self.form.addRow(choice.accessibleName(), choice)
        self._preview = label()
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._preview.setMinimumSize(*_PREVIEW)
        self.body.addWidget(self._preview, 1)
        self._show_preview()

    def accept(self) -> None:
        suffix, numbers = f".{self.file_format.value}", self.numbers.value
        start = self._desk.export_folder / f"{file_stem(self._chart.name)}{suffix}"
        kinds = {suffix: self.file_format.currentText()}
        path = choose_destination(self, "Export the figure", start, kinds)
        # Replacing a figure replaces its numbers; a table that has no figure is someone else's.
        if path and (
            path.exists() or not numbers or may_replace(self, numbers_path(path, numbers))
        ):
            self._path = path
            super().accept()

    def commit(self) -> None:
        written = export_figure(self._chart, self._path, self.paper_width.value, self.numbers.value)
        self._desk.exported(self._path.parent, " and ".join(path.name for path in written))

    def _show_preview(self) -> None:
        picture, ratio = QPixmap(), self.devicePixelRatioF()
        picture.loadFromData(draw_figure(self._chart, FileFormat.PNG, self.paper_width.value))
        wide = _PREVIEW[0] * self.paper_width.value.millimetres / Width.DOUBLE.millimetres
        picture = picture.scaled(
            round(wide * ratio),
            round(_PREVIEW[1] * ratio),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)
