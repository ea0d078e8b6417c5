"""One panel's frame: a title, two axes and the area between them."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout

_TITLE_HEIGHT = 30


class Plot(pg.GraphicsWidget):  # type: ignore[misc]
    """pyqtgraph's PlotItem builds its menus even when they are off, which stalls the window."""

    def __init__(self) -> None:
        super().__init__()
        self.area = pg.ViewBox(self, enableMouse=False, enableMenu=False)
        self.left, self.bottom = (
            pg.AxisItem(side, linkView=self.area, parent=self) for side in ("left", "bottom")
        )
        for axis in (self.left, self.bottom):
            # Before it has a label: with one, this very call turns 0.25 into 250.
            axis.enableAutoSIPrefix(False)
            axis.setZValue(0.5)
        self.title = pg.LabelItem("", parent=self)
        self.items: list[Any] = []
        self._grid = grid = QGraphicsGridLayout(self)
        grid.setContentsMargins(1, 1, 1, 1)
        grid.setSpacing(0)
        grid.addItem(self.title, 0, 1)
        grid.addItem(self.left, 1, 0)
        grid.addItem(self.area, 1, 1)
        grid.addItem(self.bottom, 2, 1)
        grid.setRowStretchFactor(1, 100)
        grid.setColumnStretchFactor(1, 100)

    def show_title(self, html: str, colour: str, size: str) -> None:
        self.title.setText(html, color=colour, size=size)
        self.title.setVisible(bool(html))
        self.title.setMaximumHeight(_TITLE_HEIGHT * bool(html))
        self._grid.setRowFixedHeight(0, _TITLE_HEIGHT * bool(html))

    def show_items(self, items: list[Any]) -> None:
        for item in self.items:
            self.area.removeItem(item)
        self.items = items
        for item in items:
            self.area.addItem(item, ignoreBounds=True)
