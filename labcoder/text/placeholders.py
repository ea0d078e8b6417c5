"""What stands in a text where something was removed."""

import re
from enum import StrEnum


class Placeholder(StrEnum):
    NAME = "[NAME]"
    EMAIL = "[EMAIL]"
    PHONE = "[PHONE]"
    ID = "[ID]"


PLACEHOLDER = re.compile("|".join(re.escape(each.casefold()) for each in Placeholder), re.I)
_LONGEST_REMOVED = 100


def squeezed(text: str) -> str:
    """Without what differs between two readings of one text: case, and where it was split."""
    return "".join(text.casefold().split())


def is_same_text(stored: str, read: str) -> bool:
    """Whether `stored` is `read`, perhaps with names removed."""
    first, *others = PLACEHOLDER.split(squeezed(stored))
    text = squeezed(read)
    if not others or not text.startswith(first):
        return first == text
    ends = {len(first)}
    for piece in others:
        starts = {end + gap for end in ends for gap in range(1, _LONGEST_REMOVED)}
        ends = {start + len(piece) for start in starts if text.startswith(piece, start)}
    return len(text) in ends
