"""A chart with its legend, caption, numbers and Export button."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from labcoder.domain.tables import Table
from labcoder.figures.chart import Chart
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.export import ExportDialog
from labcoder.ui.plots.canvas import Canvas, legend_picture
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, card, clear, column, disable, label, panel, row


class ChartView(QWidget):
    def __init__(self, desk: Desk, name: str, compact: bool = False) -> None:
        """A compact view has its buttons below the caption instead of beside it."""
        super().__init__()
        self.chart: Chart | None = None
        self._desk, self._across = desk, 3 if compact else 4
        self.canvas, self.table = Canvas(), TableView(f"Numbers of {name}")
        self.canvas.setAccessibleName(name)
        self._legend = QGridLayout()
        self._legend.setHorizontalSpacing(16)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            panel(column(self.canvas, row(None, self._legend, None), grow=self.canvas))
        )
        self._stack.addWidget(self.table)
        self.otherwise = label(role="muted")
        self.otherwise.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self.otherwise)
        self.caption = label(role="muted")
        self.numbers = button("Numbers", self._flip, "table")
        self.numbers.setCheckable(True)
        self.export = button("Export figure…", self._export, "tray-arrow-down")
        if compact:
            footer = column(self.caption, row(None, self.numbers, self.export))
        else:
            footer = column(row(self.caption, self.numbers, self.export, grow=self.caption))
        self.setLayout(column(card(column(self._stack, footer, grow=self._stack))))

    def show_chart(self, chart: Chart | None, otherwise: str = "") -> None:
        self.chart = chart
        self.canvas.draw(chart.panels if chart else [])
        self.caption.setText(chart.caption if chart else "")
        self.otherwise.setText(otherwise)
        self._flip()
        self.table.show_table(chart.table if chart else Table([], []))
        for control in (self.numbers, self.export):
            disable(control, "" if chart else otherwise)
        clear(self._legend)
        for index, mark in enumerate(chart.legend if chart else []):
            picture = label()
            picture.setPixmap(legend_picture(mark))
            entry = panel(row(picture, label(mark.label, wrap=False), None))
            self._legend.addWidget(entry, *divmod(index, self._across))

    def _flip(self) -> None:
        self._stack.setCurrentIndex(int(self.numbers.isChecked()) if self.chart else 2)

    def _export(self) -> None:
        if self.chart:
            ExportDialog(self, self._desk, self.chart).open()
