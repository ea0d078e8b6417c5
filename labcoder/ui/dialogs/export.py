"""Exporting a figure, with a preview of how it will print."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from labcoder.figures.chart import Chart
from labcoder.figures.paper import DPI, LARGEST, SMALLEST, FileFormat, Size, Width
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination, may_replace
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.waiting import wait_for
from labcoder.ui.widgets import Choice, label, named, number, row
from labcoder.workflows.reporting import (
    draw_figure,
    export_figure,
    file_stem,
    font_notes,
    numbers_path,
)

_WIDTHS = {
    Width.SINGLE: "One column",
    Width.ONE_AND_A_HALF: "One and a half columns",
    Width.DOUBLE: "Two columns",
}
_FORMATS = {FileFormat.PDF: "PDF", FileFormat.SVG: "SVG", FileFormat.PNG: f"PNG, {DPI} dpi"}
_PREVIEW = (640, 320)


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, chart: Chart) -> None:
        intro = "The figure is drawn at its printed size, so place it without scaling."
        super().__init__(parent, "Export the figure", intro, "Export…")
        self._desk, self._original = desk, chart
        self._timer = QTimer(self, singleShot=True, interval=400)
        self._timer.timeout.connect(self._show_preview)
        self.title = self.add_line("Title", chart.panels[0].title if len(chart.panels) == 1 else "")
        self.across = self._axis_name("Horizontal axis", {panel.x.label for panel in chart.panels})
        self.up = self._axis_name("Vertical axis", {panel.y.label for panel in chart.panels})
        self.paper_width = Choice("Usual widths", self._take_width)
        self.paper_width.offer((text, width.size.width) for width, text in _WIDTHS.items())
        self.paper_width.choose(Width.DOUBLE.size.width)
        self.paper_width.setMinimumContentsLength(18)
        self.wide = number("Width", SMALLEST, LARGEST, self.paper_width.value)
        self.high = number("Height", SMALLEST - 1, LARGEST, SMALLEST - 1)
        self.high.setSpecialValueText("as needed")
        for box in (self.wide, self.high):
            box.setSuffix(" mm")
            box.valueChanged.connect(lambda: self._timer.start())
        for line in (self.title, self.across, self.up):
            line.textChanged.connect(lambda: self._timer.start())
        self.file_format = Choice("Format").offer((text, key) for key, text in _FORMATS.items())
        self.numbers = Choice("Its numbers")
        self.numbers.offer(
            [
                ("With an Excel table", ".xlsx"),
                ("With a CSV table", ".csv"),
                ("Without its numbers", None),
            ]
        )
        self.form.addRow("Axes", row(self.across, self.up))
        by = label("by", wrap=False)
        self.form.addRow("Size", row(self.paper_width, self.wide, by, self.high, None))
        self.form.addRow("Format", row(self.file_format, self.numbers))
        self._preview = label()
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._preview.setMinimumSize(*_PREVIEW)
        self.body.addWidget(self._preview, 1)
        self._show_preview()

    def accept(self) -> None:
        self._timer.stop()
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
        write = partial(export_figure, self._chart, self._path, self._size, self.numbers.value)
        written = wait_for(self, "Writing the figure", write)
        self._desk.exported(self._path.parent, " and ".join(path.name for path in written))

    @property
    def _chart(self) -> Chart:
        names = (line.text() if line.isEnabled() else None for line in (self.across, self.up))
        return self._original.retitled(self.title.text(), *names)

    @property
    def _size(self) -> Size:
        return Size(self.wide.value(), self.high.value() if self.high.value() >= SMALLEST else None)

    def _axis_name(self, name: str, labels: set[str]) -> QLineEdit:
        shared = len(labels) == 1
        line = QLineEdit(
            min(labels) * shared, placeholderText=name if shared else "each panel’s own"
        )
        line.setEnabled(shared)
        return named(line, name)

    def _take_width(self) -> None:
        self.wide.setValue(self.paper_width.value)

    def _show_preview(self) -> None:
        picture, ratio, chart, size = QPixmap(), self.devicePixelRatioF(), self._chart, self._size
        drawn, notes = wait_for(
            self,
            "Drawing the figure",
            lambda: (draw_figure(chart, FileFormat.PNG, size), font_notes([chart])),
        )
        picture.loadFromData(drawn)
        wide = _PREVIEW[0] * min(self._size.width / Width.DOUBLE.size.width, 1)
        picture = picture.scaled(
            round(wide * ratio),
            round(_PREVIEW[1] * ratio),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)
        self.problem.say(*notes)
