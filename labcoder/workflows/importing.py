"""An import: look at the files, read them, and store the result, all or nothing."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, Failure, NewItem
from labcoder.domain.names import fold
from labcoder.domain.people import Key, Person
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.formats.columns import Columns, FileIs
from labcoder.formats.document_files import read_documents
from labcoder.formats.files import File
from labcoder.formats.finding import Found, find_files, submitter
from labcoder.formats.item_table import holds_items, items_in
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.formats.table_documents import read_table
from labcoder.formats.table_sets import arrange
from labcoder.study import codings, documents, samples
from labcoder.study.handouts import home_study
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study
from labcoder.text.consent import Consent
from labcoder.workflows import keys
from labcoder.workflows.admitting import Admission
from labcoder.workflows.import_codebook import CodebookImport, known_items
from labcoder.workflows.masking import Masks
from labcoder.workflows.receipts import FileLine, Outcome, Receipt
from labcoder.workflows.repeated import repeated_texts


@dataclass(frozen=True)
class Sources:
    """What is about to be imported."""

    files: Sequence[Found] = ()
    unmapped: Sequence[Sheet] = ()
    """Tables whose columns have no meaning yet."""
    tables: Sequence[tuple[Sequence[Sheet], Columns]] = ()
    failures: tuple[Failure, ...] = ()
    items: tuple[NewItem, ...] = ()

    def skipping(self, reason: str) -> "Sources":
        """Without the first unmapped table."""
        failures = (*self.failures, Failure(self.unmapped[0].source, reason))
        return replace(self, unmapped=self.unmapped[1:], failures=failures)

    def alike(self, sheet: Sheet) -> list[Sheet]:
        """The first unmapped table, read as `sheet`, and the others with its columns."""
        first, titles = self.unmapped[0], set(map(fold, sheet.columns))
        others = list(self.unmapped[1:])
        if sheet.columns != first.columns:
            # The user chose another sheet or header, which the other files may have too.
            for index, other in enumerate(others):
                with suppress(UserError):
                    again = read_sheet(other.path, expected=sheet.columns)
                    others[index] = replace(again, source=other.source)
        same = (other for other in others if set(map(fold, other.columns)) == titles)
        return [replace(sheet, source=first.source), *same]

    def mapping(self, sheet: Sheet, columns: Columns, sheets: Sequence[Sheet] = ()) -> "Sources":
        """With these tables, by default those that are `alike`, given their meaning."""
        sheets = sheets or self.alike(sheet)
        done = {each.path for each in sheets}
        rest = [each for each in self.unmapped if each.path not in done]
        return replace(self, unmapped=rest, tables=[*self.tables, (sheets, columns)])


def survey(
    paths: Sequence[Path],
    read: Callable[[File], Sheet] = read_sheet,
    lists: Sequence[Path] = (),
    on_progress: OnProgress = ignore_progress,
) -> Sources:
    """Find the files, and open the tables among them. `lists`, such as a roster, are no data."""
    found, failures = find_files(paths)
    skipped = {path.resolve() for path in lists}
    found, sheets, items = [file for file in found if file.path not in skipped], [], []
    tables = [file for file in found if file.is_table]
    for done, file in enumerate(tables):
        on_progress(done / len(tables))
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


def check_may_import(study: Study) -> None:
    keys.required_key(study)
    if home_study(study) is not None:
        raise UserError(
            "This study came in a packet, and only labels go back from it. Import into the study "
            "that sent it, or into a new one."
        )


def import_sources(study: Study, sources: Sources, on_progress: OnProgress) -> Receipt:
    check_may_import(study)
    consent, language = Consent(keys.key(study)), settings(study).language
    batches = read_sources(
        sources, language, lambda share: on_progress(0.75 * share), known_items(study), consent
    )
    receipt = store_batches(study, batches, lambda share: on_progress(0.75 + 0.25 * share))
    found = repeated_texts(study) if receipt.documents and receipt.noun == "sentence" else []
    return replace(receipt, repeated=sum(own.suggested and not own.left_out for own in found))


def read_sources(
    sources: Sources,
    language: Language,
    on_progress: OnProgress,
    known: Sequence[NewItem] = (),
    consent: Consent | None = None,
) -> list[Batch]:
    """A file without consent is not opened."""
    consent = consent or Consent(Key(0))
    # Of two entries for an item the last one with levels holds.
    items = (*known, *sources.items)
    files = [file for file in sources.files if consent.admits_file(file.source)]
    refused = [file.source for file in sources.files if not consent.admits_file(file.source)]
    failures = list(sources.failures)
    tables = [
        table
        for sheets, columns in sources.tables
        for table in arrange(sheets, replace(columns, items=items))
    ]

    def report(before: int, weight: int) -> OnProgress:
        return lambda share: on_progress((before + share * weight) / (len(files) + len(tables)))

    batches = [Batch(items=sources.items)]
    for done, (sheet, columns) in enumerate(tables):
        if columns.file_is is FileIs.DOCUMENT and not consent.admits_file(sheet.source):
            refused.append(sheet.source)
            continue
        try:
            batches.append(read_table(sheet, columns, language, report(done, 1)))
        except UserError as error:
            failures.append(Found(sheet.path, sheet.source).failure(error))
    batches.append(read_documents(files, language, report(len(tables), len(files))))
    batches.append(Batch(failures=tuple(failures), without_consent=tuple(refused)))
    if not any(batch.documents for batch in batches):
        causes = [failure.message for batch in batches for failure in batch.failures][:10]
        if refused:
            causes.insert(0, "No file’s name or folder names someone on the consent list.")
        if causes or not sources.items:
            raise UserError("Nothing was imported. " + "\n".join(causes))
    return batches


def store_batches(
    study: Study, batches: Sequence[Batch], on_progress: OnProgress = ignore_progress
) -> Receipt:
    """Labels that name no coder go to whoever is coding in the study."""
    total = sum(len(batch.documents) * (1 + batch.is_table) for batch in batches)
    done, key = itertools.count(), keys.required_key(study)
    sources = [own.source for batch in batches for own in batch.documents if own.from_file]
    submitters = (Person(name) for name in map(submitter, sources) if name)
    masks = Masks(study, replace(key, roster=tuple(dict.fromkeys((*key.roster, *submitters)))))
    with study.action(codings.IMPORT, Change.ALL & ~Change.RUNS & ~Change.SETTINGS):
        book = CodebookImport(study, batches, masks.finder.clean)
        admission = Admission(study, book, masks)
        for batch in batches:
            admission.add(batch, lambda: on_progress(next(done) / total))
        masks.store()
    for batch in batches:
        admission.lines += [FileLine(file, Outcome.NO_CONSENT) for file in batch.without_consent]
        admission.lines += [
            FileLine(f.file, Outcome.FAILED, note=f.message) for f in batch.failures
        ]
    notices = [*admission.notices(), *book.notices, *_table_notices(batches)]
    return Receipt(
        *(admission.stored.documents, admission.stored.segments, admission.stored.labels),
        notices=tuple(notices),
        files=tuple(admission.lines),
        items=book.changed_items,
        noun="answer"
        if all(b.is_table and b.items for b in batches if b.documents)
        else "sentence",
    )


def remove_documents(study: Study, ids: Sequence[int]) -> None:
    """Each one's side is remembered, or importing it again could move it out of the hold-out."""
    everyone, placed = documents.documents(study), samples.placements(study)
    with study.action("remove documents", Change.DOCUMENTS):
        sides = {everyone[id_].fingerprint: placed[id_] for id_ in ids if id_ in placed}
        documents.store_former_sides(study, sides)
        study.remove(ids)


def _table_notices(batches: Sequence[Batch]) -> list[str]:
    """One that holds for many tables stands once."""
    files: dict[str, list[str]] = defaultdict(list)
    for batch in batches:
        for notice in batch.notices:
            files[notice].append(PurePosixPath(batch.source).name)
    return [
        f"{names[0] if len(names) == 1 else f'In each of {len(names):,} tables'}: {notice}"
        for notice, names in files.items()
    ]
