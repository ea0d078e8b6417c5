"""Adding documents and their labels to a study, all or nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labcoder.domain.codes import Code, CodeKind, Item
from labcoder.domain.codings import Coding
from labcoder.domain.documents import Document, Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewCode, NewDocument, NewItem, NewLabel
from labcoder.domain.names import fold, unused_name
from labcoder.domain.phrases import count, quoted
from labcoder.domain.progress import OnProgress
from labcoder.domain.sampling import Placement
from labcoder.formats.columns import Columns
from labcoder.formats.document_files import Found, find_files, read_documents
from labcoder.formats.label_columns import even_scale, is_number
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.table_documents import read_table
from labcoder.study import codebook, coders, codings, documents, samples
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, new_id
from labcoder.workflows.codebook import draft_code
from labcoder.workflows.matching import find_copies
from labcoder.workflows.studies import FIRST_CODER


@dataclass(frozen=True)
class Receipt:
    documents: int
    segments: int
    labels: int
    notices: tuple[str, ...]
    failures: tuple[str, ...]

    @property
    def summary(self) -> str:
        labels = f" and {count(self.labels, 'label')}" if self.labels else ""
        return (
            f"Imported {count(self.documents, 'document')} with "
            f"{count(self.segments, 'sentence')}{labels}."
        )


@dataclass(frozen=True)
class Sources:
    """What is about to be imported."""

    files: Sequence[Found]
    unmapped: Sequence[Sheet]
    """Tables whose columns have no meaning yet."""
    tables: Sequence[tuple[Sheet, Columns]] = ()
    failures: tuple[str, ...] = ()

    def skipping(self, reason: str) -> "Sources":
        """Without the first unmapped table."""
        return replace(self, unmapped=self.unmapped[1:], failures=(*self.failures, reason))

    def mapping(self, sheet: Sheet, columns: Columns) -> "Sources":
        """With the first unmapped table read as `sheet`, and those with its columns like it."""
        rest, titles = self.unmapped[1:], list(map(fold, sheet.columns))
        alike = [other for other in rest if list(map(fold, other.columns)) == titles]
        tables = [*self.tables, *((each, columns) for each in (sheet, *alike))]
        return replace(self, unmapped=[s for s in rest if s not in alike], tables=tables)


def survey(paths: Sequence[Path], read: Callable[[Path], Sheet] = read_sheet) -> Sources:
    """Find the files, and open the tables among them."""
    found, sheets, failures = find_files(paths), [], []
    for file in found:
        try:
            sheets += [read(file.path)] if file.is_table else []
        except UserError as error:
            failures.append(file.failure(error))
    return Sources([file for file in found if not file.is_table], sheets, failures=tuple(failures))


def read_sources(sources: Sources, language: Language, on_progress: OnProgress) -> list[Batch]:
    """The slow part of an import. It needs no study, so it can run in the background."""
    files, tables = sources.files, sources.tables

    def report(before: int, weight: int) -> OnProgress:
        return lambda share: on_progress((before + share * weight) / (len(files) + len(tables)))

    batches = [
        read_table(sheet, columns, language, report(done, 1))
        for done, (sheet, columns) in enumerate(tables)
    ]
    batches.append(read_documents(files, language, report(len(tables), len(files))))
    batches.append(Batch(failures=sources.failures))
    if not any(batch.documents for batch in batches):
        failures = [failure for batch in batches for failure in batch.failures]
        raise UserError("Nothing was imported. " + "\n".join(failures[:10]))
    return batches


def store_batches(study: Study, batches: Sequence[Batch]) -> Receipt:
    """Labels that name no coder go to whoever is coding in the study."""
    with study.action(codings.IMPORT, Change.ALL & ~Change.RUNS & ~Change.SETTINGS):
        state = _Import(study)
        state.add_items([item for batch in batches for item in batch.items])
        for batch in batches:
            for code in batch.codes:
                state.add_code(code)
            state.add_documents(batch)
    notices = [notice for batch in batches for notice in batch.notices]
    failures = tuple(failure for batch in batches for failure in batch.failures)
    return Receipt(
        state.documents, state.segments, state.labels, (*notices, *state.notices()), failures
    )


def remove_documents(study: Study, ids: Sequence[int]) -> None:
    with study.action("remove documents", Change.DOCUMENTS):
        study.remove(ids)


class _Import:
    def __init__(self, study: Study) -> None:
        self._study = study
        current = coders.current_coder(study)
        self._default_coder = current.name if current else FIRST_CODER
        self._coders = {fold(c.name): c.id for c in coders.coders(study).values()}
        self._codes = {fold(code.name): code for code in codebook.codes(study).values()}
        self._items = {fold(item.name): item.id for item in codebook.items(study).values()}
        self._attributes = {fold(name): name for name in documents.all_attributes(study)}
        self._placed = dict(samples.placements(study))
        self._known = list(documents.documents(study).values())
        self._names = {fold(document.name) for document in self._known}
        self._repeated: list[str] = []
        self._renamed: list[str] = []
        self._kept_items: list[str] = []
        self._uncounted: list[str] = []
        self._kept_labels = self._kept_sides = 0
        self.documents = self.segments = self.labels = 0

    def add_items(self, items: Sequence[NewItem]) -> None:
        merged: dict[str, Item] = {}
        for new in items:
            old = merged.get(fold(new.name), Item(new_id(), new.name, new.task, new.rubric))
            merged[fold(new.name)] = replace(old, levels=max(old.levels, new.levels, key=len))
        for key, item in merged.items():
            if key not in self._items:
                codebook.add_item(self._study, item)
                self._items[key] = item.id
            elif item.task or item.rubric:
                self._kept_items.append(item.name)

    def add_code(self, new: NewCode) -> None:
        old = self._codes.get(fold(new.name))
        if old is None:
            code = draft_code(new.name, new.kind, new.levels, self._codes.values())
            codebook.add_code(self._study, code)
            self._codes[fold(new.name)] = code
            return
        if old.kind is not new.kind:
            raise UserError(
                f"The column “{new.name}” was read as a {new.kind} code, but the study’s code of "
                f"that name is a {old.kind} code. Import it as that kind, or rename the column."
            )
        extra = [level for level in new.levels if fold(level) not in map(fold, old.levels)]
        levels = (*old.levels, *extra)
        if extra and old.kind is CodeKind.SCALE and all(map(is_number, levels)):
            levels = even_scale(levels)
        elif extra and old.kind is CodeKind.SCALE:
            raise UserError(
                f"The scale “{old.name}” has no level {quoted(extra)}. Add it in the codebook, or "
                "list all the levels when you first import the scale."
            )
        if extra:
            code = replace(old, levels=levels, revision=old.revision + 1)
            codebook.store_version(self._study, code)
            self._codes[fold(new.name)] = code

    def add_documents(self, batch: Batch) -> None:
        """Twins within one batch are both kept; a later batch's copy is recognised."""
        copies = find_copies(batch, self._known)
        for index, new in enumerate(batch.documents):
            self._add_document(self._respelled(new), copies.get(index))

    def _add_document(self, new: NewDocument, old: Document | None) -> None:
        stored: Mapping[tuple[int, int, int], str] = {}
        present = documents.segments(self._study, old.id) if old else []
        segments: Sequence[int] = [segment.id for segment in present]
        if old and [fold(s.text) for s in present] == [fold(s.text) for s in new.segments]:
            id_ = old.id
            attributes = {k: v for k, v in new.attributes.items() if k not in old.attributes}
            stored = codings.document_labels(self._study, id_)
            self._repeated.append(old.name)
        else:
            name = unused_name(new.name, self._names)
            self._names.add(fold(name))
            self._renamed += [name] if name != new.name else []
            if {s.origin for s in new.segments} <= set(settings(self._study).left_out):
                self._uncounted.append(name)
            items = {s.item: self._items[fold(s.item)] for s in new.segments if s.item}
            id_, segments = documents.add_document(self._study, new, name, items)
            attributes = dict(new.attributes)
            self._known.append(Document(id_, name, new.source, new.fingerprint, attributes))
            self.documents += 1
            self.segments += len(segments)
        documents.store_attributes(self._study, {id_: attributes})
        if new.side and id_ not in self._placed:
            self._placed[id_] = Placement(new.side, given=True)
            samples.add_placements(self._study, {id_: self._placed[id_]})
        elif new.side:
            self._kept_sides += self._placed[id_].side is not new.side
        fresh = []
        for segment, own in zip(segments, new.segments, strict=True):
            for coding in (self._coding(segment, label) for label in own.labels):
                level = stored.get((segment, coding.code, coding.coder))
                fresh += [coding] if level is None else []
                self._kept_labels += level not in (None, coding.level)
        codings.add_codings(self._study, fresh, self._codes.values())
        self.labels += len(fresh)

    def notices(self) -> list[str]:
        notices = []
        if self._repeated:
            notices.append(
                f"Already in the study, so not added again: {quoted(self._repeated, 5)}."
            )
        if self._renamed:
            notices.append(f"Numbered, as the name was taken: {quoted(self._renamed, 5)}.")
        if self._uncounted:
            notices.append(
                f"Nothing counts in {quoted(self._uncounted, 5)}: all the text is in table cells "
                "or other parts that the study’s settings leave out."
            )
        if self._kept_items:
            notices.append(f"Kept the study’s task and rubric for {quoted(self._kept_items, 5)}.")
        if self._kept_labels:
            notices.append(
                f"Did not import {count(self._kept_labels, 'label')} where the same coder has "
                "a different one in the study."
            )
        if self._kept_sides:
            notices.append(
                f"Ignored the split of {count(self._kept_sides, 'document')} with another side."
            )
        return notices

    def _respelled(self, new: NewDocument) -> NewDocument:
        """One table's “Lab” is another's “lab”."""

        def respell(values: Mapping[str, str]) -> dict[str, str]:
            return {self._attributes.setdefault(fold(k), k): v for k, v in values.items()}

        segments = (
            replace(s, attributes=respell(s.attributes)) if s.attributes else s
            for s in new.segments
        )
        return replace(new, segments=tuple(segments), attributes=respell(new.attributes))

    def _coding(self, segment: int, label: NewLabel) -> Coding:
        name = label.coder or self._default_coder
        if fold(name) not in self._coders:
            self._coders[fold(name)] = coders.add_coder(self._study, name).id
        code = self._codes[fold(label.code)]
        return Coding(segment, code.id, self._coders[fold(name)], _spelling(code, label.level))


def _spelling(code: Code, level: str) -> str:
    return level if level in code.levels else next(x for x in code.levels if fold(x) == fold(level))
