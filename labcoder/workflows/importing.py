"""An import: look at the files, read them, and store the result, all or nothing."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewItem
from labcoder.domain.names import fold
from labcoder.domain.phrases import count
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.formats.columns import Columns
from labcoder.formats.document_files import Found, find_files, read_documents
from labcoder.formats.item_table import holds_items, items_in
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.table_documents import read_table
from labcoder.formats.table_sets import arrange
from labcoder.study import codings
from labcoder.study.store import Change, Study
from labcoder.workflows.import_codebook import CodebookImport
from labcoder.workflows.storing import DocumentImport


@dataclass(frozen=True)
class Receipt:
    documents: int
    segments: int
    labels: int
    notices: tuple[str, ...]
    failures: tuple[str, ...]
    items: int = 0
    """Added or completed."""

    @property
    def summary(self) -> str:
        if self.items and not (self.segments or self.labels):
            return f"Imported {count(self.items, 'item')}."
        labels = f" and {count(self.labels, 'label')}" if self.labels else ""
        return (
            f"Imported {count(self.documents, 'document')} with "
            f"{count(self.segments, 'sentence')}{labels}."
        )


@dataclass(frozen=True)
class Sources:
    """What is about to be imported."""

    files: Sequence[Found] = ()
    unmapped: Sequence[Sheet] = ()
    """Tables whose columns have no meaning yet."""
    tables: Sequence[tuple[Sequence[Sheet], Columns]] = ()
    failures: tuple[str, ...] = ()
    items: tuple[NewItem, ...] = ()

    def skipping(self, reason: str) -> "Sources":
        """Without the first unmapped table."""
        return replace(self, unmapped=self.unmapped[1:], failures=(*self.failures, reason))

    def alike(self, sheet: Sheet) -> list[Sheet]:
        """The first unmapped table, read as `sheet`, and the others with its columns."""
        titles = set(map(fold, sheet.columns))
        first = replace(sheet, source=self.unmapped[0].source)
        return [first, *(s for s in self.unmapped[1:] if set(map(fold, s.columns)) == titles)]

    def mapping(self, sheet: Sheet, columns: Columns, sheets: Sequence[Sheet] = ()) -> "Sources":
        """With these tables, by default those that are `alike`, given their meaning."""
        sheets = sheets or self.alike(sheet)
        done = {each.path for each in sheets}
        rest = [each for each in self.unmapped if each.path not in done]
        return replace(self, unmapped=rest, tables=[*self.tables, (sheets, columns)])


def survey(paths: Sequence[Path], read: Callable[[Path], Sheet] = read_sheet) -> Sources:
    """Find the files, and open the tables among them."""
    found, sheets, failures, items = find_files(paths), [], [], []
    for file in (file for file in found if file.is_table):
        try:
            sheet = replace(read(file.path), source=file.source)
            if holds_items(sheet):
                items += items_in(sheet)
            else:
                sheets.append(sheet)
        except UserError as error:
            failures.append(file.failure(error))
    files = [file for file in found if not file.is_table]
    return Sources(files, sheets, failures=tuple(failures), items=tuple(items))


def read_sources(
    sources: Sources, language: Language, on_progress: OnProgress, known: Sequence[NewItem] = ()
) -> list[Batch]:
    """The slow part of an import. It needs no study, only the items that it knows."""
    # Of two entries for an item the last one with levels holds.
    items = (*known, *sources.items)
    files, failures = sources.files, list(sources.failures)
    tables = [
        table
        for sheets, columns in sources.tables
        for table in arrange(sheets, replace(columns, items=items))
    ]

    def report(before: int, weight: int) -> OnProgress:
        return lambda share: on_progress((before + share * weight) / (len(files) + len(tables)))

    batches = [Batch(items=sources.items)]
    for done, (sheet, columns) in enumerate(tables):
        try:
            batches.append(read_table(sheet, columns, language, report(done, 1)))
        except UserError as error:
            failures.append(str(error))
    batches.append(read_documents(files, language, report(len(tables), len(files))))
    batches.append(Batch(failures=tuple(failures)))
    if not any(batch.documents for batch in batches):
        failures = [failure for batch in batches for failure in batch.failures]
        if failures or not sources.items:
            raise UserError("Nothing was imported. " + "\n".join(failures[:10]))
    return batches


def store_batches(
    study: Study, batches: Sequence[Batch], on_progress: OnProgress = ignore_progress
) -> Receipt:
    """Labels that name no coder go to whoever is coding in the study."""
    total, done = sum(len(batch.documents) for batch in batches), itertools.count()
    with study.action(codings.IMPORT, Change.ALL & ~Change.RUNS & ~Change.SETTINGS):
        book = CodebookImport(study, batches)
        added = DocumentImport(study, book)
        for batch in batches:
            added.add(batch, lambda: on_progress(next(done) / total))
    notices = [notice for batch in batches for notice in batch.notices]
    return Receipt(
        *(added.documents, added.segments, added.labels),
        notices=(*notices, *book.notices, *added.notices()),
        failures=tuple(failure for batch in batches for failure in batch.failures),
        items=book.changed_items,
    )


def remove_documents(study: Study, ids: Sequence[int]) -> None:
    with study.action("remove documents", Change.DOCUMENTS):
        study.remove(ids)
