"""Coders' labels, and the views that reduce them to one label for each segment."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import NO, UNREAD, YES, Code
from labcoder.domain.codings import Basis, Coder, Coding, StoredCoding, View
from labcoder.study import codebook, sightings
from labcoder.study.coders import primary_first
from labcoder.study.documents import layout
from labcoder.study.given import latest_labels
from labcoder.study.store import Change, Study, cached, kept, new_id

IMPORT = "import"
"""The name of the action that imports files."""
_COLUMNS = "id, segment, code, coder, level, revision, basis, stamp"
_LIVE = "action NOT IN undone ORDER BY stamp, id"


def next_stamp(study: Study, table: str, segments: Iterable[int]) -> int:
    """Now, or past what these segments have if a clock was wrong."""
    sql = f"SELECT max(stamp) FROM {table} WHERE segment IN (SELECT value FROM json_each(?))"
    latest: int = study.query(sql, json.dumps(list(set(segments))))[0][0] or 0
    return max(time.time_ns() // 1000, latest + 1)


def add_codings(study: Study, codings: Iterable[Coding], codes: Iterable[Code]) -> None:
    if new := list(codings):
        revisions = {code.id: code.revision for code in codes}
        first = next_stamp(study, "coding", (c.segment for c in new))
        rows = [
            StoredCoding(
                new_id(), c.segment, c.code, c.coder, c.level, revisions[c.code], c.basis, n
            )
            for n, c in enumerate(new, start=first)
        ]
        store_codings(study, rows)


def store_codings(study: Study, new: Sequence[StoredCoding]) -> None:
    """No label is stored as blind where its coder has been shown another's."""
    seen = sightings.bases(study, (c.segment for c in new))
    study.note_relabelled(c.segment for c in new)
    study.append(
        "coding",
        _COLUMNS,
        (
            (
                *(c.id, c.segment, c.code, c.coder, c.level, c.revision),
                seen.get((c.segment, c.code, c.coder), c.basis)
                if c.basis is Basis.BLIND
                else c.basis,
                c.stamp,
            )
            for c in new
        ),
    )


def stored_codings(study: Study, segment: int | None = None) -> list[StoredCoding]:
    """One segment's or all, oldest first."""
    where, values = ("segment = ? AND", [segment]) if segment else ("", [])
    rows = study.query(f"SELECT {_COLUMNS} FROM coding WHERE {where} {_LIVE}", *values)
    return [
        StoredCoding(id_, own, code, coder, level, revision, Basis(basis), stamp)
        for id_, own, code, coder, level, revision, basis, stamp in rows
    ]


def relabel(study: Study, code: Code, old: str, new: str) -> None:
    """Follow each label and decision of one level with a twin of another, made the same way."""
    rows = study.query(f"SELECT {_COLUMNS} FROM coding WHERE code = ? AND {_LIVE}", code.id)
    latest = {(row[1], row[3], row[6]): row for row in rows}.values()
    # The next id puts the twin right after its original, and before any later label.
    twins = ((row[0] + 1, *row[1:4], new, *row[5:]) for row in latest if row[4] == old)
    study.append("coding", _COLUMNS, twins)
    sql = "SELECT segment, level, reason FROM settlement WHERE code = ? AND action NOT IN undone"
    decided = {segment: rest for segment, *rest in study.query(f"{sql} ORDER BY seq", code.id)}
    for segment, (level, reason) in decided.items():
        if level == old:
            add_settlement(study, segment, code.id, new, reason)


def add_settlement(study: Study, segment: int, code: int, level: str, reason: str) -> None:
    """An empty level opens the disagreement again."""
    row = (new_id(), segment, code, level, reason)
    study.append("settlement", "id, segment, code, level, reason", [row])


def settlement_reasons(study: Study, code: Code) -> dict[int, str]:
    sql = "SELECT segment, reason FROM settlement WHERE code = ? AND action NOT IN undone"
    return dict(study.query(f"{sql} ORDER BY seq", code.id))


def coder_labels(study: Study, code: Code, coder: Coder, *, blind_only: bool = False) -> Ints:
    """A coder's latest label for each row of the layout."""
    return labels_made(study, code, coder, [Basis.BLIND] if blind_only else list(Basis))


def labels_made(study: Study, code: Code, coder: Coder, bases: Collection[Basis]) -> Ints:
    """Her latest of those made in some ways. A merged code has its parts' until she recodes it."""
    own = latest_labels(study, code, coder, bases)
    if parts := codebook.parts(study, code.id):
        each = np.array([labels_made(study, part, coder, bases) for part in parts])
        # Where a part is unread only a yes is known. It may train, but would bias a measurement.
        return np.where(own == UNREAD, _either(each, partly=len(bases) == len(Basis)), own)
    return own


def document_labels(study: Study, document: int) -> dict[tuple[int, int, int], str]:
    """The latest level by segment, code and coder."""
    rows = study.query(
        "SELECT segment, code, coder, level FROM coding "
        f"WHERE segment IN (SELECT id FROM segment WHERE document = ?) AND {_LIVE}",
        document,
    )
    return {(segment, code, coder): level for segment, code, coder, level in rows}


