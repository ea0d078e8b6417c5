"""The sizes and formats that journals ask for."""

from dataclasses import dataclass
from enum import StrEnum

DPI = 300
SMALLEST, LARGEST = 50, 400
"""Millimetres."""


class FileFormat(StrEnum):
    PDF = "pdf"
    SVG = "svg"
    PNG = "png"


@dataclass(frozen=True)
class Size:
    """In millimetres."""

    width: int
    height: int | None = None
    """None leaves it to what the figure needs."""


class Width(StrEnum):
    SINGLE = "single"
    ONE_AND_A_HALF = "one-and-a-half"
    DOUBLE = "double"

    @property
    def size(self) -> Size:
        return Size({"single": 86, "one-and-a-half": 129, "double": 178}[self.value])
