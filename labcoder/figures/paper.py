"""The sizes and formats that journals ask for."""

from enum import StrEnum

DPI = 300


class FileFormat(StrEnum):
    PDF = "pdf"
    SVG = "svg"
    PNG = "png"


class Width(StrEnum):
    SINGLE = "single"
    ONE_AND_A_HALF = "one-and-a-half"
    DOUBLE = "double"

    @property
    def millimetres(self) -> int:
        return {"single": 86, "one-and-a-half": 129, "double": 178}[self.value]
