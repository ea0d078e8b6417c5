"""Codes, their levels, and the items that answers are scored on."""

from dataclasses import dataclass
from enum import StrEnum

NO, YES = 0, 1
UNREAD = -1
"""In arrays a label is the index of its level, or this where nobody has judged the segment."""

PRESENCE_LEVELS = ("no", "yes")
KEYS = tuple("123456789")
COLOURS = {
    "Blue": "#0072B2",
    "Orange": "#E69F00",
    "Green": "#009E73",
    "Pink": "#CC79A7",
    "Sky blue": "#56B4E9",
    "Red": "#D55E00",
    "Yellow": "#F0E442",
    "Grey": "#999999",
}
"""Okabe and Ito's palette, which stays distinct under the common forms of colour blindness."""


class CodeKind(StrEnum):
    PRESENCE = "presence"
    CATEGORY = "category"
    SCALE = "scale"


@dataclass(frozen=True)
class Wording:
    """What a code means. Each change to it is a new numbered revision."""

    summary: str = ""
    definition: str = ""
    rules: str = ""
    examples: str = ""


@dataclass(frozen=True)
class Code:
    id: int
    name: str
    kind: CodeKind
    levels: tuple[str, ...]
    colour: str
    key: str
    wording: Wording = Wording()
    revision: int = 1


@dataclass(frozen=True)
class Item:
    """A question. Where `levels` is not empty, its answers are scored on that scale."""

    id: int
    name: str
    task: str = ""
    rubric: str = ""
    levels: tuple[str, ...] = ()


def is_scale_of(code: Code, item: Item) -> bool:
    """A scale that lacks any of the item's levels rates something else, on levels of its own."""
    return code.kind is CodeKind.SCALE and bool(item.levels) and {*item.levels} <= {*code.levels}


def item_levels(code: Code, item: Item | None) -> list[int]:
    """The indices of the code's levels that an item's answers can be given, lowest first."""
    own = item.levels if item and is_scale_of(code, item) else code.levels
    return [index for index, level in enumerate(code.levels) if level in own]
