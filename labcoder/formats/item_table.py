"""A table of items, each with its task, rubric and scale."""

from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.imports import NewItem
from labcoder.domain.names import fold
from labcoder.domain.phrases import quoted
from labcoder.formats.grids import TEXT_NAMES
from labcoder.formats.scales import parse_scale, scale_range
from labcoder.formats.sheets import Sheet, read_sheet

_NAMES = {
    "item": ("item", "item id", "item name", "id", "name", "question", "aufgabe", "frage"),
    "task": (
        *("task", "task text", "prompt", "question", "question text", "text"),
        *("aufgabe", "aufgabentext", "aufgabenstellung", "frage"),
    ),
    "rubric": (
        *("rubric", "scoring guide", "scoring rubric", "reference answer", "model answer"),
        *("musterlösung", "erwartungshorizont", "kodieranweisung", "bewertung", "rubrik"),
    ),
    "levels": ("levels", "scale", "stufen", "skala"),
    "lowest": ("min", "minimum", "lowest", "min score"),
    "highest": ("max", "maximum", "highest", "max score", "max points", "points", "punkte"),
    "step": ("step", "schritt", "schrittweite"),
}


def read_items(path: Path) -> list[NewItem]:
    expected = [name for names in _NAMES.values() for name in names]
    return items_in(read_sheet(path, expected=expected))


def holds_items(sheet: Sheet) -> bool:
    """As opposed to answers, whose table can repeat each item's task."""
    found = _columns(sheet)
    return (
        "item" in found
        and bool(found.keys() & {"rubric", "levels"})
        and not set(map(fold, sheet.columns)) & set(TEXT_NAMES)
        and len(set(sheet.cells(found["item"]))) == len(sheet.rows)
    )


def items_in(sheet: Sheet) -> list[NewItem]:
    found = _columns(sheet)
    if "item" not in found or len(found) < 2:
        raise UserError(
            f"{sheet.path.name} needs a column called “item”, and any of “task”, “rubric” and "
            f"“levels”. It has {quoted(sheet.columns, 30)}."
        )
    items: dict[str, NewItem] = {}
    for row in sheet.rows:
        own = dict.fromkeys(_NAMES, "") | {k: row.cells[sheet.find(v)] for k, v in found.items()}
        name = " ".join(own["item"].split())
        if not name:
            raise sheet.error(row, f"the column “{found['item']}” is empty. Name the item.")
        try:
            levels = parse_scale(own["levels"])
            # A highest score alone leaves the step open, so the scores themselves decide.
            if not levels and own["highest"] and (own["step"] or own["lowest"]):
                levels = scale_range(own["lowest"] or "0", own["highest"], own["step"] or "1")
        except UserError as error:
            raise sheet.error(row, str(error)) from error
        item = NewItem(name, own["task"], own["rubric"], levels, declared=bool(levels))
        if items.setdefault(fold(name), item) != item:
            raise sheet.error(row, f"the item “{name}” is there twice. Keep one row.")
    return list(items.values())


def _columns(sheet: Sheet) -> dict[str, str]:
    free = {fold(column.replace("_", " ")): column for column in sheet.columns}
    found = {}
    for role, names in _NAMES.items():
        if name := next((name for name in names if name in free), None):
            found[role] = free.pop(name)
    return found
