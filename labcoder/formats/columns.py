"""What each column of a table means."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.imports import NewItem
from labcoder.domain.names import fold
from labcoder.domain.sampling import Side
from labcoder.formats.grids import TEXT_NAMES
from labcoder.formats.label_columns import guess_kind
from labcoder.formats.scales import is_number
from labcoder.formats.sheets import Sheet

SCORE = "score"
"""The name of a scale that no column names."""
SIDES = {
    **dict.fromkeys(("train", "training"), Side.TRAINING),
    **dict.fromkeys(("validation", "valid", "val", "dev"), Side.VALIDATION),
    **dict.fromkeys(("test", "hold-out", "holdout"), Side.HOLD_OUT),
}
_USUAL_NAMES = {
    "text": TEXT_NAMES,
    "document": (
        *("document", "note", "file", "respondent", "responseid", "student", "dokument"),
        *("student id", "respondent id", "participant", "participant id", "schüler", "person"),
    ),
    "coder": ("coder", "rater", "kodierer"),
    "item": ("item", "item id", "question", "aufgabe", "frage"),
    "split": ("split",),
}
_USUAL_LABELS = {
    **dict.fromkeys(("code", "label", "category")),
    **dict.fromkeys((SCORE, "points", "punkte"), CodeKind.SCALE),
}
_RATER = re.compile(
    r"(?<![^\W_])((?:rater|coder|scorer|grader|kodierer|bewerter|beurteiler)(?:in)?"
    r"(?:[ _.-]?\d{1,2}|[ _.-]?[a-f])|r\d)(?![^\W_])",
    re.IGNORECASE,
)


class FileIs(StrEnum):
    """What one table stands for."""

    ROWS = "rows"
    DOCUMENT = "document"
    ITEM = "item"


@dataclass(frozen=True)
class Columns:
    """Columns that are named nowhere here become attributes."""

    text: str
    document: str | None = None
    coder: str | None = None
    item: str | None = None
    split: str | None = None
    codes: Mapping[str, CodeKind | None] = field(default_factory=dict)
    """None leaves it to the values whether a code is yes/no or a category."""
    levels: tuple[str, ...] = ()
    """Of every scale, lowest first."""
    ignored: tuple[str, ...] = ()
    sentences: bool = False
    """Split each row into sentences."""
    all_coded: bool = False
    """In a column of marks, a document without any mark was coded too."""
    coded_by: str = ""
    """The coder of a table without a coder column; if empty, whoever is coding in the study."""
    raters: tuple[str, ...] = ()
    """Those of the `codes` that each hold one rater's labels for the code `rated`."""
    rated: str = SCORE
    file_is: FileIs | None = None
    """None leaves it to the tables' shape."""
    items: tuple[NewItem, ...] = ()
    """What is known of the items, from the study or a table of them."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """What the user says that unknown marks mean: yes, no or unread."""
    marked: frozenset[str] = frozenset()
    """Columns that hold only marks for yes, in all the tables of the import."""

    def __post_init__(self) -> None:
        names = [fold(name) for name in self.named]
        for name in self.named:
            if names.count(fold(name)) > 1:
                raise UserError(f"The column “{name}” was given two meanings. Choose one.")
        if self.file_is in (FileIs.DOCUMENT, FileIs.ITEM) and getattr(self, self.file_is):
            raise UserError(f"Either each file or a column names the {self.file_is}. Choose one.")

    @property
    def labellers(self) -> dict[str, tuple[str, str]]:
        """The code and the coder of each column that is one rater's."""
        found = rater_columns(name for name in self.codes if name not in self.raters)
        return found | {name: (self.rated, name) for name in self.raters}

    @property
    def named(self) -> list[str]:
        roles = (self.text, self.document, self.coder, self.item, self.split)
        return [name for name in (*roles, *self.codes, *self.ignored) if name]


def rater_columns(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Code and coder of columns such as “rater1” and “rater2”, or “QC coder A” and “QC coder B”."""
    found = {}
    for name in names:
        if rater := _RATER.search(name):
            code = f"{name[: rater.start()]} {name[rater.end() :]}".strip(" _.-:()")
            # “R1” alone may as well be a code's name.
            if code or len(rater[1]) > 2:
                found[name] = (code or SCORE, rater[1])
    sizes = Counter(fold(code) for code, _ in found.values())
    return {name: own for name, own in found.items() if sizes[fold(own[0])] > 1}


def usual_text_column(sheet: Sheet) -> str | None:
    return sheet.columns[0] if len(sheet.columns) == 1 else _usual(sheet, "text")


def guess_columns(sheet: Sheet) -> Columns:
    """A first proposal, for the user to check."""
    longest = max(sheet.columns, key=lambda column: sum(map(len, sheet.cells(column))))
    text = usual_text_column(sheet) or longest
    sheet = sheet.with_text_in(text)
    roles = {role: _usual(sheet, role) for role in _USUAL_NAMES if role != "text"}
    roles = {role: column for role, column in roles.items() if column != text}
    codes: dict[str, CodeKind | None] = {}
    raters = rater_columns(sheet.columns)
    rated = [cell for column in raters for cell in sheet.cells(column) if cell]
    for column in sheet.columns:
        cells = sheet.cells(column)
        if column == text or column in roles.values():
            continue
        if column in raters:
            kind = guess_kind(rated)
            numbered = 2 * sum(map(is_number, rated)) > len(rated)
            codes[column] = CodeKind.SCALE if kind is CodeKind.CATEGORY and numbered else kind
        elif fold(column) in _USUAL_LABELS:
            codes[column] = _USUAL_LABELS[fold(column)] or guess_kind(cells)
        elif any(cells) and guess_kind(cells) is CodeKind.PRESENCE and len(set(cells)) > 1:
            codes[column] = CodeKind.PRESENCE
    return Columns(
        text,
        roles.get("document"),
        roles.get("coder"),
        roles.get("item"),
        roles.get("split"),
        codes,
    )


def _usual(sheet: Sheet, role: str) -> str | None:
    present = {fold(column.replace("_", " ")): column for column in sheet.columns}
    return next((present[name] for name in _USUAL_NAMES[role] if name in present), None)
