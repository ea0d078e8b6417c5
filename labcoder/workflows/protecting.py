"""Removing names from a study that has text already: by a roster, or after review."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import PurePosixPath

from labcoder.domain.documents import Language
from labcoder.domain.people import Ground, Key, Person
from labcoder.domain.phrases import count
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.formats.document_files import TEXT_SUFFIXES
from labcoder.study import erasure, guesses
from labcoder.study.documents import documents, segments
from labcoder.study.guesses import Guess, Place
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study
from labcoder.text.contacts import id_expression
from labcoder.text.name_removal import NameFinder, without_words
from labcoder.text.name_words import WORD
from labcoder.workflows import erasing, keys
from labcoder.workflows.erasing import Erased
from labcoder.workflows.masking import Masks

CAUSE = "learned from text from which names were removed since"


@dataclass(frozen=True)
class Lists:
    """What the user says about her students. None leaves a part as it is."""

    roster: Sequence[Person] = ()
    """Added to those known, since earlier classes' names must stay out."""
    consent: Sequence[Person] | None = None
    id_pattern: str | None = None
    drop_consent: bool = False

    def change(self, study: Study) -> bool:
        """Giving the same roster with every import need not search the study again."""
        key = keys.key(study)
        return self != Lists() and (self.applied_to(key) != key or bool(guesses.unsearched(study)))

    def applied_to(self, key: Key) -> Key:
        pattern = key.id_pattern if self.id_pattern is None else self.id_pattern.strip()
        if pattern:
            id_expression(pattern)
        consent = key.consent if self.consent is None else tuple(self.consent)
        return replace(
            key,
            roster=tuple(dict.fromkeys((*key.roster, *self.roster))),
            consent=None if self.drop_consent else consent,
            id_pattern=pattern,
        )


def cleaner(study: Study) -> Callable[[str], str]:
    """For text that comes into the study by another way than an import, such as a memo."""
    key = keys.key(study)
    people = (*key.roster, *(key.consent or ()))
    return _finder(people, key.id_pattern, key.removed, settings(study).language).clean


@lru_cache(maxsize=1)
def _finder(
    people: tuple[Person, ...], id_pattern: str, removed: tuple[str, ...], language: Language
) -> NameFinder:
    return NameFinder(Key(0, people, id_pattern=id_pattern, removed=removed), language)


def protect(study: Study, lists: Lists, on_progress: OnProgress = ignore_progress) -> Erased:
    """Store the lists, and search the whole study for names. It cannot be undone."""
    key = lists.applied_to(keys.key(study))
    keys.check_replaces_lost(study, key, lists.drop_consent)
    return _Removal(study, key, search=True).run(on_progress)


def decide(
    study: Study,
    remove: Collection[Guess],
    keep: Collection[Guess],
    on_progress: OnProgress = ignore_progress,
) -> Erased:
    """Removing cannot be undone. A word that is removed wherever it stood stays out for good."""
    if not remove:
        with study.action("review names", Change.DOCUMENTS, undoable=False):
            guesses.keep(study, [guess.place for guess in keep])
        return Erased("Removed no name.")
    places = {guess.place for guess in remove}
    elsewhere = {guess.word for guess in guesses.guesses(study) if guess.place not in places}
    names = {g.word for g in remove if g.word not in elsewhere or g.ground is Ground.LABEL}
    key = keys.required_key(study)
    key = replace(key, removed=tuple(dict.fromkeys((*key.removed, *sorted(names)))))
    removal = _Removal(study, key, places, [guess.place for guess in keep], names)
    return removal.run(on_progress)


def keep_all(study: Study) -> None:
    """For text that names no student, such as published articles."""
    with study.action("review names", Change.DOCUMENTS, undoable=False):
        guesses.keep(study, [guess.place for guess in guesses.guesses(study)])
        guesses.note_searched(study)


