"""Adding the documents that were read, and their labels, to a study."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from labcoder.domain.codings import Coding
from labcoder.domain.documents import Document
from labcoder.domain.errors import UserError
from labcoder.domain.imports import NewDocument, NewLabel
from labcoder.domain.names import fold, unused_name
from labcoder.domain.people import Ground
from labcoder.domain.phrases import count, quoted
from labcoder.domain.sampling import Placement
from labcoder.study import coders, codings, documents, guesses, runs, samples
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.workflows.import_codebook import CodebookImport, spelling
from labcoder.workflows.masking import Guesses
from labcoder.workflows.matching import Known, Match
from labcoder.workflows.studies import FIRST_CODER


class DocumentImport:
    """Make it within the import's action."""

    def __init__(self, study: Study, book: CodebookImport, known: Known) -> None:
        self._study, self._book, self._known = study, book, known
        current = coders.current_coder(study)
        self._default_coder = current.name if current else FIRST_CODER
        self._coders = {fold(c.name): c.id for c in coders.coders(study).values()}
        self._attributes = {fold(name): name for name in documents.all_attributes(study)}
        self._placed = dict(samples.placements(study))
        self._items = {key: item.id for key, item in book.items.items()}
        self._former = documents.former_sides(study)
        self._trained = bool(runs.all_runs(study))
        self._kept_words = guesses.kept_words(study)
        self._names = {fold(document.name) for document in documents.documents(study).values()}
        self._renamed: list[str] = []
        self._uncounted: list[str] = []
        self._counts: Counter[str] = Counter()
        self.documents = self.segments = self.labels = 0

    def add(self, read: NewDocument, doubts: Guesses) -> Document:
        new, name = self._respelled(read), unused_name(read.name, self._names)
        self._names.add(fold(name))
        self._renamed += [name] if name != new.name else []
        if {s.origin for s in new.segments} <= set(settings(self._study).left_out):
            self._uncounted.append(name)
        id_, segments = documents.add_document(self._study, new, name, self._items)
        documents.store_attributes(self._study, {id_: new.attributes})
        self.documents += 1
        self.segments += len(segments)
        # A table's split may correct an earlier one, but only until a model has been trained.
        if (former := self._former.get(new.fingerprint)) and (self._trained or not new.side):
            self._placed[id_] = former
            samples.add_placements(self._study, {id_: former})
        self._place(id_, new, joined=False)
        self._label(segments, new, {})
        self._guess(segments, doubts)
        return Document(id_, name, new.source, new.fingerprint, new.attributes)

    def complete(self, match: Match, read: NewDocument, doubts: Guesses) -> None:
        """Give a document the attributes, answers and labels that it lacks."""
        new, old = self._respelled(read), match.document
        lacking = {k: v for k, v in new.attributes.items() if k not in old.attributes}
        documents.store_attributes(self._study, {old.id: lacking})
        self._known.update(replace(old, attributes={**old.attributes, **lacking}))
        segments = self._extend(match, new) if match.extends else match.segments
        self._place(old.id, new, joined=match.extends)
        self._label(segments, new, codings.document_labels(self._study, old.id))
        # The study's own text has been searched already.
        values = " ".join(lacking.values())
        fresh = [
            {word: why for word, why in own.items() if word in values} if known else own
            for known, own in zip(match.segments, doubts, strict=True)
        ]
        self._guess(segments, fresh)

    def notices(self) -> list[str]:
        notices = []
        if self._renamed:
            notices.append(f"Numbered, as the name was taken: {quoted(self._renamed, 5)}.")
        if self._uncounted:
            notices.append(
                f"Nothing counts in {quoted(self._uncounted, 5)}: all the text is in table cells "
                "or other parts that the study’s settings leave out."
            )
        counted = {
            "joined": ("answer", "Added {} to respondents with the same id in another table."),
            "kept": (
                "label",
                "Did not import {} where the same coder has a different one in the study.",
            ),
            "recut": ("label", "Did not import {} on sentences that were split or joined since."),
            "sides": ("document", "Ignored the split of {} with another side."),
        }
        return notices + [
            words.format(count(self._counts[key], noun))
            for key, (noun, words) in counted.items()
            if self._counts[key]
        ]

    def _guess(self, segments: Sequence[int | None], doubts: Guesses) -> None:
        found = [
            (segment, word, ground, word in self._kept_words and ground is not Ground.ROSTER)
            for segment, own in zip(segments, doubts, strict=True)
            if segment
            for word, ground in own.items()
        ]
        guesses.add_guesses(self._study, found)

    def _extend(self, match: Match, new: NewDocument) -> list[int | None]:
        old = match.document
        # What differs between a respondent's tables, such as the time taken, is the answer's own.
        own = {k: v for k, v in new.attributes.items() if old.attributes.get(k, v) != v}
        answers = [
            replace(segment, attributes={**own, **segment.attributes})
            for segment, id_ in zip(new.segments, match.segments, strict=True)
            if id_ is None
        ]
        added = iter(documents.append_segments(self._study, old.id, answers, self._items))
        self.segments += len(answers)
        self._counts["joined"] += len(answers)
        return [id_ or next(added) for id_ in match.segments]

    def _place(self, id_: int, new: NewDocument, joined: bool) -> None:
        if new.side and id_ not in self._placed:
            self._placed[id_] = Placement(new.side, given=True)
            samples.add_placements(self._study, {id_: self._placed[id_]})
        elif new.side and self._placed[id_].side is not new.side:
            if joined:
                raise UserError(
                    f"The respondent “{new.name}” is in “{self._placed[id_].side}” for one item "
                    f"and in “{new.side}” for another. One person’s answers stay on one side: "
                    "import without the split column, or without the column of respondents."
                )
            self._counts["sides"] += 1

    def _label(
        self,
        segments: Sequence[int | None],
        new: NewDocument,
        stored: Mapping[tuple[int, int, int], str],
    ) -> None:
        fresh = []
        for segment, own in zip(segments, new.segments, strict=True):
            if segment is None:
                self._counts["recut"] += len(own.labels)
                continue
            for coding in (self._coding(segment, label) for label in own.labels):
                level = stored.get((segment, coding.code, coding.coder))
                fresh += [coding] if level is None else []
                self._counts["kept"] += level not in (None, coding.level)
        if fresh:
            codings.add_codings(self._study, fresh, self._book.codes.values())
        self.labels += len(fresh)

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
        code = self._book.codes[fold(label.code)]
        return Coding(segment, code.id, self._coders[fold(name)], spelling(code, label.level))
