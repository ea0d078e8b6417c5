"""Finding the table in a CSV file or workbook: its sheet, header and rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name, fold, unused_name
from labcoder.formats.files import File
from labcoder.formats.grids import TEXT_NAMES, Row, read_grids

_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt")
_HEADER_SEARCH = 30
_QUALTRICS = {
    "startdate": "startdatum",
    "enddate": "enddatum",
    "responseid": "antwort-id",
    "recordeddate": "aufzeichnungsdatum",
}
"""Its own columns, whose titles the row of question texts repeats in the survey's language."""


@dataclass(frozen=True)
class Sheet:
    path: File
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
    path: File, name: str | None = None, header_row: int | None = None, expected: Iterable[str] = ()
) -> Sheet:
    """The header is the given row, else that with most `expected` names, else the first full one.

    Of several sheets the named one is read, else the first that has the expected names.
    """
    grids = read_grids(path)
    in_file = tuple(filter(None, grids))
    if name and in_file:
        name = find_name(name, grids, "sheet", path.name)
        grids = {name: grids[name]}
    wanted = {fold(column) for column in expected} or set(TEXT_NAMES)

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


def _below(path: File, header: Row, rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """The columns' names and the rows of data."""
    titles = list(map(fold, header.cells))
    # A header that comes again, as where two tables were pasted together, is not data.
    body = [r for r in rows if r.number > header.number and list(map(fold, r.cells)) != titles]
    body = _without_qualtrics(header, body)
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


def _without_qualtrics(header: Row, body: list[Row]) -> list[Row]:
    """Under its header Qualtrics puts the questions' texts, and in CSV a row of their ids."""
    for number, row in enumerate(body[:2], start=1):
        if any(cell.startswith('{"ImportId"') for cell in row.cells):
            return body[number:]
    for title, cell in zip(header.cells, body[0].cells if body else (), strict=False):
        title, cell = fold(title), fold(cell).replace(" ", "")
        first = title in _QUALTRICS and cell in (title, _QUALTRICS[title])
        if first or (title, cell) == ("v1", "responseid"):
            return body[1:]
    return body
