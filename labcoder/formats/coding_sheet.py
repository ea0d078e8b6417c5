"""An Excel sheet for a coder who has no labcoder, and reading it back."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import xlsxwriter

from labcoder.domain.codes import Code, Item, is_scale_of, item_levels
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold, unused_name
from labcoder.domain.packets import Work
from labcoder.formats.files import DAMAGE
from labcoder.formats.grids import Row
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.writing import write_file

ROW_ID, TEXT, MEMO = "row id", "text", "memo"
_OWN = (ROW_ID, "document", "item", TEXT, MEMO)
_ID = re.compile(r"r([0-9a-f]{16})-([0-9a-f]{16})-([0-9a-f]{8})")
_MODIFIED = re.compile(rb"<dcterms:modified[^>]*>(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)")
_EXCEL_CHARACTERS, _LIST_CHARACTERS = 32_767, 255
_HOW = (
    "Fill in the sheet “Coding” on your own, without looking at anyone else’s labels. Give every "
    "row a value in each code’s column: yes or no (or 1 or 0), or one of the code’s levels. For "
    "a yes/no code you may instead put an x only where it applies. You can add a memo, sort whole "
    "rows and filter them. Leave the headings and the column “row id” as they are. Each coder "
    "needs a file of her own, since this one’s labels are stored under the name above."
)


@dataclass(frozen=True)
class FilledSheet:
    sheet: Sheet
    """Only the rows that have an id."""
    handout: int
    segments: Sequence[int]
    """One for each row."""
    saved: str
    """When, in UTC and ISO 8601. Empty where the file does not say."""


def column_names(codes: Sequence[Code]) -> dict[int, str]:
    names: dict[int, str] = {}
    for code in codes:
        names[code.id] = unused_name(code.name, {*_OWN, *map(fold, names.values())})
    return names


def write_coding_sheet(path: Path, work: Work) -> None:
    content = io.BytesIO()
    # In memory, or the text would pass through the system's folder for temporary files.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        # As text, or Excel makes a date of the level “1-2” and a formula of the memo “- unsure”.
        wrap = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        bold = book.add_format({"bold": True, "bottom": 1})
        _write_rows(book.add_worksheet("Coding"), work, bold, wrap)
        _write_codebook(book.add_worksheet("Codebook"), work, bold, wrap)
    write_file(path, content.getvalue())


def read_coding_sheet(path: Path) -> FilledSheet:
    sheet = read_sheet(path, expected=[ROW_ID, TEXT, MEMO])
    if not sheet.has(ROW_ID):
        raise UserError(
            f"{path.name} has no column “{ROW_ID}”, so it is not a sheet that labcoder sent out. "
            "To bring in any other table with labels, import it on the Documents page."
        )
    texts = sheet.cells(TEXT) if sheet.has(TEXT) else [""] * len(sheet.rows)
    found: dict[int, tuple[Row, int, int, str]] = {}
    for row, cell, text in zip(sheet.rows, sheet.cells(ROW_ID), texts, strict=True):
        if parts := _ID.fullmatch(cell.lower()):
            handout, segment, checksum = (int(part, 16) for part in parts.groups())
            if segment in found and found[segment][0].cells != row.cells:
                raise sheet.error(row, f"it has the same id as row {found[segment][0].number}.")
            found[segment] = (row, handout, checksum, text)
        elif cell or (text and row is not sheet.rows[-1]):
            raise sheet.error(row, f"its “{ROW_ID}” was changed. Copy it from the sheet as sent.")
    if len({handout for _, handout, _, _ in found.values()}) != 1:
        raise UserError(f"{path.name} must hold the rows of exactly one sheet that was sent out.")
    checksums = {checksum for _, _, checksum, _ in found.values()}
    for row, _, checksum, text in found.values():
        # A corrected typo is harmless. Another row's text means that the labels have moved too.
        if text and checksum != _checksum(text) in checksums:
            raise sheet.error(
                row,
                f"its text belongs to another “{ROW_ID}”, as happens when only some columns are "
                "sorted. Undo that sorting, or the labels would land on the wrong sentences.",
            )
    rows = [row for row, *_ in found.values()]
    kept = replace(sheet, rows=rows)
    return FilledSheet(kept, next(iter(found.values()))[1], list(found), _saved(path))


def _saved(path: Path) -> str:
    """From inside a workbook, since e-mail gives the file itself a new time."""
    if not zipfile.is_zipfile(path):
        return ""
    try:
        with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as part:
            found = _MODIFIED.search(part.read(100_000))
    except (KeyError, *DAMAGE):
        return ""
    return found[1].decode() if found else ""


def _checksum(text: str) -> int:
    return zlib.crc32(fold(text).encode())


def _write_rows(sheet: Any, work: Work, bold: object, wrap: object) -> None:
    items = {item.id: item for item in work.items}
    order = {id_: number for number, id_ in enumerate([None, *items])}
    rows = [
        (document.name, segment)
        for document in work.documents
        for segment in document.segments
        if segment.origin not in work.left_out and segment.text not in work.left_out_texts
    ]
    rows.sort(key=lambda pair: order[pair[1].item])
    front = {"document": 14, **({"item": 10} if items else {}), TEXT: 90}
    names = column_names(work.codes).values()
    widths = {**front, **{name: max(len(name) + 4, 12) for name in names}, MEMO: 40, ROW_ID: 12}
    for column, (name, width) in enumerate(widths.items()):
        sheet.set_column(column, column, width, None if name == ROW_ID else wrap)
        sheet.write_string(0, column, name, bold)
    spans: dict[int | None, tuple[int, int]] = {}
    for number, (document, segment) in enumerate(rows, start=1):
        if len(segment.text) > _EXCEL_CHARACTERS:
            raise UserError("A text is longer than an Excel cell can hold. Send a packet instead.")
        item = items[segment.item].name if segment.item else ""
        for column, text in enumerate([document, *([item] if items else []), segment.text]):
            sheet.write_string(number, column, text)
        id_ = f"r{work.id:016x}-{segment.id:016x}-{_checksum(segment.text):08x}"
        sheet.write_string(number, len(widths) - 1, id_)
        spans[segment.item] = (spans.get(segment.item, (number,))[0], number)
    for column, code in enumerate(work.codes, start=len(front)):
        for own, (first, last) in spans.items():
            _offer(sheet, (first, column, last, column), _levels(code, items.get(own or 0)))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(widths) - 1)


def _offer(sheet: Any, cells: tuple[int, int, int, int], levels: Sequence[str]) -> None:
    """A drop-down list, where Excel's plain kind can hold the levels."""
    listed = ",".join(levels)
    if len(listed) <= _LIST_CHARACTERS and not set("".join(levels)) & set(',"='):
        sheet.data_validation(*cells, {"validate": "list", "source": levels, "show_error": False})


def _levels(code: Code, item: Item | None) -> list[str]:
    return [code.levels[index] for index in item_levels(code, item)]


def _write_codebook(sheet: Any, work: Work, bold: object, wrap: object) -> None:
    names: Mapping[int, str] = column_names(work.codes)
    lines = [(work.title, ""), ("For", work.coder.name), ("How to fill it in", _HOW)]
    for code in work.codes:
        by_item = any(is_scale_of(code, item) for item in work.items)
        levels = "" if by_item else "; ".join(code.levels)
        titles = ("Levels", "Summary", "Definition", "Rules", "Examples")
        entry = zip(titles, (levels, *astuple(code.wording)), strict=True)
        lines += [("", ""), (names[code.id], ""), *(line for line in entry if line[1])]
    for item in work.items:
        texts = {"Levels": "; ".join(item.levels), "Task": item.task, "Rubric": item.rubric}
        lines += [("", ""), (f"Item {item.name}", ""), *(line for line in texts.items() if line[1])]
    sheet.set_column(0, 0, 24, wrap)
    sheet.set_column(1, 1, 110, wrap)
    for number, (title, text) in enumerate(lines):
        sheet.write_string(number, 0, title, bold if title and not text else wrap)
        sheet.write_string(number, 1, text)
