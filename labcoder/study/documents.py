"""Documents, their attributes and their segments."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from labcoder.domain.arrays import Flags, Ints, positions
from labcoder.domain.documents import Document, Origin, Segment
from labcoder.domain.imports import NewDocument, NewSegment
from labcoder.domain.names import fold
from labcoder.domain.sampling import Placement, Side
from labcoder.domain.settings import StudySettings
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached, new_id, numbers, remembered

T = TypeVar("T", bound=np.generic)

# CROSS JOIN makes SQLite walk the two indexes instead of sorting every segment.
_IN_READING_ORDER = """FROM live_document CROSS JOIN live_segment AS segment
    ON segment.document = live_document.id ORDER BY number, position"""
_SEGMENT = "segment.id, document, paragraph, origin, text, attributes, item"
_STORED = "id, document, position, paragraph, origin, item, attributes, text"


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

    @cached_property
    def unit(self) -> str:
        """What its segments are called."""
        return "answer" if self.items.any() else "sentence"

    def rows_of(self, segments: Ints) -> Ints:
        """-1 for a segment that is not in the study."""
        return positions(segments, self.segments, self._order)

    def within(self, documents: Iterable[int]) -> Flags:
        """The counted segments of some documents."""
        return self.counted & self._for_each_row(self._places(documents) >= 0)

    def having(self, rows: Flags) -> set[int]:
        """The documents with a counted segment among some rows."""
        has = np.logical_or.reduceat(self.counted & rows, self._starts)
        return set(self.documents[self._starts[has]].tolist())

    def places_in(self, documents: Iterable[int]) -> Ints:
        """For each row, where its document stands among some, or -1."""
        return self._for_each_row(self._places(documents))

    def _places(self, documents: Iterable[int]) -> Ints:
        return positions(self.documents[self._starts], np.fromiter(documents, np.int64))

    def _for_each_row(self, by_document: NDArray[T]) -> NDArray[T]:
        return np.repeat(by_document, np.diff(self._starts, append=len(self)))

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.documents, prepend=-1))

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.segments, kind="stable")

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Each document's rows."""
        starts = self._starts.tolist()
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


def layout(study: Study) -> Layout:
    rule = settings(study)
    key = ("layout", rule.left_out, rule.left_out_texts)
    return remembered(study, Change.SEGMENTS, key, lambda: _layout(study, rule))


def _layout(study: Study, rule: StudySettings) -> Layout:
    # As text: a row for each segment would take most of the time that a large study needs to open.
    # Most ids follow their document's, so the steps from there are short to write and to read.
    runs = study.query(
        "SELECT id, (SELECT group_concat(step) FROM (SELECT id - document AS step FROM segment "
        "WHERE document = live_document.id ORDER BY position)) FROM live_document ORDER BY number"
    )
    each = [numbers(own) for _, own in runs]
    owners = np.repeat(np.array([id_ for id_, _ in runs], np.int64), list(map(len, each)))
    ids = owners + np.concatenate([np.empty(0, np.int64), *each])
    # All that `live_segment` leaves out.
    ((gone,),) = study.query(
        "SELECT group_concat(id) FROM (SELECT id FROM segment WHERE action IN undone "
        "UNION SELECT old FROM recut WHERE action NOT IN undone)"
    )
    live = positions(ids, numbers(gone)) < 0
    ids, owners = ids[live], owners[live]
    ((left_out, answers, items),) = study.query(
        "SELECT group_concat(id) FILTER (WHERE origin IN (SELECT value FROM json_each(?)) "
        "OR (? AND text IN (SELECT value FROM json_each(?)))), "
        "group_concat(id) FILTER (WHERE item NOT NULL), group_concat(item) FROM segment",
        *(json.dumps(rule.left_out), bool(rule.left_out_texts), json.dumps(rule.left_out_texts)),
    )
    asked = np.append(numbers(items), 0)[positions(ids, numbers(answers))]
    return Layout(ids, owners, asked, positions(ids, numbers(left_out)) < 0)


def texts(study: Study) -> list[str]:
    return study.column(f"SELECT text {_IN_READING_ORDER}")


def texts_of(study: Study, segments: Sequence[int]) -> dict[int, str]:
    sql = "SELECT id, text FROM segment WHERE id IN (SELECT value FROM json_each(?))"
    return dict(study.query(sql, json.dumps(segments)))


