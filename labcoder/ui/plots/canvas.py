"""Drawing a chart's panels with pyqtgraph."""

import html
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsRectItem

from labcoder.figures.chart import (
    GREY,
    INK,
    Axis,
    Band,
    Bars,
    Cells,
    Cut,
    Line,
    Mark,
    Panel,
    Points,
    Stroke,
    Whiskers,
    blend,
)
from labcoder.ui import theme
from labcoder.ui.plots.plot import Plot

pg.setConfigOptions(antialias=True)
_GAP = 18
_Style = Qt.BrushStyle
_PATTERNS = (
    _Style.NoBrush,
    _Style.BDiagPattern,
    _Style.Dense7Pattern,
    _Style.FDiagPattern,
    _Style.DiagCrossPattern,
    _Style.HorPattern,
    _Style.VerPattern,
    _Style.Dense6Pattern,
    _Style.CrossPattern,
)
_DASHES = {
    Stroke.SOLID: Qt.PenStyle.SolidLine,
    Stroke.DASHED: Qt.PenStyle.DashLine,
    Stroke.DOTTED: Qt.PenStyle.DotLine,
    Stroke.DASH_DOT: Qt.PenStyle.DashDotLine,
}


class Canvas(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    cell_clicked = Signal(int, int, int)
    """Panel, row and column."""
    cut_moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.cuts_move = False
        self._panels: Sequence[Panel] = ()
        self.scene().sigMouseClicked.connect(self._clicked)
        self.plots: list[Plot] = []
        self._grid_width = 0
        self._named: list[tuple[Any, Axis]] = []
        self.setMinimumSize(200, 150)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.ci.setSpacing(_GAP)
        self.ci.geometryChanged.connect(self._fit)

    def draw(self, panels: Sequence[Panel]) -> None:
        self.setBackground(theme.colours().surface)
        self._panels, self._named, self._grid_width = panels, [], 0
        # Plots are costly to make, and a loss curve is redrawn several times a second.
        while len(self.plots) > len(panels):
            self.ci.removeItem(self.plots.pop())
        for index in range(len(self.plots), len(panels)):
            self.plots.append(Plot())
            self.ci.addItem(self.plots[-1], *divmod(index, 3))
        for plot, panel in zip(self.plots, panels, strict=True):
            self._frame(plot, panel)
            plot.show_items([item for mark in panel.marks for item in self._handled(mark)])
        self._fit()

    def _handled(self, mark: Mark) -> list[Any]:
        items = _items(mark)
        for item in items if isinstance(mark, Cut) and self.cuts_move else ():
            item.setMovable(True)
            item.setCursor(Qt.CursorShape.SizeHorCursor)
            item.sigDragged.connect(self._dragged)
        return items

    def _dragged(self, line: Any) -> None:
        self.cut_moved.emit(line.value())

    def _clicked(self, event: Any) -> None:
        for index, (plot, panel) in enumerate(zip(self.plots, self._panels, strict=True)):
            if panel.is_grid and plot.area.sceneBoundingRect().contains(event.scenePos()):
                point, last = (
                    plot.area.mapSceneToView(event.scenePos()),
                    len(panel.x.ticks or ()) - 1,
                )
                row, column = (min(max(round(at), 0), last) for at in (-point.y(), point.x()))
                self.cell_clicked.emit(index, row, column)

    def _frame(self, plot: Plot, panel: Panel) -> None:
        colours = theme.colours()
        plot.area.setRange(
            xRange=(panel.x.low, panel.x.high), yRange=(panel.y.low, panel.y.high), padding=0
        )
        # pyqtgraph reads titles and axis labels as HTML.
        title, size = html.escape(textwrap.shorten(panel.title, 60)), "11pt"
        if len(self._panels) > 2:
            # A panel is never narrower than its title, and would push the last one out of view.
            title, size = title.replace(": ", ":<br>"), "9pt"
        plot.show_title(title, colours.text, size)
        for axis, described in ((plot.bottom, panel.x), (plot.left, panel.y)):
            axis.setPen(colours.surface if panel.is_grid else colours.muted)
            axis.setTextPen(colours.text)
            axis.setStyle(maxTickLevel=0, maxTextLevel=0, tickLength=4, hideOverlappingLabels=False)
            axis.setTickDensity(1.6)
            axis.setLabel(html.escape(described.label), color=colours.text)
            axis.setTicks(None)
        plot.bottom.setHeight(None)
        if panel.y.ticks:
            plot.left.setTicks([[(y, textwrap.fill(t, 16)) for y, t in panel.y.ticks]])
        if panel.x.ticks:
            self._named.append((plot.bottom, panel.x))
        if panel.is_grid:
            self._grid_width += 240 + 130 * len(panel.x.ticks or ())

    def _fit(self) -> None:
        """Share out the width, and wrap or shorten names that pyqtgraph would overprint or drop."""
        metrics = self.fontMetrics()
        # Cross tables are kept near square, in the middle.
        spare = max(self.width() - self._grid_width, 0) if self._grid_width else 0
        self.ci.setContentsMargins(6 + spare // 2, 6, 14 + spare // 2, 4)
        columns = min(len(self.plots), 3)
        # Wishes that just fill the canvas give equal widths, whatever the titles.
        for column in range(columns):
            self.ci.layout.setColumnPreferredWidth(column, (self.width() - spare) / columns - _GAP)
        for axis, described in self._named:
            ticks = described.ticks or ()
            room = ((self.width() - spare) / columns - 80) / len(ticks)
            letters = max(3, math.floor(room / metrics.averageCharWidth()) - 1)
            names = [_shortened(textwrap.wrap(text, letters)) for _, text in ticks]
            axis.setTicks(
                [[(x, "\n".join(name)) for (x, _), name in zip(ticks, names, strict=True)]]
            )
            lines = max(map(len, names)) + 1.4 * bool(described.label)
            axis.setHeight(10 + lines * metrics.lineSpacing())


def _shortened(lines: list[str]) -> list[str]:
    """In the middle, since long names tend to differ at their ends."""
    return lines if len(lines) <= 4 else [lines[0], "…", *lines[-2:]]


def legend_picture(mark: Mark) -> QPixmap:
    picture = QPixmap(44, 28)
    picture.setDevicePixelRatio(2)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        match mark:
            case Bars():
                painter.setPen(QColor(mark.colour))
                for brush in _brushes(mark):
                    painter.setBrush(brush)
                    painter.drawRect(1, 1, 20, 12)
            case Band():
                painter.fillRect(0, 1, 22, 12, _faint(GREY))
                painter.fillRect(0, 6, 22, 2, _ink(INK))
            case Whiskers():
                painter.fillRect(10, 0, 2, 14, _ink(mark.colour))
                for y in (0,) if mark.one_sided else (0, 12):
                    painter.fillRect(6, y, 10, 2, _ink(mark.colour))
            case Line():
                painter.setPen(pg.mkPen(_ink(mark.colour), width=3, style=_DASHES[mark.stroke]))
                painter.drawLine(0, 7, 22, 7)
            case Cut():
                painter.fillRect(10, 0, 2, 14, _ink(INK))
            case Points():
                painter.setPen(_ink(mark.colour))
                painter.drawText(
                    0, 0, 22, 14, Qt.AlignmentFlag.AlignCenter, "✕" if mark.cross else "●"
                )
    return picture


def _items(mark: Mark) -> list[Any]:
    match mark:
        case Bars():
            shape = {
                "x": list(mark.x),
                "y0": mark.floor,
                "y1": list(mark.heights),
                "width": mark.width,
            }
            return [
                pg.BarGraphItem(**shape, brush=brush, pen=mark.colour) for brush in _brushes(mark)
            ]
        case Whiskers():
            x = [end for pair, _ in mark.strokes() for end in pair]
            y = [end for _, pair in mark.strokes() for end in pair]
            pen = pg.mkPen(_ink(mark.colour), width=3 if mark.one_sided else 1.5)
            return [pg.PlotCurveItem(x, y, connect="pairs", pen=pen)]
        case Points():
            brush = _faint(mark.colour, 130) if mark.faint else _ink(mark.colour)
            style = {"size": 6 if mark.faint else 11, "symbol": "x" if mark.cross else "o"}
            return [pg.ScatterPlotItem(list(mark.x), list(mark.y), brush=brush, pen=None, **style)]
        case Line():
            pen = pg.mkPen(_ink(mark.colour), width=1.5, style=_DASHES[mark.stroke])
            return [pg.PlotCurveItem(list(mark.x), list(mark.y), pen=pen)]
        case Band():
            span = (mark.level - mark.margin, mark.level + mark.margin)
            shade = pg.LinearRegionItem(
                span, "horizontal", _faint(GREY), pg.mkPen(None), movable=False
            )
            return [shade, pg.InfiniteLine(mark.level, 0, pg.mkPen(_ink(INK), width=1.5))]
        case Cut():
            pens = {"pen": pg.mkPen(_ink(INK), width=3), "hoverPen": pg.mkPen(GREY, width=6)}
            return [pg.InfiniteLine(mark.x, 90, bounds=(0.01, 0.99), **pens)]
        case Cells():
            items: list[Any] = []
            for left, top, text, fill, ink in mark.painted(theme.is_dark()):
                cell = QGraphicsRectItem(left - 0.49, top - 0.49, 0.98, 0.98)
                cell.setBrush(QColor(fill))
                cell.setPen(Qt.PenStyle.NoPen)
                number = pg.TextItem(text, ink, anchor=(0.5, 0.5))
                font = number.textItem.font()
                font.setPointSizeF(font.pointSizeF() * (1.5 if len(mark.texts) <= 3 else 1))
                number.setFont(font)
                number.setPos(left, top)
                items += [cell, number]
            return items


def _brushes(bars: Bars) -> tuple[QBrush, QBrush]:
    hatch = QBrush(QColor(bars.colour), _PATTERNS[bars.pattern % len(_PATTERNS)])
    return QBrush(QColor(bars.fill(theme.colours().surface))), hatch


def _ink(colour: str) -> QColor:
    if colour == INK:
        return QColor(theme.colours().text)
    return QColor(blend(colour, "#FFFFFF", 0.25 * theme.is_dark()))


def _faint(colour: str, alpha: int = 70) -> QColor:
    faint = QColor(colour)
    faint.setAlpha(alpha)
    return faint
