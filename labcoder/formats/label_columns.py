"""Reading a table's column of labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from labcoder.domain.codes import NO, PRESENCE_LEVELS, YES, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.imports import NewCode
from labcoder.domain.names import natural_order
from labcoder.domain.phrases import quoted
from labcoder.formats.scales import MAX_LEVELS, even_scale, is_number, level_key
from labcoder.formats.sheets import Sheet

_CROSSES = ("x", "✓", "✔")
MARKS = dict.fromkeys(("1", "yes", "y", "ja", "j", "true", "wahr", *_CROSSES), YES)
MARKS |= dict.fromkeys(("0", "no", "n", "nein", "false", "falsch"), NO)
_MISSING = ("", "na", "n/a", "#n/a", "#nv", "nan")
_ERROR = re.compile(r"#(?:[a-z/0_]{3,12}[!?]|spill|calc)|err:\d{3}")
_TOLD_YES, _TOLD_NO = "Told yes", "Told no"
"""In the place of unknown marks. No cell has such a key, since keys are in lower case."""
MEANINGS = {"yes": _TOLD_YES, "no": _TOLD_NO, "unread": "na"}
_KNOWN = MARKS | {_TOLD_YES: YES, _TOLD_NO: NO}


class UnknownMark(UserError):
    """The user can say which of the `MEANINGS` it has."""

    def __init__(self, message: str, mark: str) -> None:
        super().__init__(message)
        self.mark = mark


@dataclass(frozen=True)
class LabelColumn:
    code: NewCode
    levels: Sequence[str | None]
    """One for each row of the sheet."""
    keys: Sequence[str]

    def is_blank(self, row: int) -> bool:
        """Unlike “NA”, which says that there is no label."""
        return not self.keys[row]

    def only_marks(self, rows: Iterable[int], all_coded: bool) -> bool:
        """Whether a coder's blank means no: the column never says no, or she uses crosses."""
        if self.code.kind is not CodeKind.PRESENCE:
            return False
        said = {own for own, key in zip(self.levels, self.keys, strict=True) if key != _TOLD_NO}
        said -= {None}
        own = {self.keys[row] for row in rows if self.levels[row]} - {_TOLD_NO, _TOLD_YES}
        never_no = PRESENCE_LEVELS[NO] not in said and (bool(said) or all_coded)
        return never_no or bool(own and own <= set(_CROSSES))


def guess_kind(cells: Sequence[str], marks: Collection[str] = ()) -> CodeKind:
    """A column that is mostly marks is yes/no, so that a stray value in it is asked about."""
    keys = {cell: level_key(cell) for cell in set(cells)}
    unsaid = {*_MISSING, *map(level_key, marks)}
    values = [keys[cell] for cell in cells if keys[cell] not in unsaid]
    others = [value for value in values if value not in MARKS]
    numbered = all(map(is_number, values))
    crosses = set(values) - set(others) == {"x"}
    letters = not crosses and any(len(value) == 1 and value.isalpha() for value in others)
    allowed = 0.05 if numbered or letters else 0.5
    return CodeKind.PRESENCE if len(others) <= allowed * len(values) else CodeKind.CATEGORY


def read_labels(
    sheet: Sheet,
    column: str,
    kind: CodeKind | None,
    declared: Sequence[str] = (),
    marks: Mapping[str, str] | None = None,
) -> LabelColumn:
    name, cells = sheet.columns[sheet.find(column)], sheet.cells(column)
    kind = kind or guess_kind(cells, marks or ())
    told = marks if marks and kind is CodeKind.PRESENCE else {}
    meanings = {level_key(mark): MEANINGS[meaning] for mark, meaning in told.items()}
    keyed = {cell: meanings.get(level_key(cell), level_key(cell)) for cell in set(cells)}
    keys = [keyed[cell] for cell in cells]
    if kind is CodeKind.PRESENCE:
        levels: Sequence[str] = PRESENCE_LEVELS
        known = {mark: PRESENCE_LEVELS[level] for mark, level in _KNOWN.items()}
        advice = (
            "is neither yes (1, x, yes) nor no (0, no). Say what it means, correct the cell, or "
            "import the column as a category"
        )
    else:
        if kind is CodeKind.CATEGORY:
            levels = _categories(cells)
            advice = ""
        elif declared:
            levels = _categories(declared, keep_order=True)
            advice = f"is not one of the levels {quoted(levels)}. Correct the cell or the levels"
        else:
            levels = even_scale(filter(is_number, keys))
            advice = "is not a number. Correct the cell, or list the scale's levels in order"
        known = {level_key(level): level for level in levels}
    if len(levels) > MAX_LEVELS:
        raise UserError(
            f"{sheet.path.name}: the column “{name}” has more than {MAX_LEVELS} different values, "
            "too many for a code. Check that it is the right column."
        )
    for row, cell, key in zip(sheet.rows, cells, keys, strict=True):
        is_error = _ERROR.fullmatch(key)
        if is_error or (key not in known and key not in _MISSING):
            problem = "is a formula’s error. Correct the formula" if is_error else advice
            error = sheet.error(row, f"“{cell[:40]}” in the column “{name}” {problem}.")
            raise UnknownMark(str(error), cell) if kind is CodeKind.PRESENCE else error
    return LabelColumn(NewCode(name, kind, tuple(levels)), [known.get(key) for key in keys], keys)


def holds_only_marks(cells: Sequence[str]) -> bool:
    said = {MARKS.get(key) for key in map(level_key, set(cells)) if key not in _MISSING}
    return said - {None} == {YES}


def _categories(cells: Sequence[str], keep_order: bool = False) -> list[str]:
    """The different values, each in its commonest spelling."""
    spellings: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        key = level_key(cell)
        if key not in ("", "#n/a", "#nv"):
            spellings.setdefault(key, key if is_number(key) else " ".join(cell.split()))
    return list(spellings.values()) if keep_order else sorted(spellings.values(), key=natural_order)
