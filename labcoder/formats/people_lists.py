"""Rosters and consent lists: a table, or a name on each line."""

import re
from collections.abc import Sequence
from pathlib import Path

from labcoder.domain.codes import YES
from labcoder.domain.errors import UserError
from labcoder.domain.people import Person
from labcoder.formats.grids import Row, read_grids
from labcoder.formats.label_columns import MARKS
from labcoder.formats.plain_text import read_text
from labcoder.text.name_words import plain

_WHO = r"(?:students?|pupils?|participants?|learners?|schuler(?:in|innen)?|teilnehmer(?:in|innen)?)"
_TITLES = {
    "given": rf"{_WHO}?(?:(?:first|given|middle|fore)(?:names?)?|vornamen?)",
    "family": rf"{_WHO}?(?:(?:last|family|sur)(?:names?)?|nachname|familienname|zuname)",
    "other": r"(?:preferred|nick|chosen|sortable|short|ruf|spitz)(?:first)?name|(?:lab)?partner\d?",
    "whole": rf"{_WHO}?(?:full|display|vollstandiger)?(?:names?|namen)|{_WHO}|person|roster",
    "id": r".*(?:id|mail(?:address|adresse)?|login|matrikel\w*|kennung)|id\w*|(?:user|benutzer)\w*"
    rf"|{_WHO}(?:number|no|nr|nummer)|(?:file|datei)(?:name)?|document|dokument|respondent",
    "consent": r"(?!.*(?:refus|withdr|declin|widerr)|no|kein|not|dis)"
    r".*(?:consent|einwillig|einverst|zustimm|agree|permission|optin).*",
}
_NOT_PEOPLE = ("pointspossible", "studenttest", "teststudent")
"""Rows that Canvas adds to a gradebook."""
_ANSWERS = {
    **{mark: level == YES for mark, level in MARKS.items()},
    **dict.fromkeys(("agree", "i agree", "i consent", "given", "granted", "erteilt"), True),
    **dict.fromkeys(
        ("", "na", "n/a", "-", "declined", "refused", "withdrawn", "widerrufen"), False
    ),
}
_SAID = _ANSWERS.keys() - {"", "na", "n/a", "-", "1"}


def read_people(path: Path, consent: bool = False) -> tuple[Person, ...]:
    """With `consent`, a column of yes and no says who consents. Without one, all listed do."""
    if path.suffix.lower() == ".txt":
        lines = enumerate(read_text(path).splitlines(), start=1)
        cut = ((number, re.split(r"\s*[\t;,]\s*", line.strip())) for number, line in lines)
        grids = [[Row(number, cells) for number, cells in cut if any(cells)]]
    else:
        grids = list(read_grids(path).values())
    # Another sheet may list those who declined.
    if consent and len(grids) > 1:
        raise UserError(f"{path.name} has several sheets. Keep only the list of consents.")
    people = [person for rows in grids for person in _people(path, rows, consent)]
    if not people:
        raise UserError(f"{path.name} lists nobody. It needs a name or an id in each row.")
    return tuple(dict.fromkeys(people))


def _people(path: Path, rows: list[Row], consent: bool) -> list[Person]:
    def titled(row: Row) -> int:
        return sum(map(bool, _kinds(row))) if set(_kinds(row)) - {"", "consent"} else 0

    header = max(rows[:30], key=titled, default=None)
    kinds = _kinds(header) if header and titled(header) else []
    body = [row for row in rows if row.number > header.number] if header and kinds else rows
    answers = _answers(path, kinds, body) if consent else None
    people = []
    for row in body:
        cells = list(row.cells) if kinds else _unmarked(row.cells)
        own = _fitted(kinds, cells)
        parts = {
            kind: [cell for cell, its in zip(cells, own, strict=True) if its == kind and cell]
            for kind in _TITLES
        }
        whole = [cell for cell in parts["whole"] if not _is_id(cell)]
        ids = (*parts["id"], *filter(_is_id, parts["whole"]))
        name = " ".join(parts["given"] + (parts["family"] or whole)) if parts["given"] else ""
        name = name or " ".join(whole or parts["family"])
        said = row.cells[answers].lower() if answers is not None and row.cells[answers:] else ""
        consents = answers is None or _ANSWERS[said]
        if (name or ids) and _title(name) not in _NOT_PEOPLE:
            people.append(Person(name, ids, consents))
            others = () if consent else (*parts["other"], *(whole if parts["family"] else ()))
            people += [Person(other) for other in others]
    return people


def _answers(path: Path, kinds: Sequence[str], rows: Sequence[Row]) -> int | None:
    """The column that says who consents. Nothing is guessed, since that decides who is studied."""

    def cells(index: int) -> list[str]:
        return [row.cells[index].lower() if row.cells[index:] else "" for row in rows]

    width = max((len(row.cells) for row in rows), default=0)
    titled = [index for index, kind in enumerate(kinds) if kind == "consent"]
    untitled = (index for index in range(1, width) if not kinds[index:] or not kinds[index])
    marked = [index for index in untitled if set(cells(index)) & _SAID]
    found = [index for index in titled if set(cells(index)) <= _ANSWERS.keys()]
    # Without a header, one column of yes and no beside the names can only mean consent.
    plain_list = not kinds and len(marked) == 1 and set(cells(marked[0])) <= _ANSWERS.keys()
    if len(found) > 1 or (marked and not titled and not plain_list):
        raise UserError(
            f"{path.name}: it is not clear which column says who consents. Call that column "
            "“consent”, with yes or no in it, and remove other columns of yes and no."
        )
    if titled and not found:
        row, said = next(
            p for p in zip(rows, cells(titled[0]), strict=True) if p[1] not in _ANSWERS
        )
        raise UserError(
            f"{path.name}, row {row.number}: “{said[:40]}” is neither yes nor no. Correct the cell."
        )
    return next(iter(found or marked), None)


def _unmarked(cells: Sequence[str]) -> list[str]:
    return [cell for index, cell in enumerate(cells) if not index or cell.lower() not in _ANSWERS]


def _fitted(kinds: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Cells beyond the header belong to a name that has a comma in it."""
    return [*kinds, *["whole"] * len(cells)][: len(cells)]


def _kinds(row: Row) -> list[str]:
    titles = map(_title, row.cells)
    return [
        next((kind for kind, form in _TITLES.items() if _is_title(form, title, cell)), "")
        for title, cell in zip(titles, row.cells, strict=True)
    ]


def _is_title(form: str, title: str, cell: str) -> bool:
    # “David” and “Ida” are no titles for a column of ids.
    if form is _TITLES["id"] and (title.endswith("id") or title.startswith("id")):
        return bool(re.search(r"(?i:\b|_|net|user|student|response)(?i:id)(?:\b|_)|I[Dd]$", cell))
    return "@" not in cell and bool(re.fullmatch(form, title))


def _title(cell: str) -> str:
    return re.sub(r"[\W_]", "", plain(cell))


def _is_id(cell: str) -> bool:
    is_file = re.search(r"\w\.[a-z]{2,4}$", cell)
    return bool(is_file or (re.search(r"\d|@", cell) and " " not in cell))