def independent_labels(study: Study, code: Code) -> dict[Coder, Ints]:
    """Each coder's blind labels, the primary coder's first."""
    return {c: coder_labels(study, code, c, blind_only=True) for c in primary_first(study)}


def settled_labels(study: Study, code: Code) -> Ints:
    sql = "SELECT segment, level FROM settlement WHERE code = ? AND action NOT IN undone"
    own = _aligned(study, code, study.query(f"{sql} ORDER BY seq", code.id))
    if parts := codebook.parts(study, code.id):
        settled = np.any([settled_labels(study, part) != UNREAD for part in parts], axis=0)
        each = np.array([labels(study, part, View.REFERENCE) for part in parts])
        return np.where((own == UNREAD) & settled, _either(each, partly=False), own)
    return own


def labels(study: Study, code: Code, view: View) -> Ints:
    result = settled_labels(study, code)
    for coder in primary_first(study):
        own = coder_labels(study, code, coder, blind_only=view is View.REFERENCE)
        result = np.where(result == UNREAD, own, result)
    return result


def label_revisions(study: Study, code: Code, coder: Coder) -> Ints:
    """For each row, the revision under which she last coded it; today's where she has not."""
    sql = f"SELECT segment, revision FROM coding WHERE code = ? AND coder = ? AND {_LIVE}"
    return kept(
        *(study, Change.SEGMENTS | Change.LABELS, ("revisions", code.id, code.revision, coder.id)),
        lambda: _spread(study, dict(study.query(sql, code.id, coder.id)), code.revision),
    )


@cached(Change.ALL & ~Change.RUNS)
def coded_documents(study: Study) -> tuple[set[int], set[int]]:
    """The documents with any label, and those in which every sentence has one for every code."""
    return _coded(study, View.FINAL)


@cached(Change.ALL & ~Change.RUNS)
def blindly_coded_documents(study: Study) -> tuple[set[int], set[int]]:
    """The same, counting only the labels that may measure something."""
    return _coded(study, View.REFERENCE)


def imported_documents(study: Study) -> set[int]:
    """Those with a label that came from a file."""
    rows = study.query(
        "SELECT DISTINCT document FROM coding JOIN segment ON segment.id = segment WHERE "
        "coding.action IN (SELECT seq FROM action WHERE name = ? AND NOT undone)",
        IMPORT,
    )
    return {document for (document,) in rows}


def has_labels(study: Study, code: Code) -> bool:
    sql = "SELECT 1 FROM coding WHERE code = ? AND action NOT IN undone LIMIT 1"
    return bool(study.query(sql, code.id))


def revision_in_use(study: Study, code: Code) -> bool:
    sql = "SELECT 1 FROM coding WHERE code = ? AND revision = ? LIMIT 1"
    return bool(study.query(sql, code.id, code.revision))


def documents_coded_by_others(study: Study, coder: Coder) -> set[int]:
    rows = study.query(
        "SELECT DISTINCT document FROM coding JOIN segment ON segment.id = segment "
        "WHERE coder != ? AND basis = ? AND coding.action NOT IN undone",
        *(coder.id, Basis.BLIND),
    )
    return {document for (document,) in rows}


def others_have_coded(study: Study, coder: Coder) -> bool:
    others = [own.id for own in primary_first(study) if own != coder]
    sql = (
        "SELECT 1 FROM coding WHERE code IN (SELECT id FROM code) AND coder = ? AND basis = ? "
        "AND action NOT IN undone LIMIT 1"
    )
    return any(study.query(sql, other, Basis.BLIND) for other in others)


def levels_in_use(study: Study, code: Code, rows: Flags | slice = slice(None)) -> set[str]:
    """The levels that are anyone's latest or blind label."""
    used = [settled_labels(study, code), *independent_labels(study, code).values()]
    used += [coder_labels(study, code, coder) for coder in primary_first(study)]
    return {code.levels[x] for x in np.unique(np.array(used)[:, rows]) if x != UNREAD}


def _coded(study: Study, view: View) -> tuple[set[int], set[int]]:
    rows, every_code = layout(study), codebook.codes(study).values()
    read = np.array([labels(study, code, view) != UNREAD for code in every_code], bool)
    read = read.reshape(len(every_code), len(rows))
    started = rows.having(np.any(read, axis=0))
    return started, started - rows.having(np.any(~read, axis=0))


def _either(each: Ints, partly: bool) -> Ints:
    """Yes where any row says yes, and no where all say no."""
    yes, known = (each == YES).any(axis=0), (each != UNREAD).all(axis=0)
    return np.where(known | (yes & partly), np.where(yes, YES, NO), UNREAD)


def _aligned(study: Study, code: Code, rows: list[Any]) -> Ints:
    index = {level: number for number, level in enumerate(code.levels)}
    return _spread(study, {segment: index.get(level, UNREAD) for segment, level in rows}, UNREAD)


def _spread(study: Study, by_segment: dict[int, int], otherwise: int) -> Ints:
    result = np.full(len(layout(study)), otherwise)
    if by_segment:
        where = layout(study).rows_of(np.fromiter(by_segment, np.int64))
        result[where[where >= 0]] = np.fromiter(by_segment.values(), np.int64)[where >= 0]
    return result
