"""Where a coder has been shown another's label or a model's doubt, and so is no longer blind."""

import json
from collections.abc import Iterable
from functools import cache, partial

from labcoder.domain.codings import Basis
from labcoder.study import codebook
from labcoder.study.store import Study

Key = tuple[int, int, int]
"""Segment, code and coder."""


def add_sightings(study: Study, keys: Iterable[Key], basis: Basis) -> bool:
    """Whether any was new. What is seen of a merged code also gives its parts away."""
    count, family = "SELECT total_changes()", cache(partial(codebook.with_parts, study))
    with study.transaction():
        before = study.query(count)
        rows = [(s, own, coder, basis) for s, code, coder in keys for own in family(code)]
        study.write("INSERT OR IGNORE INTO sighting VALUES (?, ?, ?, ?)", rows)
        return study.query(count) != before


def bases(study: Study, segments: Iterable[int]) -> dict[Key, Basis]:
    """What was seen of a code also holds for the one that it was merged into."""
    rows = study.query(
        "SELECT segment, code, coder, basis FROM sighting "
        "WHERE segment IN (SELECT value FROM json_each(?))",
        json.dumps(list(set(segments))),
    )
    found = {}
    for segment, code, coder, basis in rows:
        while code:
            found[segment, code, coder] = Basis(basis)
            code = codebook.successors(study).get(code)
    return found


def sighted_documents(study: Study) -> set[int]:
    """Those in which coders' labels have been compared."""
    sql = "SELECT DISTINCT document FROM sighting JOIN segment ON id = segment WHERE basis = ?"
    return {document for (document,) in study.query(sql, Basis.AFTER_SEEING)}


def were_compared(study: Study, action: int) -> bool:
    """Whether a label that an action stored as blind has been shown since."""
    sql = "SELECT 1 FROM coding JOIN sighting USING (segment, code, coder) WHERE action = ?"
    return bool(study.query(f"{sql} AND coding.basis = ? LIMIT 1", action, Basis.BLIND))
