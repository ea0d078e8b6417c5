"""Documents, their attributes and their segments."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labcoder.domain.arrays import Flags, Ints, positions
from labcoder.domain.documents import Document, Origin, Segment
from labcoder.domain.imports import NewDocument
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached, new_id

# CROSS JOIN makes SQLite walk the two indexes instead of sorting every segment.
_IN_READING_ORDER = """FROM live_document CROSS JOIN segment ON segment.document = live_document.id
    ORDER BY number, position"""
_SEGMENT = "segment.id, document, position, paragraph, origin, text, attributes, item"


@dataclass(frozen=True)
class Layout:
    """Every segment in reading order. All arrays of labels are aligned with its rows."""

    segments: Ints
    documents: Ints
    items: Ints
    """0 for a segment that answers no item."""
    counted: Flags

    def __len__(self) -> int:
        return len(self.segments)

    def rows_of(self, segments: Ints) -> Ints:
        """-1 for a segment that is not in the study."""
        return positions(segments, self.segments)

    def within(self, documents: Iterable[int]) -> Flags:
        """The counted segments of some documents."""
        return self.counted & np.isin(self.documents, np.fromiter(documents, np.int64))

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Each document's rows."""
        starts = np.flatnonzero(np.diff(self.documents, prepend=-1)).tolist()
        ends = [*starts[1:], len(self)]
        return {int(self.documents[a]): slice(a, b) for a, b in zip(starts, ends, strict=False)}


@cached(Change.DOCUMENTS)
def documents(study: Study) -> dict[int, Document]:
    values: dict[int, dict[str, str]] = defaultdict(dict)
    sql = "SELECT document, name, value FROM attribute WHERE action NOT IN undone ORDER BY seq"
    for document, name, value in study.query(sql):
        values[document][name] = value
    rows = study.query("SELECT id, name, source, fingerprint FROM live_document ORDER BY number")
    return {
        id_: Document(id_, name, source, fingerprint, {k: v for k, v in values[id_].items() if v})
        for id_, name, source, fingerprint in rows
    }


@cached(Change.DOCUMENTS | Change.SETTINGS)
def layout(study: Study) -> Layout:
    left_out = json.dumps(settings(study).left_out)
    rows = study.query(
        "SELECT segment.id, document, ifnull(item, 0), "
        f"origin NOT IN (SELECT value FROM json_each(?)) {_IN_READING_ORDER}",
        left_out,
    )
    ids, owners, items, counted = np.array(rows, dtype=np.int64).reshape(-1, 4).T
    return Layout(ids, owners, items, counted.astype(bool))


def texts(study: Study) -> list[str]:
    return [text for (text,) in study.query(f"SELECT text {_IN_READING_ORDER}")]


def segments(study: Study, document: int | None = None) -> list[Segment]:
    """One document's segments, or all."""
    if document is None:
        rows = study.query(f"SELECT {_SEGMENT} {_IN_READING_ORDER}")
    else:
        sql = f"SELECT {_SEGMENT} FROM segment WHERE document = ? ORDER BY position"
        rows = study.query(sql, document)
    return [
        Segment(id_, owner, position, paragraph, Origin(origin), text, json.loads(values), item)
        for id_, owner, position, paragraph, origin, text, values, item in rows
    ]


@cached(Change.DOCUMENTS)
def document_attributes(study: Study) -> list[str]:
    return list({name: 0 for document in documents(study).values() for name in document.attributes})


@cached(Change.DOCUMENTS)
def all_attributes(study: Study) -> list[str]:
    """The documents' attributes, then the segments'."""
    rows = study.query(
        "SELECT DISTINCT key FROM segment, json_each(attributes) "
        "WHERE attributes != '{}' AND document IN (SELECT id FROM live_document)"
    )
    return list(dict.fromkeys([*document_attributes(study), *sorted(name for (name,) in rows)]))


def attribute_values(study: Study, name: str) -> list[str]:
    """For each row of the layout, the segment's value, else its document's, else ""."""
    owners = documents(study)
    return [
        (own != "{}" and json.loads(own).get(name)) or owners[owner].attributes.get(name, "")
        for owner, own in study.query(f"SELECT document, attributes {_IN_READING_ORDER}")
    ]


def add_document(
    study: Study, new: NewDocument, name: str, items: Mapping[str, int]
) -> tuple[int, Sequence[int]]:
    """Returns the ids of the document and of its segments."""
    id_ = new_id()
    number = study.query("SELECT ifnull(max(number), 0) + 1 FROM document")[0][0]
    row = (id_, number, name, new.source, new.fingerprint)
    study.append("document", "id, number, name, source, fingerprint", [row])
    # Consecutive ids keep a document's segments together in the file.
    study.write(
        "INSERT INTO segment VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(id_ + position, id_, position, segment.paragraph, segment.origin),
                items[segment.item] if segment.item else None,
                json.dumps(segment.attributes, ensure_ascii=False),
                segment.text,
            )
            for position, segment in enumerate(new.segments, start=1)
        ),
    )
    return id_, range(id_ + 1, id_ + 1 + len(new.segments))


def store_attributes(study: Study, values: Mapping[int, Mapping[str, str]]) -> None:
    """An empty value unsets an attribute."""
    rows = ((id_, name, value) for id_, own in values.items() for name, value in own.items())
    study.append("attribute", "document, name, value", rows)
