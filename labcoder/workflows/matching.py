"""Recognising the documents of an import that the study already has."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from labcoder.domain.documents import Document, Segment
from labcoder.domain.imports import Batch, NewDocument
from labcoder.domain.names import fold, unnumbered
from labcoder.domain.people import Link
from labcoder.formats.document_files import identity
from labcoder.study import documents
from labcoder.study.recuts import recut_documents
from labcoder.study.store import Study
from labcoder.text.placeholders import is_same_text


@dataclass(frozen=True)
class Match:
    document: Document
    segments: Sequence[int | None]
    """For each segment that was read, the study's, if it has one."""
    extends: bool = False
    """The others are a known respondent's answers to further items."""


class Known:
    """The study's documents, and those that the import has added so far."""

    def __init__(self, study: Study, items: Mapping[str, int], files: Mapping[int, Link]) -> None:
        self._study, self._items, self._files = study, items, files
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._documents: dict[int, Document] = {}
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._recut = recut_documents(study)
        for document in documents.documents(study).values():
            self.add(document)

    def add(self, document: Document) -> None:
        self.update(document)
        link = self._files.get(document.id)
        names = [PurePosixPath(link.source).stem] if link else []
        for name in {document.name, unnumbered(document.name), *names}:
            self._by_name[name].append(document.id)
        for own in {document.fingerprint, link.fingerprint if link else document.fingerprint}:
            self._by_text[own].append(document.id)

    def has(self, new: NewDocument) -> bool:
        """Whether a document of the study has its name."""
        return new.name in self._by_name

    def twins(self, fingerprint: str) -> list[Document]:
        return [self._documents[id_] for id_ in self._by_text.get(fingerprint, ())]

    def find_file(self, new: NewDocument, original: str, taken: Container[int]) -> Match | None:
        """The document that came from this file, or from a copy of it.

        `original` is its fingerprint before names were removed.
        """
        for old in (*self.twins(original), *self.twins(new.fingerprint)):
            link = self._files.get(old.id)
            # Without the key file, only the text can tell.
            source = link.source if link else new.source if old.source == old.name else old.source
            same = identity(source) == identity(new.source) and old.id not in taken
            if same and (not link or link.fingerprint == original):
                segments = _aligned(documents.segments(self._study, old.id), new)
                labelled = any(segment.labels for segment in new.segments)
                if all(segments) or old.id in self._recut or not labelled:
                    return Match(old, segments)
        return None

    def update(self, document: Document) -> None:
        self._documents[document.id] = document

    def find(self, batch: Batch) -> dict[int, Match]:
        """By place in the batch, the study's document with a table's name and text for it.

        Attributes may differ, as two coders' notes do. But a table of other students can reuse
        both ids and short answers, so that is judged for the table as a whole.
        """
        by_respondent = bool(batch.items) and not batch.rows_are_documents
        found: dict[int, Match] = {}
        taken: set[int] = set()
        clashing: dict[int, set[int]] = defaultdict(set)
        for index, new in enumerate(batch.documents):
            matches = []
            for old in (self._documents[id_] for id_ in self._by_name.get(new.name, ())):
                present = documents.segments(self._study, old.id)
                match = self._copy(old, present, new)
                match = match or (self._respondent(old, present, new) if by_respondent else None)
                if not match:
                    clashing[index].add(old.id)
                elif old.id not in taken:
                    matches.append(match)
            if matches:
                # The latest comes first: other students' tables are imported one group at a time.
                found[index] = min(reversed(matches), key=lambda match: _distance(match, new))
                taken.add(found[index].document.id)
        if len(found) < len(clashing.keys() - found.keys()):
            found = {}
        found = found or (self._same_rows(batch) if batch.rows_are_documents else {})
        copies = {index: match for index, match in found.items() if not match.extends}
        return {} if _is_other_group(batch, copies) else found

    def _copy(self, old: Document, present: list[Segment], new: NewDocument) -> Match | None:
        stored, read = (" ".join(s.text for s in own) for own in (present, new.segments))
        if not is_same_text(stored, read):
            return None
        items = {self._items[fold(s.item)] for s in new.segments if s.item}
        if items and (answered := {s.item for s in present if s.item}) and items != answered:
            return None
        segments = _aligned(present, new)
        # The same rows, cut into sentences this time, are another document.
        return Match(old, segments) if all(segments) or old.id in self._recut else None

    def _respondent(self, old: Document, present: list[Segment], new: NewDocument) -> Match | None:
        """Unless the two have different answers to one item."""
        answered = {segment.item for segment in present}
        if None in answered or not all(segment.item for segment in new.segments):
            return None
        free, segments = list(present), list[int | None]()
        for read in new.segments:
            item = self._items[fold(read.item or "")]
            same = next(
                (s for s in free if s.item == item and is_same_text(s.text, read.text)), None
            )
            if item in answered and not same:
                return None
            free = [segment for segment in free if segment is not same]
            segments.append(same.id if same else None)
        return Match(old, segments, extends=not all(segments))

    def _same_rows(self, batch: Batch) -> dict[int, Match]:
        """Rows are named after their file. A colleague's copy has no row that the table lacks."""
        tables: dict[str, list[Document]] = defaultdict(list)
        for old in self._documents.values():
            tables[re.sub(r" \d+$", "", old.source)].append(old)
        for rows in (rows for rows in tables.values() if len(rows) >= len(batch.documents)):
            twins: dict[str, list[Document]] = defaultdict(list)
            for old in reversed(rows):
                twins[old.fingerprint].append(old)
            matches = {}
            for index, new in enumerate(batch.documents):
                # Where names were removed since, only its place tells which row it is.
                old = twins[new.fingerprint].pop() if twins[new.fingerprint] else rows[index]
                if not (match := self._copy(old, documents.segments(self._study, old.id), new)):
                    break
                matches[index] = match
            whole = len(rows) == len(batch.documents)
            labelled = any(s.labels for new in batch.documents for s in new.segments)
            different = len({match.document.id for match in matches.values()})
            if different == len(batch.documents) and (whole or labelled):
                return matches
        return {}


def _aligned(present: Sequence[Segment], new: NewDocument) -> list[int | None]:
    """Two cuttings of one text, in step where their segments are the same."""
    aligned: list[int | None] = []
    place = 0
    for read in new.segments:
        near = range(place, min(place + 20, len(present)))
        found = next((n for n in near if is_same_text(present[n].text, read.text)), None)
        aligned.append(None if found is None else present[found].id)
        place = place if found is None else found + 1
    return aligned


def _distance(match: Match, new: NewDocument) -> tuple[bool, int]:
    return match.extends, 0 if match.extends else len(_conflicts(match.document, new))


def _is_other_group(batch: Batch, copies: Mapping[int, Match]) -> bool:
    """The table has one value throughout, such as its semester, and no copy has that value."""
    conflicts = [_conflicts(own.document, batch.documents[index]) for index, own in copies.items()]
    return bool(conflicts) and any(
        len({new.attributes.get(name) for new in batch.documents}) == 1
        for name in set.intersection(*conflicts)
    )


def _conflicts(old: Document, new: NewDocument) -> set[str]:
    stored = {fold(name): value for name, value in old.attributes.items()}
    return {k for k, v in new.attributes.items() if not is_same_text(stored.get(fold(k), v), v)}
