"""Sentences that were split or joined by hand, and what became of their labels."""

from dataclasses import dataclass
from enum import StrEnum

from labcoder.study.store import Change, Study, cached


class Cut(StrEnum):
    SPLIT = "split"
    JOIN = "join"


@dataclass(frozen=True)
class Recut:
    kind: Cut
    new: tuple[int, ...]


@cached(Change.DOCUMENTS)
def recuts(study: Study) -> dict[int, Recut]:
    """By retired segment."""
    found: dict[int, Recut] = {}
    sql = "SELECT kind, old, new FROM recut WHERE action NOT IN undone ORDER BY seq"
    for kind, old, new in study.query(sql):
        found[old] = Recut(Cut(kind), (*(found[old].new if old in found else ()), new))
    return found


def successors(study: Study, segment: int) -> list[int]:
    """The segments that hold its text today: itself, unless it was split or joined."""
    known, current = recuts(study), [segment]
    for _ in known:
        if not known.keys() & current:
            break
        later = (new for old in current for new in (known[old].new if old in known else (old,)))
        current = list(dict.fromkeys(later))
    return current


def recut_documents(study: Study) -> set[int]:
    sql = "SELECT document FROM recut JOIN segment ON id = old WHERE recut.action NOT IN undone"
    return {document for (document,) in study.query(sql)}
