"""Coders' labels, and the views that reduce them to one label for each segment."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import Basis, Coder, Coding, View
from labcoder.study import codebook
from labcoder.study.coders import primary_first
from labcoder.study.documents import layout
from labcoder.study.store import Change, Study, cached, new_id

IMPORT = "import"
"""The name of the action that imports files."""


def add_codings(study: Study, codings: Iterable[Coding], codes: Iterable[Code]) -> None:
    revisions = {code.id: code.revision for code in codes}
    study.append(
        "coding",
        "id, segment, code, coder, level, revision, basis",
        (
            (new_id(), c.segment, c.code, c.coder, c.level, revisions[c.code], c.basis)
            for c in codings
        ),
    )


def add_settlement(study: Study, segment: int, code: int, level: str, reason: str) -> None:
    row = (new_id(), segment, code, level, reason)
    study.append("settlement", "id, segment, code, level, reason", [row])


def coder_labels(study: Study, code: Code, coder: Coder, *, blind_only: bool = False) -> Ints:
    """A coder's latest label for each row of the layout."""
    rows = study.query(
        "SELECT segment, level FROM coding WHERE code = ? AND coder = ? "
        "AND action NOT IN undone AND (basis = ? OR NOT ?) ORDER BY seq",
        *(code.id, coder.id, Basis.BLIND, blind_only),
    )
    return _aligned(study, code, rows)


def document_labels(study: Study, document: int) -> dict[tuple[int, int, int], str]:
    """The latest level by segment, code and coder."""
    rows = study.query(
        "SELECT segment, code, coder, level FROM coding JOIN segment ON segment.id = segment "
        "WHERE document = ? AND action NOT IN undone ORDER BY seq",
        document,
    )
    return {(segment, code, coder): level for segment, code, coder, level in rows}


def independent_labels(study: Study, code: Code) -> dict[Coder, Ints]:
    """Each coder's blind labels, the primary coder's first."""
    return {c: coder_labels(study, code, c, blind_only=True) for c in primary_first(study)}


def settled_labels(study: Study, code: Code) -> Ints:
    sql = "SELECT segment, level FROM settlement WHERE code = ? AND action NOT IN undone"
    return _aligned(study, code, study.query(f"{sql} ORDER BY seq", code.id))


def labels(study: Study, code: Code, view: View) -> Ints:
    result = settled_labels(study, code)
    for coder in primary_first(study):
        own = coder_labels(study, code, coder, blind_only=view is View.REFERENCE)
        result = np.where(result == UNREAD, own, result)
    return result


@cached(Change.ALL & ~Change.RUNS)
def coded_documents(study: Study) -> tuple[set[int], set[int]]:
    """The documents with any label, and those in which every sentence has one for every code."""
    rows, every_code = layout(study), codebook.codes(study).values()
    read = np.array([labels(study, code, View.FINAL) != UNREAD for code in every_code], bool)
    read = read.reshape(len(every_code), len(rows))
    started = set(rows.documents[rows.counted & read.any(axis=0)].tolist())
    return started, started - set(rows.documents[rows.counted & ~read.all(axis=0)].tolist())


def imported_documents(study: Study) -> set[int]:
    """Those with a label that came from a file."""
    rows = study.query(
        "SELECT DISTINCT document FROM coding JOIN segment ON segment.id = segment WHERE "
        "coding.action IN (SELECT seq FROM action WHERE name = ? AND NOT undone)",
        IMPORT,
    )
    return {document for (document,) in rows}


def revision_in_use(study: Study, code: Code) -> bool:
    sql = "SELECT 1 FROM coding WHERE code = ? AND revision = ? LIMIT 1"
    return bool(study.query(sql, code.id, code.revision))


def documents_coded_by_others(study: Study, coder: Coder) -> set[int]:
    rows = study.query(
        "SELECT DISTINCT document FROM coding JOIN segment ON segment.id = segment "
        "WHERE coder != ? AND action NOT IN undone",
        coder.id,
    )
    return {document for (document,) in rows}


def levels_in_use(study: Study, code: Code) -> set[str]:
    """The levels that are anyone's latest or blind label."""
    used = [settled_labels(study, code), *independent_labels(study, code).values()]
    used += [coder_labels(study, code, coder) for coder in primary_first(study)]
    return {code.levels[index] for index in np.unique(used) if index != UNREAD}


def _aligned(study: Study, code: Code, rows: list[Any]) -> Ints:
    latest: dict[int, str] = dict(rows)
    index = {level: number for number, level in enumerate(code.levels)}
    values = np.array([index.get(level, UNREAD) for level in latest.values()], np.int64)
    where = layout(study).rows_of(np.fromiter(latest, np.int64))
    result = np.full(len(layout(study)), UNREAD)
    result[where[where >= 0]] = values[where >= 0]
    return result
