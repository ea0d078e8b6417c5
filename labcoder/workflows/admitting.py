"""Which of the documents that were read come into the study, and in what form."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from labcoder.domain.imports import Batch, NewDocument, fingerprint
from labcoder.domain.phrases import count, quoted
from labcoder.formats.document_files import identity
from labcoder.study.erasure import withdrawals
from labcoder.study.store import Study
from labcoder.text.consent import Consent
from labcoder.text.placeholders import PLACEHOLDER
from labcoder.workflows.import_codebook import CodebookImport
from labcoder.workflows.masking import Guesses, Masks, digest
from labcoder.workflows.matching import Known, Match
from labcoder.workflows.receipts import FileLine, Outcome
from labcoder.workflows.storing import DocumentImport
from labcoder.workflows.withdrawing import person_cells

_TELLING = 40
"""From so many characters on, a text alone tells that a document is a withdrawn one."""
_COUNTED = re.compile(r"[^\W\d_]*[ _#.-]?\d{1,4}")
"""An id that is counted up, such as 7 or S07, and so starts again with each cohort."""


class Admission:
    """Make it within the import's action."""

    def __init__(self, study: Study, book: CodebookImport, masks: Masks) -> None:
        self._masks, self._consent = masks, Consent(masks.key)
        items = {key: item.id for key, item in book.items.items()}
        self._known = Known(study, items, masks.files)
        self.stored = DocumentImport(study, book, self._known)
        self._gone, self._marks = set(withdrawals(study).values()), set(masks.key.withdrawn)
        self._repeated: list[str] = []
        self._barred_ids: list[str] = []
        self._passed_ids: list[str] = []
        self._counts: Counter[str] = Counter()
        self.lines: list[FileLine] = []

    def add(self, batch: Batch, tick: Callable[[], None]) -> None:
        """Twins within one batch are both kept; a later batch's copy is recognised."""
        if batch.is_table:
            self._add_table(batch, tick)
            return
        taken: set[int] = set()
        beside: dict[tuple[str, str, str], str] = {}
        for read in batch.documents:
            tick()
            # “notes (1)” beside “notes” was downloaded twice.
            copy = (read.source.rpartition("/")[0], identity(read.source), read.fingerprint)
            if copy in beside:
                self._repeated.append(beside[copy])
                self.lines.append(FileLine(read.source, Outcome.DUPLICATE, beside[copy]))
            else:
                self.lines.append(self._add_file(read, taken))
                beside |= {copy: self.lines[-1].document} if self.lines[-1].document else {}

    def notices(self) -> list[str]:
        refused = self._counts + Counter(line.outcome for line in self.lines if not line.note)
        counted = {
            Outcome.NO_CONSENT: "Left out {} that the consent list does not let in.",
            Outcome.WITHDRAWN: "Left out {} that had been withdrawn.",
            "twins": "{} had the same text as another, and stayed in: see the receipt.",
            "lacking": "{} had pictures or other parts that were not read: see the receipt.",
        }
        notices = [
            words.format(count(refused[key], "document"))
            for key, words in counted.items()
            if refused[key]
        ]
        if self._repeated:
            repeated = quoted(dict.fromkeys(self._repeated), 5)
            notices.insert(0, f"Already in the study, so not added again: {repeated}.")
        if self._barred_ids:
            notices.append(
                f"Took {quoted(self._barred_ids, 5)} for the withdrawn respondent with that id. If "
                "it is another student, give her another id and import the table again."
            )
        if self._passed_ids:
            notices.append(
                f"Imported {quoted(self._passed_ids, 5)}, the id of a withdrawn respondent, since "
                "the table’s other ids have new text too. If it is the same student, withdraw it."
            )
        if removed := self._counts["removed"]:
            notices.append(f"Removed names or contact details in {count(removed, 'place')}.")
        return notices + self.stored.notices()

    def _add_file(self, read: NewDocument, taken: set[int]) -> FileLine:
        new, guesses = self._masks.document(read, numbered=False)
        mark = digest(identity(read.source), read.fingerprint)
        if mark in self._marks or self._is_withdrawn_text(new):
            return FileLine(read.source, Outcome.WITHDRAWN)
        if match := self._known.find_file(new, read.fingerprint, taken):
            taken.add(match.document.id)
            self.stored.complete(match, new, guesses)
            self._repeated.append(match.document.name)
            return FileLine(read.source, Outcome.DUPLICATE, match.document.name)
        notes = [f"left out {', '.join(read.left_out)}"] if read.left_out else []
        self._counts["lacking"] += any("header" not in part for part in read.left_out)
        if twins := self._known.twins(new.fingerprint):
            notes.append(f"the same text as {twins[0].name}")
            self._counts["twins"] += 1
        if read.from_file:
            name = self._masks.neutral_name()
            new = replace(new, name=name, source=name)
        document = self.stored.add(new, guesses)
        if read.from_file:
            self._masks.link(document.id, read.source, read.fingerprint)
        self._known.add(document)
        taken.add(document.id)
        self._counts["removed"] += _placeholders(new) - _placeholders(read)
        sentences = len(new.segments)
        return FileLine(read.source, Outcome.IMPORTED, document.name, sentences, "; ".join(notes))

    def _add_table(self, batch: Batch, tick: Callable[[], None]) -> None:
        admitted: list[tuple[NewDocument, Guesses, int]] = []
        namesakes: set[int] = set()
        for read in batch.documents:
            tick()
            cells = person_cells(list(read.attributes.values()))
            if not self._consent.admits_respondent(
                cells + [read.name] * (not batch.rows_are_documents)
            ):
                self._counts[Outcome.NO_CONSENT] += 1
                continue
            new, guesses = self._masks.document(read, numbered=batch.rows_are_documents)
            # A row's number can pass to another row, and a short id to another cohort's student.
            same_id = not batch.rows_are_documents and self._is_marked(read, new, "")
            if self._has_withdrawn_answers(read, new) or (
                same_id and not _COUNTED.fullmatch(read.name)
            ):
                self._counts[Outcome.WITHDRAWN] += 1
                continue
            namesakes |= {len(admitted)} if same_id else set()
            admitted.append((new, guesses, _placeholders(new) - _placeholders(read)))
        matches = self._known.find(replace(batch, documents=tuple(own[0] for own in admitted)))
        if barred := self._barred([own[0] for own in admitted], namesakes, matches):
            admitted = [own for index, own in enumerate(admitted) if index not in barred]
            matches = self._known.find(replace(batch, documents=tuple(own[0] for own in admitted)))
        before = self.stored.segments, self.stored.labels
        for index, (new, guesses, removed) in enumerate(admitted):
            tick()
            if match := matches.get(index):
                self.stored.complete(match, new, guesses)
                self._repeated += [] if match.extends else [match.document.name]
            else:
                self._known.add(self.stored.add(new, guesses))
            self._counts["removed"] += removed if not match or match.extends else 0
        changed = before != (self.stored.segments, self.stored.labels)
        note = (
            f"{len(admitted) - len(matches):,} of its {count(len(batch.documents), 'document')} new"
        )
        outcome = Outcome.IMPORTED if changed else Outcome.DUPLICATE
        if not admitted and self._consent.in_force:
            note = "No row’s document column or attributes name anyone on the consent list."
            outcome = Outcome.NO_CONSENT
        elif not admitted:
            outcome = Outcome.WITHDRAWN
        self.lines.append(
            FileLine(batch.source, outcome, "", self.stored.segments - before[0], note)
        )

    def _barred(
        self, news: Sequence[NewDocument], namesakes: set[int], matches: Mapping[int, Match]
    ) -> set[int]:
        """Of those with a withdrawn respondent's id. The table's other ids tell whose it is."""
        doubtful = {index for index in namesakes if index not in matches or matches[index].extends}
        reused = [n for n, new in enumerate(news) if n not in namesakes and self._known.has(new)]
        names = [news[index].name for index in sorted(doubtful)]
        if 2 * sum(index in matches for index in reused) >= len(reused):
            self._counts[Outcome.WITHDRAWN] += len(doubtful)
            self._barred_ids += names
            return doubtful
        self._passed_ids += names
        self._marks -= (passed := {digest(name, "") for name in names})
        self._masks.forget_marks(passed)
        return set()

    def _is_marked(self, read: NewDocument, new: NewDocument, text: str) -> bool:
        return bool(self._marks) and any(
            digest(own.name, text) in self._marks for own in (read, new)
        )

    def _has_withdrawn_answers(self, read: NewDocument, new: NewDocument) -> bool:
        """Under the same id, as another student may well have written the same few words."""
        if not self._marks:
            return self._is_withdrawn_text(new)
        known = sum(
            any(self._is_marked(read, new, fingerprint([own.text])) for own in pair)
            for pair in zip(read.segments, new.segments, strict=True)
        )
        whole = self._is_marked(read, new, new.fingerprint)
        return whole or 2 * known > len(new.segments) or self._is_withdrawn_text(new)

    def _is_withdrawn_text(self, new: NewDocument) -> bool:
        if new.fingerprint not in self._gone or self._known.twins(new.fingerprint):
            return False
        return new.from_file or sum(len(segment.text) for segment in new.segments) >= _TELLING


def _placeholders(document: NewDocument) -> int:
    return sum(len(PLACEHOLDER.findall(s.text)) for s in document.segments if "[" in s.text)
