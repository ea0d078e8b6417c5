"""Refusing a workbook that is small on disk and huge in memory, before it is loaded."""

import io
import re
from functools import reduce
from zipfile import ZipFile, is_zipfile

from labcoder.domain.errors import UserError
from labcoder.formats.files import read_member

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 30_000_000
"""From A1 to the last filled row and column, in all sheets together."""

_FILLED = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]{0,99}\s)?r=["']([A-Z]+)(\d+)["'][^<>]{0,199}(?<!/)>"""
)
_ODS_PLACE = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)\b(?!-)([^<>]*)>")
_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")


def check_unpacked(name: str, content: bytes) -> bool:
    """Returns whether it is an OpenDocument spreadsheet, whatever its name says."""
    if not (content.startswith(b"PK") and is_zipfile(io.BytesIO(content))):
        return False
    with ZipFile(io.BytesIO(content)) as archive:
        parts = [member for member in archive.infolist() if member.filename.endswith(".xml")]
        parts = [member for member in parts if not re.search("chart|Object", member.filename)]
        if sum(member.file_size for member in parts) > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Save the sheet "
                "that you need as a file of its own."
            )
        for member in parts:
            count = _ods_cells if member.filename == "content.xml" else _xlsx_cells
            check_cells(name, count(read_member(archive, member)))
        return any(member.filename == "content.xml" for member in parts)


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(
            f"{name} spans more than {MAX_CELLS:,} cells. Look for a stray entry far below or to "
            "the right of the table, or copy the table into a new file."
        )


def _xlsx_cells(xml: bytes) -> int:
    rows, letters = 0, set()
    for cell in _FILLED.finditer(xml):
        letters.add(cell[1][:9])
        rows = max(rows, int(cell[2][:18]))
    columns = (reduce(lambda n, letter: 26 * n + letter - ord("@"), own, 0) for own in letters)
    return rows * max(columns, default=0)


def _ods_cells(xml: bytes) -> int:
    row = column = rows = columns = 0
    for place in _ODS_PLACE.finditer(xml):
        repeats = int(found[1]) if (found := _REPEATS.search(place[2])) else 1
        if place[1] == b"table":
            row = 0
        elif place[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in place[2]:
                rows, columns = max(rows, row), max(columns, column)
    return rows * columns
