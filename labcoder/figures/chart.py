"""A chart as data. The window and the exporter draw the same description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from labcoder.domain.codes import COLOURS
from labcoder.domain.tables import Table

INK = "ink"
"""Stands for black on paper, and for the text colour on screen."""
GREY = "#858585"
PALETTE = tuple(COLOURS.values())


class Stroke(Enum):
    SOLID = "solid"
    DASHED = "dashed"
    DOTTED = "dotted"
    DASH_DOT = "dashdot"


@dataclass(frozen=True)
class Bars:
    x: Sequence[float]
    heights: Sequence[float]
    width: float
    colour: str
    pattern: int = 0
    """Tells series apart without colour. 0 is plain."""
    label: str = ""
    floor: float = 0

    def fill(self, background: str) -> str:
        """Paler than the outline, so that error bars stay visible inside."""
        return blend(background, self.colour, 0.35)


@dataclass(frozen=True)
class Whiskers:
    """Vertical bars from `start` to `end`. One-sided ones are capped only at the end."""

    x: Sequence[float]
    start: Sequence[float]
    end: Sequence[float]
    cap: float
    colour: str = INK
    one_sided: bool = False
    label: str = ""

    def strokes(self) -> list[tuple[tuple[float, float], tuple[float, float]]]:
        """Pairs of x and pairs of y for each straight piece."""
        pieces = []
        for x, start, end in zip(self.x, self.start, self.end, strict=True):
            across = (x - self.cap / 2, x + self.cap / 2)
            pieces += [((x, x), (start, end)), (across, (end, end))]
            pieces += [] if self.one_sided else [(across, (start, start))]
        return pieces


@dataclass(frozen=True)
class Points:
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    faint: bool = False
    cross: bool = False
    label: str = ""


@dataclass(frozen=True)
class Line:
    x: Sequence[float]
    y: Sequence[float]
    colour: str = INK
    stroke: Stroke = Stroke.SOLID
    label: str = ""


@dataclass(frozen=True)
class Band:
    """A level across the whole panel, shaded `margin` to each side."""

    level: float
    margin: float
    label: str = ""


@dataclass(frozen=True)
class Cut:
    """An upright line across the whole panel, which the window may let the user drag."""

    x: float
    label: str = ""


@dataclass(frozen=True)
class Cells:
    """A grid with row 0 at the top. Cell (row, column) is centred on x = column, y = -row."""

    texts: Sequence[Sequence[str]]
    shades: Sequence[Sequence[float]]
    label: str = ""

    def painted(self, dark: bool = False) -> list[tuple[int, int, str, str, str]]:
        """x, y, text, fill and text colour of each cell."""
        empty, full = ("#2E343C", "#1F74B8") if dark else ("#F0F6FB", "#005A96")
        return [
            (
                column,
                -row,
                text,
                blend(empty, full, shade),
                "#FFFFFF" if dark or shade > 0.6 else "#111111",
            )
            for row, (texts, shades) in enumerate(zip(self.texts, self.shades, strict=True))
            for column, (text, shade) in enumerate(zip(texts, shades, strict=True))
        ]


Mark = Bars | Whiskers | Points | Line | Band | Cut | Cells


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] | None = None
    """Named places; None for numbers."""

    @classmethod
    def of_names(cls, label: str, names: Sequence[str]) -> "Axis":
        return cls(label, -0.6, len(names) - 0.4, list(enumerate(names)))


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]

    @property
    def is_grid(self) -> bool:
        return any(isinstance(mark, Cells) for mark in self.marks)


@dataclass(frozen=True)
class Chart:
    name: str
    """Also the start of its file names."""
    panels: Sequence[Panel]
    table: Table
    caption: str
    title: str = ""
    """Above all panels."""

    def retitled(self, title: str, x: str | None, y: str | None) -> "Chart":
        """A single panel's title gives way to the new one. None keeps the axes' names."""
        panels = [
            replace(
                panel,
                title=panel.title if len(self.panels) > 1 else "",
                x=replace(panel.x, label=panel.x.label if x is None else x),
                y=replace(panel.y, label=panel.y.label if y is None else y),
            )
            for panel in self.panels
        ]
        return replace(self, panels=panels, title=title)

    @property
    def legend(self) -> list[Mark]:
        """The first mark with each label."""
        marks: dict[str, Mark] = {}
        for panel in self.panels:
            for mark in panel.marks:
                marks.setdefault(mark.label, mark)
        return [mark for label, mark in marks.items() if label]


def series_colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def series_stroke(index: int) -> Stroke:
    """Tells lines apart without colour."""
    return (Stroke.SOLID, Stroke.DASHED, Stroke.DASH_DOT, Stroke.DOTTED)[index % len(Stroke)]


def blend(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
