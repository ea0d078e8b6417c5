"""A coder's own labels and her place among the sentences."""

from dataclasses import replace

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import NO, UNREAD, CodeKind, Item
from labcoder.domain.codings import UNAIDED, NoteKind
from labcoder.study import codebook, codings, documents, samples
from labcoder.study.coders import current_coder
from labcoder.study.notes import live_notes
from labcoder.study.recuts import successors
from labcoder.study.settings import recall, remember
from labcoder.study.store import Change, Study
from labcoder.workflows.route import (
    Filter,
    Route,
    Scope,
    Show,
    WorkQueue,
    blind_documents,
    coding_order,
    containing,
    documents_in,
    outdated,
)


class Walk:
    """It never reads another coder's labels. Call `sync` after the study has changed."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.filter = Filter()
        self.queue: WorkQueue | None = None
        self.row: int | None = None
        """The highlighted sentence's row in the layout."""
        self._done: set[int] = set()
        """The segments of the queue that she has judged since it was opened."""
        self._stale = Change.ALL
        self._writing = False
        self._known: tuple[int, int, int] | None = None
        """The coder, and how many documents her rounds and the sample had."""
        study.listeners.insert(0, self._note)
        self.sync()

    def sync(self) -> None:
        stale, self._stale = self._stale & ~Change.RUNS, Change(0)
        if not stale:
            return
        coder = current_coder(self.study)
        assert coder
        same = self._known is not None and self._known[0] == coder.id
        here = self.segment if same and self.row is not None else None
        self.coder, self.queue = coder, self.queue if same else None
        self.layout = documents.layout(self.study)
        self.codes = list(codebook.codes(self.study).values())
        self._load()
        if stale != Change.LABELS:
            self._return_to_place(here)

    def set_filter(self, new: Filter) -> None:
        """What matches is fixed now, so that a sentence can be gone back to once it is coded."""
        if self.queue:
            self.queue = None
            self._load()
        within = self.documents_in(new.scope)
        self.filter = new if within else replace(new, scope=Scope.ALL)
        self.documents = within or list(self.layout.spans)
        order = coding_order(self.study, self.documents, new.item)
        if new.item and not len(order):
            return self.set_filter(replace(new, item=None))
        matches = self._shown(new.show) & containing(self.study, new.search)
        self.route = Route(self.layout, order, matches)
        if self.match_number is None and (self.matches or self.row not in self.route):
            self.row = _first(self.route.stops if self.matches else order)
        return None

    def documents_in(self, scope: Scope) -> list[int]:
        return documents_in(self.study, self.coder, scope)

    @property
    def has_place(self) -> bool:
        return recall(self.study, self._place_key) is not None

    @property
    def document(self) -> int | None:
        return None if self.row is None else int(self.layout.documents[self.row])

    @property
    def segment(self) -> int:
        return int(self.layout.segments[self.row or 0])

    @property
    def item(self) -> Item | None:
        items = codebook.items(self.study)
        return None if self.row is None else items.get(int(self.layout.items[self.row]))

    @property
    def matches(self) -> int:
        return len(self.route.stops)

    @property
    def match_number(self) -> int | None:
        """The highlighted sentence's place among the matches, from 1."""
        return self.route.number_of(self.row)

    def judged(self) -> Flags:
        return np.asarray((self.labels != UNREAD).all(axis=1) & bool(self.codes))

    def progress(self) -> tuple[int, int]:
        """Documents finished, and documents to code; in a queue, sentences."""
        if self.queue:
            return self.matches - len(self._waiting()), self.matches
        return self.route.progress(self.judged())

    def item_progress(self) -> tuple[int, int]:
        """Answers to this item that are scored, and all of them."""
        order = self.route.order
        own = order[self.layout.items[order] == self.layout.items[self.row or 0]]
        return int(self.judged()[own].sum()), len(own)

    def own_note(self, kind: NoteKind) -> str:
        return self.notes.get((self.segment, kind, self.coder.id), "")

    def go_to(self, row: int) -> None:
        """Any sentence that counts. Going outside the sample widens the session to all."""
        if self.layout.counted[row]:
            self._arrive(row)
            remember(self.study, self._place_key, self.segment)

    def go_to_segment(self, segment: int) -> None:
        row = int(self.layout.rows_of(np.array([segment]))[0])
        if row >= 0:
            self.go_to(row)

    def go_to_document(self, document: int) -> bool:
        """To its first uncoded sentence, else its first."""
        if self.queue:
            self.set_filter(self.filter)
        rows = np.flatnonzero(self.layout.within([document]))
        return self._go(rows[~self.judged()[rows]]) or self._go(rows)

    def step(self, direction: int) -> bool:
        """To the next or previous match; False at either end."""
        return self._go(self.route.beyond(self.row, direction))

    def step_document(self, direction: int) -> bool:
        """Among answers, to the next or previous item."""
        owners, stops = self.layout.items if self.item else self.layout.documents, self.route.stops
        others = owners[self.route.beyond(self.row, direction)]
        others = others[others != owners[self.row or 0]]
        return bool(len(others)) and self._go(stops[owners[stops] == others[0]])

    def next_uncoded(self) -> bool:
        rows = self._waiting()
        return self._go(np.append(self.route.beyond(self.row, 1, rows), rows))

    @property
    def _place_key(self) -> str:
        return f"place {self.coder.id}"

    def _waiting(self) -> Ints:
        """The route's rows that she has yet to judge."""
        order = self.route.order
        if self.queue:
            return order[~np.isin(self.layout.segments[order], list(self._done))]
        return order[~self.judged()[order]]

    def _load(self) -> None:
        study, shape = self.study, (len(self.layout), len(self.codes))
        # Column by column in memory, which makes `judged` quick enough for every keystroke.
        self.labels, self._unaided = (np.full(shape, UNREAD, np.int16, order="F") for _ in "ab")
        for column, code in enumerate(self.codes):
            self.labels[:, column] = codings.coder_labels(study, code, self.coder)
            self._unaided[:, column] = codings.labels_made(study, code, self.coder, UNAIDED)
        self.blind = self.layout.within(blind_documents(study))
        """Where she codes without a model's help."""
        if not self.queue:
            # A document drawn after the model had helped with it is coded afresh.
            self.labels[self.blind[:, None] & (self._unaided == UNREAD)] = UNREAD
        current = live_notes(study)
        self.notes = {(n.segment, n.kind, n.code or n.coder): n.text for n in current}
        whole = {own: code.id for code in self.codes for own in codebook.with_parts(study, code.id)}
        self._others_examples = {
            (n.segment, whole[n.code])
            for n in current
            if n.code in whole and n.coder != self.coder.id
        }

    def _note(self, change: Change) -> None:
        if not self._writing:
            self._stale |= change

    def _shown(self, show: Show | tuple[int, int]) -> Flags:
        if isinstance(show, tuple):
            code, level = show
            return np.asarray(self.labels[:, [c.id for c in self.codes].index(code)] == level)
        if show is Show.NO_CODE:
            presence = [code.kind is CodeKind.PRESENCE for code in self.codes]
            return np.asarray((self.labels[:, presence] == NO).all(axis=1))
        if show is Show.OUTDATED:
            return outdated(self.study, self.coder)
        if show in (Show.FLAGGED, Show.MEMO):
            wanted = (NoteKind.FLAG if show is Show.FLAGGED else NoteKind.MEMO, self.coder.id)
            return np.isin(self.layout.segments, [s for s, *key in self.notes if (*key,) == wanted])
        return ~self.judged() if show is Show.UNCODED else np.ones(len(self.layout), bool)

    def _follow_queue(self) -> bool:
        """Whether any of its sentences is there to code."""
        assert self.queue
        ids = (new for old in self.queue.segments for new in successors(self.study, old))
        rows = self.layout.rows_of(np.array(list(dict.fromkeys(ids)), np.int64))
        rows = rows[rows >= 0]
        self.route = Route(self.layout, rows[self.layout.counted[rows]])
        return bool(self.matches)

    def _return_to_place(self, here: int | None) -> None:
        """To where this coder stopped, unless a round or a sample has come: work goes on there."""
        mine, before = self.documents_in(Scope.ROUNDS), self._known
        self._known = (self.coder.id, len(mine), len(samples.sample(self.study)))
        # After a split or join is undone, only the stored place is still there.
        places = [*successors(self.study, here or 0), recall(self.study, self._place_key) or 0]
        row = next((x for x in self.layout.rows_of(np.array(places)).tolist() if x >= 0), -1)
        new, scope, waiting = False, self.filter.scope, self.layout.within(mine) & ~self.judged()
        if before and before[0] == self.coder.id:
            to_code = self._known[1] > before[1] and waiting.any()
            if new := bool(to_code or self._known[2] > before[2]):
                scope = Scope.ROUNDS if to_code else Scope.SAMPLE
        elif waiting.any():
            new = row < 0 or self.layout.documents[row] not in self.layout.documents[waiting]
            scope = Scope.ROUNDS
        if self.queue and not new and self._follow_queue():
            self.row = row if row >= 0 and row in self.route else _first(self.route.order)
            return
        self.row = None
        self.set_filter(Filter(scope, item=None if new else self.filter.item))
        if row >= 0 and self.layout.counted[row] and not new:
            self._arrive(row)
        else:
            uncoded = _first(self._waiting())
            self.row = self.row if uncoded is None else uncoded
            if new and self.row is not None:
                self.go_to(self.row)

    def _arrive(self, row: int) -> None:
        self.row = row
        if row not in self.route:
            self.set_filter(Filter(Scope.ALL))

    def _go(self, rows: Ints) -> bool:
        if len(rows):
            self.go_to(int(rows[0]))
        return bool(len(rows))


def _first(rows: Ints) -> int | None:
    return int(rows[0]) if len(rows) else None
