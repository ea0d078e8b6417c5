"""Reading CSV files and workbooks as rows of text."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.names import find_name, fold, unused_name
from labcoder.formats.plain_text import MAX_FILE_BYTES, read_text

DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_NAMES = ("text", "sentence", "sentences", "answer", "response", "satz", "antwort")
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt")
_HEADER_SEARCH = 30
_SEPARATOR_HINT = re.compile(r'\A"?sep=(.)"?\n', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"\A'(?=[=+@-])")

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet program shows it."""
    cells: Sequence[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str
    """Empty for a CSV file."""
    in_file: tuple[str, ...]
    """The names of the workbook's sheets that hold anything."""
    header_row: int
    columns: tuple[str, ...]
    rows: Sequence[Row]
    source: str = ""
    """The file's path from the imported folder on."""

    def has(self, column: str) -> bool:
        return fold(column) in map(fold, self.columns)

    def find(self, column: str) -> int:
        return self.columns.index(find_name(column, self.columns, "column", self.path.name))

    def cells(self, column: str) -> list[str]:
        index = self.find(column)
        return [row.cells[index] for row in self.rows]

    def with_text_in(self, column: str) -> "Sheet":
        """Also without closing lines of totals, whose numbers are nobody's labels."""
        index = self.find(column)
        rows = [row for row in self.rows if row.cells[index]]
        while rows and fold(rows[-1].cells[index]).rstrip(":") in _TOTALS:
            rows.pop()
        return replace(self, rows=rows)

    def error(self, row: Row, problem: str) -> UserError:
        return UserError(f"{self.path.name}, row {row.number}: {problem}")


def read_sheet(
    path: Path, name: str | None = None, header_row: int | None = None, expected: Iterable[str] = ()
) -> Sheet:
    """The header is the given row, else that with most `expected` names, else the first full one.

    Of several sheets the named one is read, else the first that has the expected names.
    """
    grids = _read_grids(path)
    in_file = tuple(filter(None, grids))
    if name and in_file:
        name = find_name(name, grids, "sheet", path.name)
        grids = {name: grids[name]}
    wanted = {fold(column) for column in expected}

    def matches(row: Row) -> int:
        return len(wanted & set(map(fold, row.cells)))

    if not grids:
        raise UserError(f"{path.name} is empty.")
    name = max(grids, key=lambda sheet: max(map(matches, grids[sheet][:_HEADER_SEARCH])))
    rows = grids[name]
    top = rows[:_HEADER_SEARCH]
    if header_row is not None:
        header = next((row for row in rows if row.number >= header_row), rows[-1])
    elif any(map(matches, top)):
        header = max(top, key=matches)
    else:
        usual = Counter(len(row.cells) for row in rows[::-1]).most_common(1)[0][0]
        widest = max((_filled(row) for row in top if len(row.cells) <= max(usual, 2)), default=1)
        header = next(row for row in top if _filled(row) >= max(min(2, widest), 0.7 * widest))
    return Sheet(path, name, in_file, header.number, *_below(path, header, rows))


def _below(path: Path, header: Row, rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """The columns' names and the rows of data."""
    titles = list(map(fold, header.cells))
    # A header that comes again, as where two tables were pasted together, is not data.
    body = [r for r in rows if r.number > header.number and list(map(fold, r.cells)) != titles]
    if not body:
        raise UserError(f"{path.name} has no rows below its header (row {header.number}).")
    width = len(header.cells)
    for row in body:
        if any(row.cells[width:]):
            raise UserError(
                f"{path.name}, row {row.number} has more cells than the header. Put quotation "
                "marks around text that holds the separator, or save the table as xlsx."
            )
    padded = [Row(row.number, [*row.cells, *[""] * (width - len(row.cells))]) for row in body]
    used = [i for i in range(width) if header.cells[i] or any(row.cells[i] for row in padded)]
    columns: list[str] = []
    for index in used:
        title = " ".join(header.cells[index].split()) or f"Column {index + 1}"
        columns.append(unused_name(title, set(map(fold, columns))))
    kept = [Row(row.number, [row.cells[index] for index in used]) for row in padded]
    return tuple(columns), kept


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _read_grids(path: Path) -> dict[str, list[Row]]:
    """The rows that are not empty, of the sheets that are not."""
    if path.suffix.lower() in WORKBOOKS:
        grids = _read_workbook(path)
    elif path.suffix.lower() in (*DELIMITED, ".txt"):
        grids = {"": _read_delimited(path)}
    else:
        raise UserError(f"{path.name} is not a table. Save it as xlsx or CSV.")
    filled = {
        name: [Row(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)]
        for name, grid in grids.items()
    }
    return {name: rows for name, rows in filled.items() if rows}


def _read_workbook(path: Path) -> dict[str, list[list[str]]]:
    with explained_file_errors(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
        content = io.BytesIO(path.read_bytes())
    try:
        grids, merges = {}, path.suffix.lower() != ".ods"
        with load_workbook(content) as workbook:
            # Hidden sheets come last, as the first sheet that fits is the one read.
            listed = sorted(
                workbook.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible
            )
            for name in (entry.name for entry in listed):
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
                grid = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                # A cell merged downwards, such as a document's name, belongs to each of its rows.
                for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
                    for row in grid[top + 1 : bottom + 1]:
                        row[left : left + 1] = grid[top][left : left + 1]
                grids[name] = grid
    except (CalamineError, OSError) as error:
        raise UserError(
            f"{path.name} is damaged, has a password, or is not a workbook. "
            "Open it in a spreadsheet program and save it as xlsx without a password."
        ) from error
    return grids


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if not value.is_integer() else str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value).replace("\r\n", "\n").strip()


def _read_delimited(path: Path) -> list[list[str]]:
    text = read_text(path)
    hint = _SEPARATOR_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint else max("\t;,|", key=lambda mark: _fit(text[:200_000], mark))
    # Strict, since a stray quotation mark would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    grid: list[list[str]] = []
    try:
        for row in reader:
            grid.append([_FORMULA_GUARD.sub("", cell.strip()) for cell in row])
    except csv.Error as error:
        raise UserError(
            f"{path.name}, row {len(grid) + 1} has a quotation mark that is not closed at the end "
            "of its cell. Correct it, or save the table as xlsx."
        ) from error
    return grid


def _fit(text: str, separator: str) -> tuple[bool, float]:
    """How well a separator cuts the text into rows of equal width, one of them a header."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = [row for row in reader if any(cell.strip() for cell in row)]
    widths = Counter(map(len, rows))
    uncut = widths.pop(1, 0)
    if widths:
        width, times = widths.most_common(1)[0]
        first = next(index for index, row in enumerate(rows) if len(row) == width)
        # Under a lone heading, rows that are cut in mid-sentence are one column of prose.
        above = [fold(row[0]) for row in rows[:first] if len(row) == 1]
        prose = above and (rows[first][-1].endswith(".") or above[-1] in TEXT_NAMES)
        if not prose and times >= uncut - first:
            return True, times + width / 1000
    return False, uncut