class _Removal:
    def __init__(
        self,
        study: Study,
        key: Key,
        remove: Collection[Place] = (),
        keep: Collection[Place] = (),
        names: Collection[str] = (),
        search: bool = False,
    ) -> None:
        self._study, self._masks = study, Masks(study, key)
        self._remove, self._keep, self._search = remove, keep, search
        # “will” was a name in one sentence; in a definition it hardly is.
        self._names = {name for name in names if not name.islower()}
        self._label_names = set(names)
        self._words: dict[int, set[str]] = defaultdict(set)
        for segment, word in remove:
            self._words[segment].add(word)
        self._all_words = {word for _, word in remove}
        self._texts: dict[int, str] = {}
        self._guesses: list[tuple[int, str, Ground, bool]] = []
        self._renamed: dict[int, str] = {}
        self._changed: set[int] = set()
        self._marked: set[int] = set()
        self._sentences = 0

    def run(self, on_progress: OnProgress) -> Erased:
        study = self._study
        self._rename_files()
        self._read(lambda share: on_progress(share / 2))
        # What a run learned from documents that have left the study can no longer be searched.
        present = documents(study).keys()
        fresh = self._masks.key != keys.key(study)
        self._marked = {
            model.id
            for model in erasing.models(study)
            if model.documents & self._changed or (fresh and model.documents - present)
        }
        notices = erasing.erase_everywhere(
            study, "remove names", self._erase, self._changed, lambda s: on_progress((1 + s) / 2)
        )
        if self._renamed:
            notices.append(f"Gave {count(len(self._renamed), 'document')} a neutral id.")
        summary = f"Removed names or contact details from {count(self._sentences, 'sentence')}."
        if not self._sentences:
            summary = "Nothing had to be removed. The lists also hold for every later import."
        return Erased(summary, tuple(notices))

    def _rename_files(self) -> None:
        """Earlier versions named a document after its file."""
        for id_, document in documents(self._study).items():
            if self._search and _is_file(document.source):
                self._renamed[id_] = self._masks.neutral_name()
                self._masks.link(id_, document.source, document.fingerprint)

    def _read(self, on_progress: OnProgress) -> None:
        masks, everyone = self._masks, documents(self._study)
        kept = guesses.kept_words(self._study)
        for done, (id_, document) in enumerate(everyone.items()):
            on_progress(done / len(everyone))
            labels = {"": self._renamed.get(id_, document.name), **document.attributes}
            for segment in segments(self._study, id_):
                text = without_words(segment.text, self._words.get(segment.id, ()))
                text, doubts = masks.finder.search(text) if self._search else (self._sure(text), {})
                self._texts[segment.id] = text
                if text != segment.text:
                    self._changed.add(id_)
                    self._sentences += 1
                if self._search:
                    own = (labels if segment.position == 1 else {}) | dict(segment.attributes)
                    doubts |= masks.in_labels({k: self._label(v) for k, v in own.items()})
                elif any(name in text for name in self._names):
                    # A name that is also a word may stand in places where it was not guessed.
                    doubts = dict.fromkeys(self._names & set(WORD.findall(text)), Ground.USUAL)
                self._guesses += [
                    (segment.id, word, ground, word in kept and ground is not Ground.ROSTER)
                    for word, ground in doubts.items()
                ]

    def _erase(self, each: Study) -> None:
        erasure.rewrite_segments(each, lambda id_, text: self._texts.get(id_) or self._gone(text))
        erasure.rename_documents(each, self._rename)
        erasure.rewrite_labels(each, self._label)
        for word in self._all_words - self._names:
            where = [segment for segment, words in self._words.items() if word in words]
            erasure.rewrite_remarks(each, where, partial(without_words, names={word}))
        prompted = erasure.rewrite_writing(each, self._written)
        erasure.mark_runs(each, self._marked | prompted, CAUSE)
        guesses.add_guesses(each, self._guesses)
        guesses.keep(each, self._keep)
        guesses.forget(each, self._remove)
        if self._search:
            guesses.note_searched(each)
        if each is self._study:
            self._masks.store()

    def _sure(self, text: str) -> str:
        return self._masks.finder.clean(text)

    def _gone(self, text: str) -> str:
        """A segment that only a backup or the history has, where nobody can review a guess."""
        clean, doubts = self._masks.finder.search(without_words(text, self._all_words))
        named = (w for w, ground in doubts.items() if ground is Ground.ROSTER and not w.islower())
        return without_words(clean, set(named))

    def _written(self, text: str) -> str:
        if WORD.fullmatch(text) and text.capitalize() in self._names:  # a list in lower case
            text = text.capitalize()
        return self._sure(without_words(text, self._names))

    def _label(self, value: str) -> str:
        return self._masks.label(
            value, lambda own: self._sure(without_words(own, self._label_names))
        )

    def _rename(self, id_: int, name: str, source: str) -> tuple[str, str]:
        if self._search and _is_file(source):
            new = self._renamed.get(id_) or self._renamed.setdefault(
                id_, self._masks.neutral_name()
            )
            return new, new
        return self._label(name), self._label(source) if source == name else self._written(source)


def _is_file(source: str) -> bool:
    return "/" in source and PurePosixPath(source).suffix.lower() in TEXT_SUFFIXES
