"""Drawing a chart into a PDF, SVG or PNG file."""

import io
import math
import textwrap
import unicodedata
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from labcoder.figures.chart import (
    GREY,
    INK,
    Axis,
    Band,
    Bars,
    Cells,
    Chart,
    Cut,
    Line,
    Mark,
    Panel,
    Points,
    Whiskers,
    blend,
)
from labcoder.figures.fonts import families_for
from labcoder.figures.paper import DPI, FileFormat, Size

_INCH = 25.4
_CHARACTER = 0.068
"""Inches that a letter of the labels takes, on average."""
_LINE = 0.135
_HATCHES = ("", "///", "...", "\\\\\\", "xxx", "---", "|||", "ooo", "+++")
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "hatch.linewidth": 0.5,
    "legend.fontsize": 7.5,
    # A $ in a group's name is a dollar sign.
    "text.parse_math": False,
    # Journals refuse Type 3 fonts, and editors want text that stays text.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
}
# Once for the process, since figures are drawn on more than one thread.
matplotlib.style.use(["default", _STYLE])


def render(chart: Chart, file_format: FileFormat, size: Size) -> bytes:
    inches = size.width / _INCH
    most_names = max(len(axis.ticks or ()) for p in chart.panels for axis in (p.x, p.y))
    needed = max(2.1 if chart.panels[0].is_grid else 1.6, 1 + 0.26 * most_names)
    columns = max(1, min(len(chart.panels), 3, int(inches / needed) if inches > 4 else 1))
    rows = math.ceil(len(chart.panels) / columns)
    panel_width = inches / columns
    height = min(max(0.62 * panel_width, 1.7 if rows > 1 else 2.3), 3.2)
    height += max(_names(panel.x, panel_width).depth for panel in chart.panels)
    labels = [_fill(mark.label, int(inches / _CHARACTER) - 8) for mark in chart.legend]
    widest = max((_length(label) for label in labels), default=0) * 0.75 * _CHARACTER + 0.45
    legend_columns = max(1, min(len(labels), int(inches / widest)))
    legend_height = 0.16 * math.ceil(len(labels) / legend_columns)
    content = io.BytesIO()
    title = _fill(chart.title, int(inches / _CHARACTER) - 10)
    tall = rows * height + legend_height + 0.2 * len(title.splitlines())
    figure = Figure((inches, size.height / _INCH if size.height else tall), layout="constrained")
    if title:
        figure.suptitle(title, fontsize=9)
    drawn: dict[str, Any] = {}
    for index, panel in enumerate(chart.panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        for mark in panel.marks:
            drawn.setdefault(mark.label, _draw(axes, mark))
        _frame(axes, panel, panel_width)
    if labels:
        handles = [drawn[mark.label] for mark in chart.legend]
        figure.legend(
            handles, labels, loc="outside lower center", ncols=legend_columns, frameon=False
        )
    families = families_for(_all_text(chart))[0]
    for text in figure.findobj(Text):
        text.set_fontfamily(families)
    with warnings.catch_warnings():
        # `undrawable` names the first to the user, and the preview shows the second.
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure.savefig(content, format=file_format.value, dpi=DPI)
    return content.getvalue()


def undrawable(chart: Chart) -> str:
    """A note on characters that no font of this computer has, if there are any."""
    missing = families_for(_all_text(chart))[1]
    return missing and f"No font on this computer has {missing[:12]}, so a figure shows boxes."


def _all_text(chart: Chart) -> str:
    axes = [axis for panel in chart.panels for axis in (panel.x, panel.y)]
    names = [name for axis in axes for _, name in axis.ticks or ()]
    titles = [chart.title, *(panel.title for panel in chart.panels)]
    return "".join([*titles, *names, *(part.label for part in (*axes, *chart.legend))])


def _length(text: str) -> int:
    """Chinese, Japanese and Korean characters are twice as wide as Latin ones."""
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _fill(text: str, letters: int) -> str:
    return textwrap.fill(text, max(letters * len(text) // max(_length(text), 1), 1))


@dataclass(frozen=True)
class _Names:
    texts: list[str]
    style: dict[str, Any]
    depth: float
    """Inches needed below the axis, beyond one line."""


def _names(axis: Axis, width: float) -> _Names:
    """Level and wrapped where the words fit side by side, else slanted, else upright."""
    names = [name for _, name in axis.ticks or ()] or [""]
    slot = (width - 0.6) / (len(names) + 0.2)
    level = [_fill(name, max(int(slot / _CHARACTER - 0.5), 1)) for name in names]
    lines = max(text.count("\n") for text in level)
    if lines < 4 and all(
        text.split() == name.split() for text, name in zip(level, names, strict=True)
    ):
        return _Names(level, {}, lines * _LINE)
    longest = max(map(_length, names))
    if longest <= 22 and slot > 1.6 * _LINE:
        style = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        return _Names(names, style, 0.65 * longest * _CHARACTER)
    letters = max(22, math.ceil(1.2 * longest / max(int(slot / _LINE), 1)))
    texts = [_fill(name, letters) for name in names]
    return _Names(texts, {"rotation": 90}, min(letters, longest) * _CHARACTER)


def _frame(axes: Axes, panel: Panel, width: float) -> None:
    axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    axes.set(xlabel=panel.x.label, ylabel=panel.y.label)
    axes.set_title(_fill(panel.title, int(width / _CHARACTER) - 4))
    if panel.x.ticks:
        names = _names(panel.x, width)
        axes.set_xticks([place for place, _ in panel.x.ticks], names.texts, **names.style)
    if panel.y.ticks:
        places, levels = zip(*panel.y.ticks, strict=True)
        axes.set_yticks(places, [_fill(level, 18) for level in levels])
    if panel.is_grid:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        axes.set_box_aspect(0.75)
    else:
        axes.grid(axis="y", color="#E6E6E6", linewidth=0.5)


def _draw(axes: Axes, mark: Mark) -> Any:
    """Returns what stands for the mark in a legend."""
    match mark:
        case Bars():
            hatch = _HATCHES[mark.pattern % len(_HATCHES)]
            fill = mark.fill("#FFFFFF")
            shape = (mark.x, [top - mark.floor for top in mark.heights], mark.width, mark.floor)
            # Dark enough for the hatching to show in greyscale.
            edge = blend(mark.colour, "#000000", 0.4)
            return axes.bar(*shape, color=fill, hatch=hatch, ec=edge, lw=0.6)
        case Whiskers():
            style: dict[str, Any] = {
                "color": _ink(mark.colour),
                "lw": 1.5 if mark.one_sided else 0.9,
            }
            lines = [axes.plot(x, y, **style)[0] for x, y in mark.strokes()]
            return lines[0] if lines else None
        case Points():
            return axes.plot(
                mark.x,
                mark.y,
                "x" if mark.cross else "o",
                color=_ink(mark.colour),
                ms=3 if mark.faint else 5,
                mew=1 if mark.cross else 0,
                alpha=0.45 if mark.faint else 1,
                clip_on=False,
            )[0]
        case Line():
            return axes.plot(mark.x, mark.y, color=_ink(mark.colour), ls=mark.stroke.value, lw=1)[0]
        case Band():
            low, high = mark.level - mark.margin, mark.level + mark.margin
            shade = axes.axhspan(low, high, color=GREY, alpha=0.3, lw=0)
            return shade, axes.axhline(mark.level, color="black", lw=0.9)
        case Cut():
            return axes.axvline(mark.x, color="black", lw=1)
        case Cells():
            for x, y, text, fill, ink in mark.painted():
                axes.add_patch(Rectangle((x - 0.49, y - 0.49), 0.98, 0.98, color=fill, lw=0))
                axes.text(x, y, text, color=ink, ha="center", va="center")
            return None


def _ink(colour: str) -> str:
    return "black" if colour == INK else colour
