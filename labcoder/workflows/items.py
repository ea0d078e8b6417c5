"""Items to score: their task text, rubric and scale."""

from collections.abc import Sequence
from dataclasses import replace

from labcoder.domain.codes import Code, CodeKind, Item, item_levels
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold, unused_name
from labcoder.domain.phrases import count, quoted
from labcoder.formats.scales import joint_scale, parse_scale
from labcoder.study import codebook
from labcoder.study.codings import levels_in_use
from labcoder.study.documents import layout
from labcoder.study.store import Change, Study, new_id
from labcoder.workflows.codebook import check_own_codebook, draft_code

SCALES = (
    "0 to 1",
    "0 to 2",
    "0 to 3",
    "0 to 4",
    "0 to 1 in quarters",
    "wrong, partly right, right",
)


def scale_text(levels: Sequence[str]) -> str:
    """What `parse_scale` reads as these levels."""
    return ("; " if any("," in level for level in levels) else ", ").join(levels)


def find_item(study: Study, name: str) -> Item:
    known = {item.name: item for item in codebook.items(study).values()}
    return known[find_name(name, known, "item")]


def answers_to(study: Study, item: Item) -> int:
    return int((layout(study).items == item.id).sum())


def save_item(study: Study, item: Item) -> Item:
    """Add an item or change its entry. The study's scale gains the levels that it lacks."""
    known = codebook.items(study)
    others = (other.name for other in known.values() if other.id != item.id)
    item, old = replace(item, name=checked_name(item.name, others, "item")), known.get(item.id)
    if item == old:
        return item
    check_own_codebook(study)
    scale = None
    if item.levels != (old.levels if old else ()):
        item, scale = _fit_scale(study, item, old)
    with study.action("edit an item" if old else "add an item", Change.CODES):
        stored = codebook.codes(study)
        (codebook.store_item if old else codebook.add_item)(study, item)
        if scale and scale != stored.get(scale.id):
            (codebook.store_version if scale.id in stored else codebook.add_code)(study, scale)
    return item


def add_item(study: Study, name: str, scale: str = "", task: str = "", rubric: str = "") -> Item:
    return save_item(study, Item(new_id(), name, task, rubric, parse_scale(scale)))


def remove_item(study: Study, item: Item) -> None:
    if answers := answers_to(study, item):
        raise UserError(f"“{item.name}” has {count(answers, 'answer')}. Remove those first.")
    with study.action("remove an item", Change.CODES):
        study.remove([item.id])


def _fit_scale(study: Study, item: Item, old: Item | None) -> tuple[Item, Code | None]:
    """The item in the scale's spelling, and the scale with room for it."""
    if not item.levels:
        return item, None
    codes = codebook.codes(study).values()
    scales = [code for code in codes if code.kind is CodeKind.SCALE]
    if not scales:
        name = unused_name("score", {fold(c.name) for c in codebook.all_codes(study).values()})
        return item, draft_code(name, CodeKind.SCALE, item.levels, codes)
    scale = max(scales, key=lambda c: len(set(c.levels) & set((old and old.levels) or item.levels)))
    spelling = {fold(level): level for level in scale.levels}
    item = replace(item, levels=tuple(spelling.get(fold(level), level) for level in item.levels))
    scale = replace(scale, levels=joint_scale([scale.levels, item.levels]))
    if tuple(level for level in scale.levels if level in item.levels) != item.levels:
        raise UserError(
            f"The scale “{scale.name}” has these levels in another order: "
            f"{scale_text(scale.levels)}. List them from lowest to highest."
        )
    for code in scales:
        own = scale if code.id == scale.id else code
        allowed = {own.levels[index] for index in item_levels(own, item)}
        if lost := levels_in_use(study, code, layout(study).items == item.id) - allowed:
            raise UserError(
                f"Answers to “{item.name}” are scored {quoted(sorted(lost))}, so its scale must "
                "keep that level."
            )
    return item, scale
