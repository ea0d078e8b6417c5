"""The labels that one coder gave for one code, read once and then only where they changed."""

import json
from collections.abc import Collection, Sequence

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import Basis, Coder
from labcoder.study.documents import layout
from labcoder.study.store import Change, Mendable, Study, numbers, remembered

_BASES = list(Basis)
_UNTIL = Change.SEGMENTS | Change.LABELS


def latest_labels(study: Study, code: Code, coder: Coder, bases: Collection[Basis]) -> Ints:
    """For each row of the layout, her latest of those made in some ways."""
    rows, levels, made = _given(study, code, coder)
    wanted = np.flatnonzero(np.array([basis in bases for basis in _BASES])[made])
    own = np.full(len(layout(study)), UNREAD)
    # First the place of each row's last label, then its level.
    np.maximum.at(own, rows[wanted], wanted)
    own[rows[wanted]] = levels[own[rows[wanted]]]
    return own


def _given(study: Study, code: Code, coder: Coder) -> Ints:
    if study.connection.in_transaction:
        return _read(study, code, coder)
    key = ("labels", code.id, code.levels, coder.id)
    known = remembered(study, _UNTIL, key, lambda: Mendable(_read(study, code, coder)))
    if segments := list(known.outdated):
        holds = ~np.isin(known.content[0], layout(study).rows_of(np.array(segments, np.int64)))
        known = Mendable(np.hstack([known.content[:, holds], _read(study, code, coder, segments)]))
        study.cache[key] = (_UNTIL, known)
    return known.content


def _read(study: Study, code: Code, coder: Coder, segments: Sequence[int] = ()) -> Ints:
    """The rows, levels and bases of her labels, oldest first: on some segments, or else on all."""

    def number(column: str, among: Sequence[object]) -> str:
        cases = " ".join(f"WHEN ? THEN {n}" for n in range(len(among)))
        return f"CASE {column} {cases} ELSE {UNREAD} END"

    names = code.levels or [None]
    columns = ("segment", "stamp", "id", number("level", names), number("basis", _BASES))
    # A plus keeps SQLite from using that column's index.
    where = "segment IN (SELECT value FROM json_each(?)) AND +code = ?" if segments else "code = ?"
    # As text, since a row for each label would take most of a large study's time.
    (texts,) = study.query(
        f"SELECT {', '.join(f'group_concat({column})' for column in columns)} FROM coding "
        f"WHERE {where} AND coder = ? AND action NOT IN undone",
        *(*names, *_BASES, *[json.dumps(segments)] * bool(segments), code.id, coder.id),
    )
    owners, stamps, ids, levels, made = map(numbers, texts)
    order = np.argsort(stamps, kind="stable")
    if not np.diff(stamps[order]).all():
        order = np.lexsort((ids, stamps))
    found = np.array([layout(study).rows_of(owners), levels, made])[:, order]
    return np.asarray(found[:, found[0] >= 0])
