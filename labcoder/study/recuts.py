"""Sentences that were split or joined by hand, and what became of their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from labcoder.domain.errors import UserError
from labcoder.study.store import Change, Study, cached, new_id

_CLOSEST = 1e-9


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


def find_segment(study: Study, segment: int) -> int | None:
    """The document of a segment that is in the study today."""
    sql = "SELECT document FROM live_segment JOIN live_document d ON d.id = document"
    rows = study.query(f"{sql} WHERE live_segment.id = ?", segment)
    return int(rows[0][0]) if rows else None


def replace_segments(
    study: Study, kind: Cut, old: Sequence[int], texts: Sequence[str]
) -> list[int]:
    """New segments in the place of neighbouring ones, and like the first in all but their text."""
    columns = "document, position, paragraph, origin, item, attributes"
    document, start, *rest = study.query(f"SELECT {columns} FROM segment WHERE id = ?", old[0])[0]
    sql = "SELECT min(position) FROM live_segment WHERE document = ? AND position > ?"
    step = ((study.query(sql, document, start)[0][0] or start + 1) - start) / len(texts)
    if step < _CLOSEST:
        raise UserError("This sentence has been split too often to be split again.")
    new = [new_id() for _ in texts]
    rows = [(new[n], document, start + n * step, *rest, text) for n, text in enumerate(texts)]
    study.append("segment", f"id, {columns}, text", rows)
    study.append("recut", "kind, old, new", ((kind, a, b) for a in old for b in new))
    return new


def settlements(study: Study, segment: int) -> dict[int, tuple[str, str]]:
    """By code, the settled level and the reason."""
    sql = "SELECT code, level, reason FROM settlement WHERE segment = ? AND action NOT IN undone"
    latest = {code: own for code, *own in study.query(f"{sql} ORDER BY seq", segment)}
    return {code: (level, reason) for code, (level, reason) in latest.items() if level}
