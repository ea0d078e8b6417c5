"""Writing tables that a spreadsheet program shows as they are."""

import csv
import io
import re
from pathlib import Path

import xlsxwriter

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
    check_table_name(path)
    is_csv = path.suffix.lower() == ".csv"
    write_file(path, _csv(table) if is_csv else _xlsx(table, on_progress))


def write_file(path: Path, content: bytes, private: bool = False) -> None:
    """An older file is replaced only once the new one is whole. A private one is its owner's."""
    partial = path.with_name(f".{path.name}.partial")
    with explained_file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(0o600 if private else 0o666)
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _csv(table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in (table.header, *table.rows))
    # Without the byte order mark Excel garbles umlauts.
    return text.getvalue().encode("utf-8-sig")


def _guarded(cell: Cell) -> Cell:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _xlsx(table: Table, on_progress: OnProgress) -> bytes:
    if len(table.rows) >= _EXCEL_ROWS:
        raise UserError("The table has more rows than an Excel sheet can hold. Export it as CSV.")
    content = io.BytesIO()
    # In memory, or the text would pass through the system's folder for temporary files.
    workbook = xlsxwriter.Workbook(content, {"in_memory": True})
    sheet = workbook.add_worksheet()
    bold = workbook.add_format({"bold": True})
    for number, row in enumerate((table.header, *table.rows)):
        if number % 1000 == 0:
            on_progress(number / (len(table.rows) + 1))
        for column, cell in enumerate(row):
            if isinstance(cell, str) and len(cell) > _EXCEL_CHARACTERS:
                raise UserError("A text is longer than an Excel cell can hold. Export it as CSV.")
            if isinstance(cell, int | float):
                sheet.write_number(number, column, cell)
            elif cell:
                sheet.write_string(number, column, cell, None if number else bold)
    for column, cells in enumerate(zip(table.header, *table.rows[:200], strict=True)):
        longest = max(len(cell) if isinstance(cell, str) else 8 for cell in cells)
        sheet.set_column(column, column, min(longest + 2, 80))
    sheet.freeze_panes(1, 0)
    workbook.close()
    return content.getvalue()
