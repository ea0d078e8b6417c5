"""What stands in a text where something was removed."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Placeholder(StrEnum):
    NAME = "[NAME]"
    EMAIL = "[EMAIL]"
    PHONE = "[PHONE]"
    ID = "[ID]"
    WITHDRAWN = "[WITHDRAWN]"


class Span(NamedTuple):
    start: int
    end: int
    placeholder: Placeholder


PLACEHOLDER = re.compile("|".join(re.escape(each.casefold()) for each in Placeholder), re.I)
_LONGEST_REMOVED = 100
_ONE_NAME = re.compile(r"\[NAME\](?:[ '’_.-]\[NAME\])+")


def without(text: str, spans: Iterable[Span]) -> str:
    """Spans that overlap, and the parts of one name, become one placeholder."""
    pieces, done = [], 0
    for start, end, placeholder in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start >= done:
            pieces += [text[done:start], placeholder]
        done = max(done, end)
    return _ONE_NAME.sub(Placeholder.NAME, "".join([*pieces, text[done:]])) if pieces else text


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
