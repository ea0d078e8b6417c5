"""Writing tables that a spreadsheet program shows as they are."""

import csv
import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.tables import Cell, Table

TABLE_SUFFIXES = (".xlsx", ".csv")
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767
_FORMULA = re.compile(r"[=@]|[+-](?!\d*\.?\d+$)")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise UserError(f"The name {path.name} must end in .xlsx or .csv.")


def write_table(path: Path, table: Table, on_progress: OnProgress = ignore_progress) -> None:
    """Row by row, so that a table need not fit into memory."""
    check_table_name(path)
    with _replacing(path) as partial:
        (_csv if path.suffix.lower() == ".csv" else _xlsx)(partial, table, on_progress)


def write_file(path: Path, content: bytes, private: bool = False) -> None:
    """A private one is its owner's."""
    with _replacing(path, private) as partial:
        partial.write_bytes(content)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def _replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """An older file is replaced only once the new one is whole, and on the disk."""
    partial = path.with_name(f".{path.name}.partial")
    with explained_file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(0o600 if private else 0o666)
            yield partial
            flush_to_disk(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _rows(table: Table, on_progress: OnProgress) -> Iterator[Sequence[Cell]]:
    for number, row in enumerate(itertools.chain([table.header], table.rows)):
        if number % 1000 == 0:
            on_progress(number / (len(table.rows) + 1))
        yield row


def _csv(path: Path, table: Table, on_progress: OnProgress) -> None:
    # Without the byte order mark Excel garbles umlauts.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_guarded, row) for row in _rows(table, on_progress))


def _guarded(cell: Cell) -> Cell:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _xlsx(path: Path, table: Table, on_progress: OnProgress) -> None:
    import xlsxwriter  # Slow to import.

    if len(table.rows) >= _EXCEL_ROWS:
        raise UserError("The table has more rows than an Excel sheet can hold. Export it as CSV.")
    # Beside the file, or the text would pass through the system's folder for temporary files.
    with tempfile.TemporaryDirectory(prefix=path.name, dir=path.parent) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch}
        try:
            with xlsxwriter.Workbook(path, options) as workbook:
                _fill(workbook, table, on_progress)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def _fill(workbook: Any, table: Table, on_progress: OnProgress) -> None:
    sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
    for number, row in enumerate(_rows(table, on_progress)):
        for column, cell in enumerate(row):
            if isinstance(cell, str) and len(cell) > _EXCEL_CHARACTERS:
                raise UserError("A text is longer than an Excel cell can hold. Export it as CSV.")
            if isinstance(cell, int | float):
                sheet.write_number(number, column, cell)
            elif cell:
                sheet.write_string(number, column, cell, None if number else bold)
    top = itertools.islice(table.rows, 200)
    for column, cells in enumerate(zip(table.header, *top, strict=True)):
        longest = max(len(cell) if isinstance(cell, str) else 8 for cell in cells)
        sheet.set_column(column, column, min(longest + 2, 80))
    sheet.freeze_panes(1, 0)
