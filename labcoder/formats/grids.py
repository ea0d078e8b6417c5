"""CSV files and workbooks as rows of text."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from python_calamine import CalamineError, CellError, PasswordError, SheetVisibleEnum, load_workbook

from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.formats.files import DAMAGE, File, has_office_password, read_bytes
from labcoder.formats.plain_text import MAX_FILE_BYTES, read_text
from labcoder.formats.workbook_limits import check_cells, check_unpacked

DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_NAMES = ("text", "sentence", "sentences", "answer", "response", "satz", "antwort")
_SEPARATOR_HINT = re.compile(r'\A"?sep=(.)"?\n', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"\A'(?=[=+@-])")

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet program shows it."""
    cells: Sequence[str]


def read_grids(path: File) -> dict[str, list[Row]]:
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


def _read_workbook(path: File) -> dict[str, list[list[str]]]:
    content = read_bytes(path, MAX_FILE_BYTES, "Split it into smaller files.")
    locked = UserError(f"{path.name} has a password. Save a copy without it.")
    if has_office_password(io.BytesIO(content)):
        raise locked
    try:
        is_ods = check_unpacked(path.name, content)
        return _sheets(path.name, content, merges=not is_ods)
    except PasswordError:
        raise locked from None
    except BaseException as error:
        # A panic in the reader's Rust code is no Exception, and its class cannot be imported.
        if isinstance(error, (CalamineError, *DAMAGE)) or type(error).__name__ == "PanicException":
            raise UserError(
                f"{path.name} is damaged or is not a workbook. "
                "Open it in a spreadsheet program and save it as xlsx."
            ) from None
        raise


def _sheets(file: str, content: bytes, merges: bool) -> dict[str, list[list[str]]]:
    grids, cells = {}, 0
    with load_workbook(io.BytesIO(content)) as workbook:
        # Hidden sheets come last, as the first sheet that fits is the one read.
        listed = sorted(
            workbook.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible
        )
        for name in (entry.name for entry in listed):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
            rows, columns = sheet.end or (0, 0)
            cells += (rows + 1) * (columns + 1)
            check_cells(file, cells)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            grid = [list(map(_as_text, row)) for row in values]
            # A cell merged downwards, such as a document's name, belongs to each of its rows.
            for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
                for row in grid[top + 1 : bottom + 1]:
                    row[left : left + 1] = grid[top][left : left + 1]
            grids[name] = grid
    return grids


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").strip()
    if isinstance(value, float):
        return f"{value:.15g}" if not value.is_integer() else str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return value.value if isinstance(value, CellError) else str(value)


def _read_delimited(path: File) -> list[list[str]]:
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
        # Many programs write tabs between cells and quote nothing.
        plain = [[cell.strip() for cell in line.split("\t")] for line in text.split("\n")]
        widths = {len(row) for row in plain if any(row)}
        if separator == "\t" and len(widths) == 1 and widths != {1}:
            return plain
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
