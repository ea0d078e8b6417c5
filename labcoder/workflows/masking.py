"""Neutral ids and placeholders for whatever would name a student in the study."""

import hashlib
import re
from collections.abc import Callable, Collection
from dataclasses import replace

from labcoder.domain.imports import NewDocument
from labcoder.domain.people import Ground, Key, Link
from labcoder.study.documents import documents
from labcoder.study.settings import recall, remember, settings
from labcoder.study.store import Study
from labcoder.text.name_removal import NameFinder
from labcoder.text.placeholders import PLACEHOLDER
from labcoder.workflows.keys import store_key

_DOCUMENTS, _ALIASES = "neutral ids given", "aliases given"
NEUTRAL = re.compile(r"D(\d{4,9})")
Guesses = list[dict[str, Ground]]
"""For each segment of a document."""


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).casefold().encode()).hexdigest()[:32]


class Masks:
    """Gathers changes to the key until `store` is called."""

    def __init__(self, study: Study, key: Key) -> None:
        self._study, self.key = study, key
        self.finder = NameFinder(key, settings(study).language)
        self.files, self._aliases = dict(key.files), dict(key.aliases)
        self._standing = {alias: raw for raw, alias in self._aliases.items()}
        given = (NEUTRAL.fullmatch(document.name) for document in documents(study).values())
        self._numbers = {
            _DOCUMENTS: max(
                [recall(study, _DOCUMENTS) or 0, *(int(own[1]) for own in given if own)]
            ),
            _ALIASES: max(recall(study, _ALIASES) or 0, len(self._aliases)),
        }
        self._labels: dict[str, str] = {}
        self._doubts: dict[tuple[str, str], dict[str, Ground]] = {}

    def neutral_name(self) -> str:
        """Never given twice, even after a withdrawal."""
        self._numbers[_DOCUMENTS] += 1
        return f"D{self._numbers[_DOCUMENTS]:04}"

    def label(self, value: str, clean: Callable[[str], str] | None = None) -> str:
        """A value that held a name gets a number, so that two teams do not become one."""
        if value not in self._labels:
            alias, cleaned = self._aliases.get(value), (clean or self.finder.clean)(value)
            if not alias and cleaned != value:
                alias = self._alias(value, cleaned)
            self._labels[value] = alias or value
        return self._labels[value]

    def document(self, read: NewDocument, numbered: bool) -> tuple[NewDocument, Guesses]:
        """`numbered` says that its name is a table's and a row's, and no respondent's."""
        segments, guesses = [], Guesses()
        for segment in read.segments:
            text, doubts = self.finder.search(segment.text)
            if segment.attributes or text != segment.text:
                values = {title: self.label(value) for title, value in segment.attributes.items()}
                segment = replace(segment, text=text, attributes=values)
            segments.append(segment)
            guesses.append(doubts | self.in_labels(dict(segment.attributes)))
        values = {title: self.label(value) for title, value in read.attributes.items()}
        new = replace(read, segments=tuple(segments), attributes=values)
        if not read.from_file:
            stem, _, number = read.name.rpartition(" ") if numbered else (read.name, "", "")
            label = self.label(stem)
            name = f"{label} {number}" if numbered else label
            new = replace(new, name=name, source=name)
            guesses[0] |= self.in_labels({"table" if numbered else "": label})
        guesses[0] |= self.in_labels(values)
        return new, guesses

    def in_labels(self, values: dict[str, str]) -> dict[str, Ground]:
        """The guesses in attributes, by their titles; a document's name has the title ""."""
        found: dict[str, Ground] = {}
        for pair in values.items():
            if pair not in self._doubts:
                self._doubts[pair] = self.finder.in_label(*pair)
            found |= self._doubts[pair]
        return found

    def link(self, document: int, source: str, fingerprint: str) -> None:
        self.files[document] = Link(source, fingerprint)

    def forget_marks(self, marks: Collection[str]) -> None:
        withdrawn = tuple(mark for mark in self.key.withdrawn if mark not in marks)
        self.key = replace(self.key, withdrawn=withdrawn)

    def store(self) -> None:
        for name, number in self._numbers.items():
            remember(self._study, name, number)
        store_key(self._study, replace(self.key, files=self.files, aliases=self._aliases))

    def _alias(self, value: str, cleaned: str) -> str:
        if raw := self._standing.get(value):
            value = raw
        else:
            self._numbers[_ALIASES] += 1
            bare = not PLACEHOLDER.sub("", cleaned).strip(" ,_-") and "[" not in cleaned[1:]
            cleaned = f"{'Person' if bare else cleaned} {self._numbers[_ALIASES]}"
        self._aliases[value], self._standing[cleaned] = cleaned, value
        return cleaned