def segments(study: Study, document: int | None = None) -> list[Segment]:
    """One document's segments, or all."""
    if document is None:
        rows = study.query(f"SELECT {_SEGMENT} {_IN_READING_ORDER}")
    else:
        sql = f"SELECT {_SEGMENT} FROM live_segment AS segment WHERE document = ? ORDER BY position"
        rows = study.query(sql, document)
    rule, found = settings(study), list[Segment]()
    repeated = set(rule.left_out_texts)
    for id_, owner, paragraph, origin, text, values, item in rows:
        position = found[-1].position + 1 if found and found[-1].document == owner else 1
        own = {} if values == "{}" else json.loads(values)
        counted = origin not in rule.left_out and text not in repeated
        found.append(
            Segment(id_, owner, position, paragraph, Origin(origin), text, own, item, counted)
        )
    return found


@cached(Change.DOCUMENTS)
def document_attributes(study: Study) -> list[str]:
    return list({name: 0 for document in documents(study).values() for name in document.attributes})


@cached(Change.DOCUMENTS)
def all_attributes(study: Study) -> list[str]:
    """The documents' attributes, then the segments'."""
    rows = study.query(
        "SELECT DISTINCT key FROM live_segment, json_each(attributes) "
        "WHERE attributes != '{}' AND document IN (SELECT id FROM live_document)"
    )
    return list(dict.fromkeys([*document_attributes(study), *sorted(name for (name,) in rows)]))


def attribute_values(study: Study, name: str) -> list[str]:
    """For each row of the layout, the segment's value, else its document's, else ""."""
    owners, rows, values = documents(study), layout(study), list[str]()
    for id_, span in rows.spans.items():
        values += [owners[id_].attributes.get(name, "")] * (span.stop - span.start)
    own = study.query("SELECT id, attributes FROM segment WHERE attributes != '{}'")
    places = rows.rows_of(np.array([id_ for id_, _ in own], np.int64)).tolist()
    for row, (_, attributes) in zip(places, own, strict=True):
        if row >= 0 and (value := json.loads(attributes).get(name)):
            values[row] = value
    return values


def add_document(
    study: Study, new: NewDocument, name: str, items: Mapping[str, int]
) -> tuple[int, Sequence[int]]:
    """Returns the ids of the document and of its segments. `items` is by folded name."""
    id_ = new_id()
    number = study.query("SELECT ifnull(max(number), 0) + 1 FROM document")[0][0]
    row = (id_, number, name, new.source, new.fingerprint)
    study.append("document", "id, number, name, source, fingerprint", [row])
    # Consecutive ids keep a document's segments together in the file.
    study.write(
        f"INSERT INTO segment ({_STORED}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (id_ + position, id_, position, segment.paragraph, *_content(segment, items))
            for position, segment in enumerate(new.segments, start=1)
        ),
    )
    return id_, range(id_ + 1, id_ + 1 + len(new.segments))


def append_segments(
    study: Study, document: int, new: Sequence[NewSegment], items: Mapping[str, int]
) -> list[int]:
    sql = "SELECT max(position), max(paragraph) FROM segment WHERE document = ?"
    position, paragraph = study.query(sql, document)[0]
    rows = [
        (new_id(), document, position + n, paragraph + 1 + own.paragraph, *_content(own, items))
        for n, own in enumerate(new, start=1)
    ]
    study.append("segment", _STORED, rows)
    return [row[0] for row in rows]


def _content(new: NewSegment, items: Mapping[str, int]) -> tuple[str, int | None, str, str]:
    attributes = json.dumps(new.attributes, ensure_ascii=False) if new.attributes else "{}"
    return new.origin, items[fold(new.item)] if new.item else None, attributes, new.text


def former_sides(study: Study) -> dict[str, Placement]:
    """Of removed documents, by fingerprint."""
    sql = "SELECT fingerprint, side, given FROM former_side WHERE action NOT IN undone ORDER BY seq"
    return {own: Placement(Side(side), bool(given)) for own, side, given in study.query(sql)}


def store_former_sides(study: Study, sides: Mapping[str, Placement]) -> None:
    rows = ((own, place.side, place.given) for own, place in sides.items())
    study.append("former_side", "fingerprint, side, given", rows)


def store_attributes(study: Study, values: Mapping[int, Mapping[str, str]]) -> None:
    """An empty value unsets an attribute."""
    rows = ((id_, name, value) for id_, own in values.items() for name, value in own.items())
    study.append("attribute", "document, name, value", rows)
