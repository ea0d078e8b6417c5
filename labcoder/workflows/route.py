"""Which sentences a coder goes through, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from labcoder.domain.arrays import Flags, Ints, positions
from labcoder.domain.codings import Coder
from labcoder.domain.names import fold
from labcoder.domain.sampling import Side
from labcoder.study import codebook, codings, samples
from labcoder.study.documents import Layout, layout, texts
from labcoder.study.handouts import home_study
from labcoder.study.store import Change, Study, cached, kept
from labcoder.workflows.revisions import outdated_labels


class Scope(Enum):
    ROUNDS = "My reliability rounds"
    SAMPLE = "The sample"
    SHARED = "Coded by someone else"
    ALL = "All documents"


class Show(Enum):
    ALL = "All sentences"
    UNCODED = "Not yet coded"
    NO_CODE = "Coded as none"
    OUTDATED = "Coded under an older definition"
    FLAGGED = "Flagged"
    MEMO = "With a memo of mine"


@dataclass(frozen=True)
class Filter:
    scope: Scope = Scope.SAMPLE
    show: Show | tuple[int, int] = Show.ALL
    """A pair is a code's id and one of its levels."""
    search: str = ""
    item: int | None = None


@dataclass(frozen=True)
class WorkQueue:
    """Sentences that a model picked. Labels given on the way are stored as made with its help."""

    title: str
    segments: tuple[int, ...]
    code: int | None = None
    """The code that they were picked for, if only one."""
    hints: tuple[str, ...] = ()
    """For each sentence, why it is here."""


class Route:
    """Rows of the layout in the order in which to code them, of which the keys stop at some."""

    def __init__(self, rows: Layout, order: Ints, stops: Flags | None = None) -> None:
        self.order = order
        self._rank = np.full(len(rows), -1)
        self._rank[order] = np.arange(len(order))
        self.stops = order if stops is None else order[stops[order]]
        self._owner = rows.places_in(rows.spans)[order]
        self._documents = int(np.count_nonzero(np.bincount(self._owner)))

    def __contains__(self, row: int | None) -> bool:
        return row is not None and bool(self._rank[row] >= 0)

    def number_of(self, row: int | None) -> int | None:
        """A row's place among the stops, from 1."""
        found = np.flatnonzero(self.stops == (-1 if row is None else row))
        return int(found[0]) + 1 if len(found) else None

    def beyond(self, row: int | None, direction: int, among: Ints | None = None) -> Ints:
        """The stops, or other rows in the route's order, that lie past a row; nearest first."""
        rows = self.stops if among is None else among
        ranks, here = self._rank[rows], -1 if row is None else self._rank[row]
        return rows[ranks > here] if direction > 0 else rows[ranks < here][::-1]

    def progress(self, judged: Flags) -> tuple[int, int]:
        """Documents finished, and documents in all."""
        unfinished = np.count_nonzero(np.bincount(self._owner[~judged[self.order]]))
        return self._documents - int(unfinished), self._documents


def documents_in(study: Study, coder: Coder, scope: Scope) -> list[int]:
    if scope is Scope.ROUNDS:
        own = (each for each in samples.rounds(study) if coder.id in each.coders)
        return list(dict.fromkeys(document for each in own for document in each.documents))
    if scope is Scope.SAMPLE:
        return samples.sample(study)
    if scope is Scope.SHARED:
        coded = codings.documents_coded_by_others(study, coder)
        order = dict.fromkeys([*samples.sample(study), *layout(study).spans])
        return [document for document in order if document in coded]
    return list(layout(study).spans)


def scopes(study: Study, coder: Coder) -> list[Scope]:
    """Those that hold any document."""
    shared = codings.others_have_coded(study, coder)
    return [s for s in Scope if (shared if s is Scope.SHARED else documents_in(study, coder, s))]


def coding_order(study: Study, documents: Sequence[int], item: int | None = None) -> Ints:
    """Document by document; answers item by item, so that one rubric stays in mind."""
    rows = layout(study)
    places = rows.places_in(documents)
    wanted = rows.counted & (places >= 0)
    order = np.flatnonzero(wanted & (rows.items == item) if item else wanted)
    items = positions(rows.items[order], np.array(list(codebook.items(study)), np.int64))
    return np.asarray(order[np.argsort(items * len(documents) + places[order], kind="stable")])


def containing(study: Study, search: str) -> Flags:
    """The rows whose text holds some words."""

    def look() -> Flags:
        return np.array([wanted in fold(text) for text in texts(study)], bool)

    wanted = fold(search)
    return (
        kept(study, Change.SEGMENTS, ("search", wanted), look) if wanted else layout(study).counted
    )


def outdated(study: Study, coder: Coder) -> Flags:
    """The rows that she coded under an older definition."""
    each = [outdated_labels(study, code, coder) for code in codebook.codes(study).values()]
    return np.asarray(np.any([np.zeros(len(layout(study)), bool), *each], axis=0))


def read_for(study: Study, coder: Coder, chosen: Filter) -> None:
    """Fill the caches with what is slow about a filter."""
    containing(study, chosen.search)
    if chosen.show is Show.OUTDATED:
        outdated(study, coder)


@cached(Change.SAMPLES | Change.DOCUMENTS)
def blind_documents(study: Study) -> set[int]:
    """Those whose labels will measure something, so that no model may have a say in them."""
    if home_study(study):
        return set(layout(study).spans)
    held = (d for d, place in samples.placements(study).items() if place.side is Side.HOLD_OUT)
    in_rounds = (document for each in samples.rounds(study) for document in each.documents)
    return {*samples.sample(study), *held, *in_rounds}
