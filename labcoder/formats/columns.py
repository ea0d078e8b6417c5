"""What each column of a table means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.formats.label_columns import guess_kind
from labcoder.formats.sheets import TEXT_NAMES, Sheet

_USUAL_NAMES = {
    "text": TEXT_NAMES,
    "document": ("document", "note", "file", "respondent", "responseid", "student", "dokument"),
    "coder": ("coder", "rater", "kodierer"),
    "item": ("item", "question", "aufgabe"),
    "split": ("split",),
}
_USUAL_LABELS = {"code": None, "label": None, "category": None, "score": CodeKind.SCALE}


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

    def __post_init__(self) -> None:
        names = [fold(name) for name in self.named]
        for name in self.named:
            if names.count(fold(name)) > 1:
                raise UserError(f"The column “{name}” was given two meanings. Choose one.")

    @property
    def named(self) -> list[str]:
        roles = (self.text, self.document, self.coder, self.item, self.split)
        return [name for name in (*roles, *self.codes, *self.ignored) if name]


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
    for column in sheet.columns:
        cells = sheet.cells(column)
        if column == text or column in roles.values():
            continue
        if fold(column) in _USUAL_LABELS:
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
    present = {fold(column): column for column in sheet.columns}
    return next((present[name] for name in _USUAL_NAMES[role] if name in present), None)
