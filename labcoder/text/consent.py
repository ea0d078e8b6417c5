"""Telling from a file's name, or a respondent's id, whose it is."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import PurePosixPath

from labcoder.domain.people import Key, Person
from labcoder.text.name_words import plain, spellings

_PIECE = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+|\d+")
_MOST_PIECES = 6
_SHORTEST_INSIDE = 4
"""A shorter id must be the whole name, or the id 1 would claim every “Lab 1”."""


def forms(person: Person) -> set[str]:
    """The ways in which a person is written in a file's name, without separators."""
    found = {_joined(own) for id_ in person.ids for own in (id_, id_.partition("@")[0])}
    family, comma, given = person.name.partition(",")
    parts = _PIECE.findall(f"{given} {family}" if comma else family)[:_MOST_PIECES]
    orders = [parts[cut:] + parts[:cut] for cut in range(len(parts))]
    if len(parts) > 2:
        orders += [[parts[0], parts[-1]], [parts[-1], parts[0]]]
    found |= {"".join(own) for order in orders for own in product(*map(spellings, order))}
    return found - {""}


def mentions(path: str) -> set[str]:
    """Every run of neighbouring pieces in a file's name or in one of its folders'."""
    file = PurePosixPath(path)
    found = {_joined(file.name), _joined(file.stem), _joined(file.parent.name), _joined(path)}
    for part in (*file.parts[:-1], file.stem):
        pieces = [plain(piece) for piece in _PIECE.findall(part)]
        runs = (
            "".join(pieces[start : start + length])
            for start in range(len(pieces))
            for length in range(1, _MOST_PIECES + 1)
        )
        found.update(run for run in runs if len(run) >= _SHORTEST_INSIDE - run.isalpha())
    return found


class Consent:
    """A document comes in if it names someone who consents, and nobody who does not."""

    def __init__(self, key: Key) -> None:
        self.in_force = key.consent is not None
        self._yes = _all_forms(person for person in key.consent or () if person.consents)
        self._no = _all_forms(person for person in key.consent or () if not person.consents)
        # The roster can tie a consenting student's id to her name. Its others have not consented.
        unlisted, yes, no = set[str](), set(self._yes), set(self._no)
        for own in map(forms, key.roster if self.in_force else ()):
            (self._no if own & no else self._yes if own & yes else unlisted).update(own)
        self._no |= {form for form in unlisted - self._yes if not form.isdigit() or len(form) > 5}

    def admits_file(self, path: str) -> bool:
        return not self.in_force or self._admits(mentions(path))

    def admits_respondent(self, cells: Sequence[str]) -> bool:
        found = {own for cell in cells for own in (_joined(cell), _joined(cell.partition("@")[0]))}
        found.update(*(mentions(cell) for cell in cells if not re.search(r"\d", cell)))
        return not self.in_force or self._admits(found)

    def _admits(self, found: set[str]) -> bool:
        return bool(found & self._yes) and not found & self._no


def _all_forms(people: Iterable[Person]) -> set[str]:
    return set[str]().union(*map(forms, people))


def _joined(text: str) -> str:
    return "".join(map(plain, _PIECE.findall(text)))
