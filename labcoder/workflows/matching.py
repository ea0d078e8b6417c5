"""Recognising the documents of an import that the study already has."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from labcoder.domain.documents import Document
from labcoder.domain.imports import Batch, NewDocument
from labcoder.domain.names import fold, unnumbered


def find_copies(batch: Batch, known: Collection[Document]) -> dict[int, Document]:
    """By place in the batch, the study's document with the same name and text.

    Attributes may differ, as two coders' notes do. But a table of other students can reuse both
    ids and short answers, so that is judged for the table as a whole.
    """
    by_name: dict[str, list[Document]] = defaultdict(list)
    for old in known:
        for name in {old.name, unnumbered(old.name)}:
            by_name[name].append(old)
    copies: dict[int, Document] = {}
    taken: set[int] = set()
    for index, new in enumerate(batch.documents):
        same = [o for o in by_name[new.name] if o.fingerprint == new.fingerprint]
        if free := [old for old in same if old.id not in taken]:
            copies[index] = min(free, key=lambda o: (len(_conflicts(o, new)), o.name != new.name))
            taken.add(copies[index].id)
    if not batch.is_table:
        return copies
    if 2 * len(copies) < sum(bool(by_name[new.name]) for new in batch.documents):
        copies = {}
    copies = copies or (_same_rows(batch, known) if batch.rows_are_documents else {})
    return {} if _is_other_group(batch, copies) else copies


def _same_rows(batch: Batch, known: Collection[Document]) -> dict[int, Document]:
    """Rows are named after their file, so a colleague's copy is known by having all the same."""
    tables: dict[str, list[Document]] = defaultdict(list)
    for old in known:
        tables[re.sub(r" \d+$", "", old.source)].append(old)
    texts = [new.fingerprint for new in batch.documents]
    alike = (rows for rows in tables.values() if [old.fingerprint for old in rows] == texts)
    return dict(enumerate(next(alike, [])))


def _is_other_group(batch: Batch, copies: Mapping[int, Document]) -> bool:
    """The table has one value throughout, such as its semester, and no copy has that value."""
    conflicts = [_conflicts(old, batch.documents[index]) for index, old in copies.items()]
    return bool(conflicts) and any(
        len({new.attributes.get(name) for new in batch.documents}) == 1
        for name in set.intersection(*conflicts)
    )


def _conflicts(old: Document, new: NewDocument) -> set[str]:
    stored = {fold(name): fold(value) for name, value in old.attributes.items()}
    return {k for k, v in new.attributes.items() if stored.get(fold(k), fold(v)) != fold(v)}
