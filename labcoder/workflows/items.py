"""Items to score: their task text, rubric and scale."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from labcoder.domain.codes import Code, CodeKind, Item, item_levels
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold, unused_name
from labcoder.domain.phrases import count, quoted
from labcoder.formats.label_columns import MAX_LEVELS, even_scale, is_number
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
_STEPS = {"halves": Fraction(1, 2), "quarters": Fraction(1, 4), "tenths": Fraction(1, 10)}
_NUMBER = r"-?\d{1,6}(?:[.,]\d{1,6})?"
_RANGE = re.compile(
    rf"({_NUMBER}) ?(?:to|bis|-|–|\.\.\.?|…) ?({_NUMBER})"
    rf"(?:,? (?:in|by) (?:steps of )?({'|'.join(_STEPS)}|{_NUMBER}))?"
)


def typed_scale(typed: str) -> tuple[str, ...]:
    """“0 to 3”, “0 to 1 in quarters”, or the levels in order, between commas or semicolons."""
    text = fold(typed).replace("−", "-")
    if found := _RANGE.fullmatch(f"0 to 1 in {text}" if text in _STEPS else text):
        low, high = _number(found[1]), _number(found[2])
        step = _STEPS.get(found[3]) or _number(found[3] or "1")
        steps = (high - low) / step if step > 0 else Fraction(0)
        if steps.denominator != 1 or not 1 <= steps < MAX_LEVELS:
            raise UserError(
                f"“{typed.strip()}” is no scale. It must rise from its lowest level to its highest "
                f"in at most {MAX_LEVELS - 1} equal steps, such as “0 to 2 in halves”."
            )
        return even_scale(str(low + n * step) for n in range(int(steps) + 1))
    # In “0, 0,5, 1” only a comma with a space after it parts two levels.
    separator = r"[;\n]" if re.search(r"[;\n]", typed.strip()) else ", " if ", " in typed else ","
    levels = [" ".join(part.split()).strip(", ") for part in re.split(separator, typed)]
    levels = [even_scale([str(_number(x))])[0] if is_number(x) else x for x in levels if x]
    if levels and not 2 <= len(levels) == len(set(map(fold, levels))) <= MAX_LEVELS:
        raise UserError(
            f"A scale needs 2 to {MAX_LEVELS} levels, each with its own name. Type “0 to 3”, “0 to "
            "1 in quarters”, or the levels from lowest to highest with commas between them."
        )
    return tuple(sorted(levels, key=float) if all(map(is_number, levels)) else levels)


def scale_text(levels: Sequence[str]) -> str:
    """What `typed_scale` reads as these levels."""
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
    return save_item(study, Item(new_id(), name, task, rubric, typed_scale(scale)))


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
    scale = replace(scale, levels=_joined(scale, item))
    for code in scales:
        own = scale if code.id == scale.id else code
        allowed = {own.levels[index] for index in item_levels(own, item)}
        if lost := levels_in_use(study, code, layout(study).items == item.id) - allowed:
            raise UserError(
                f"Answers to “{item.name}” are scored {quoted(sorted(lost))}, so its scale must "
                "keep that level."
            )
    return item, scale


def _joined(scale: Code, item: Item) -> tuple[str, ...]:
    """The levels of both, in an order that keeps each one's."""
    levels = list(dict.fromkeys((*scale.levels, *item.levels)))
    numbers = [level for level in levels if is_number(level)]
    if len(numbers) == len(levels) > len(scale.levels):
        return even_scale(numbers)
    order: TopologicalSorter[str] = TopologicalSorter()
    for chain in (scale.levels, item.levels, sorted(numbers, key=float)):
        for lower, higher in pairwise(chain):
            order.add(higher, lower)
    try:
        order.prepare()
    except CycleError:
        raise UserError(
            f"The scale “{scale.name}” has these levels in another order: "
            f"{scale_text(scale.levels)}. List them from lowest to highest."
        ) from None
    joined: list[str] = []
    ready: list[str] = []
    # The earliest known level first, so that one item's levels stay side by side.
    while ready := sorted([*ready, *order.get_ready()], key=levels.index):
        joined.append(ready.pop(0))
        order.done(joined[-1])
    return tuple(joined)


def _number(text: str) -> Fraction:
    return Fraction(text.replace(",", "."))
