"""Matching and ordering the names that people type."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import quoted


def fold(name: str) -> str:
    """Equal for names that differ only in letter case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def natural_order(name: str) -> list[tuple[int, int, str]]:
    """A sort key that puts “Lab 2” before “Lab 10”."""
    parts = re.findall(r"(\d{1,18})|(\D+)", name.casefold())
    return [(0, int(digits), "") if digits else (1, 0, rest) for digits, rest in parts]


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, numbered if need be so that its folded form is not in `taken`."""
    candidate, number = name, 1
    while fold(candidate) in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def distinct_names(names: Iterable[str]) -> list[str]:
    """Each numbered if an earlier one is the same, as for a table's header."""
    found: list[str] = []
    for name in names:
        found.append(unused_name(name, set(map(fold, found))))
    return found


def unnumbered(name: str) -> str:
    """Without the number that `unused_name` adds."""
    return re.sub(r" \(\d+\)$", "", name)


def find_name(wanted: str, names: Iterable[str], noun: str, place: str = "The study") -> str:
    """The spelling in `names` of what the user typed."""
    known = list(names)
    for name in known:
        if fold(name) == fold(wanted):
            return name
    choices = f"Choose from {quoted(known, 30)}." if known else "It has none yet."
    raise UserError(f"{place} has no {noun} called “{wanted}”. {choices}")


def one_spelling(names: Iterable[str]) -> list[str]:
    """Each name in the first of its spellings, so that “Lab 1” and “lab 1” are one group."""
    listed = list(names)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(fold(name), name) for name in dict.fromkeys(listed)}
    return [spelling[name] for name in listed]


def checked_name(typed: str, taken: Iterable[str], noun: str) -> str:
    name = " ".join(typed.split())
    if not name:
        raise UserError(f"The {noun} needs a name.")
    if fold(name) in map(fold, taken):
        raise UserError(f"Another {noun} is called “{name}”. Choose a different name.")
    return name


def comma_list(typed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, typed.split(","))))
