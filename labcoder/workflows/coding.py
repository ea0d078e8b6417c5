"""Coding by hand, one sentence at a time."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import NO, UNREAD, YES, Code, CodeKind, Item
from labcoder.domain.codings import Coding
from labcoder.domain.names import fold
from labcoder.study import codebook, codings, documents, samples
from labcoder.study.coders import current_coder
from labcoder.study.settings import recall, remember
from labcoder.study.store import Change, Study


class Scope(Enum):
    SAMPLE = "The sample"
    SHARED = "Coded by someone else"
    ALL = "All documents"


class Show(Enum):
    ALL = "All sentences"
    UNCODED = "Not yet coded"
    NO_CODE = "Coded as none"


@dataclass(frozen=True)
class Filter:
    scope: Scope = Scope.SAMPLE
    show: Show | tuple[int, int] = Show.ALL
    """A pair is a code's id and one of its levels."""
    search: str = ""


class CodingSession:
    """The current coder's place and labels. It never reads another coder's labels.

    Call `sync` after the study has changed; the session's own writes cost no reload.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.filter = Filter()
        self.row: int | None = None
        """The highlighted sentence's row in the layout."""
        self._stale = Change.ALL
        self._writing = False
        self._drawn: int | None = None
        study.listeners.insert(0, self._note)
        self.sync()

    def sync(self) -> None:
        stale, self._stale = self._stale & ~Change.RUNS, Change(0)
        if not stale:
            return
        coder = current_coder(self.study)
        assert coder
        self.coder = coder
        self.layout = documents.layout(self.study)
        self.codes = list(codebook.codes(self.study).values())
        # Column by column in memory, which makes `judged` quick enough for every keystroke.
        self.labels = np.full((len(self.layout), len(self.codes)), UNREAD, np.int16, order="F")
        for column, code in enumerate(self.codes):
            self.labels[:, column] = codings.coder_labels(self.study, code, coder)
        if stale != Change.LABELS:
            self._return_to_place()

    def set_filter(self, new: Filter) -> None:
        """What matches is fixed now, so that a sentence can be gone back to once it is coded."""
        within = self.documents_in(new.scope)
        self.filter = new if within else replace(new, scope=Scope.ALL)
        self.documents = within or list(self.layout.spans)
        spans = [self.layout.spans[document] for document in self.documents]
        rows = np.array([row for span in spans for row in range(span.start, span.stop)], np.int64)
        self._order = rows[self.layout.counted[rows]]
        self._firsts = np.flatnonzero(np.diff(self.layout.documents[self._order], prepend=-1))
        matches = self._shown(new.show)
        if wanted := fold(new.search):
            matches &= np.array(
                [wanted in fold(text) for text in documents.texts(self.study)], bool
            )
        self._rank = np.full(len(self.layout), -1)
        self._rank[self._order] = np.arange(len(self._order))
        self._matches = np.flatnonzero(matches[self._order])
        """Ranks in the coding order."""
        in_scope = self.row is not None and self._rank[self.row] >= 0
        if self.match_number is None and (self.matches or not in_scope):
            candidates = self._order[self._matches] if self.matches else self._order
            self.row = next(iter(candidates.tolist()), None)

    def documents_in(self, scope: Scope) -> list[int]:
        if scope is Scope.SAMPLE:
            return samples.sample(self.study)
        if scope is Scope.SHARED:
            coded = codings.documents_coded_by_others(self.study, self.coder)
            order = dict.fromkeys([*samples.sample(self.study), *self.layout.spans])
            return [document for document in order if document in coded]
        return list(self.layout.spans)

    @property
    def _place_key(self) -> str:
        return f"place {self.coder.id}"

    @property
    def has_place(self) -> bool:
        return recall(self.study, self._place_key) is not None

    @property
    def document(self) -> int | None:
        return None if self.row is None else int(self.layout.documents[self.row])

    @property
    def item(self) -> Item | None:
        items = codebook.items(self.study)
        return None if self.row is None else items.get(int(self.layout.items[self.row]))

    @property
    def matches(self) -> int:
        return len(self._matches)

    @property
    def match_number(self) -> int | None:
        """The highlighted sentence's place among the matches, from 1."""
        here = -1 if self.row is None else self._rank[self.row]
        found = np.flatnonzero(self._matches == here)
        return int(found[0]) + 1 if len(found) else None

    def judged(self) -> Flags:
        return np.asarray((self.labels != UNREAD).all(axis=1) & bool(self.codes))

    def progress(self) -> tuple[int, int]:
        """Documents finished, and documents to code."""
        unfinished = np.logical_or.reduceat(~self.judged()[self._order], self._firsts)
        return int((~unfinished).sum()), len(self._firsts)

    def go_to(self, row: int) -> None:
        """Any sentence that counts. Going outside the sample widens the session to all."""
        if self.layout.counted[row]:
            self.row = row
            if self._rank[row] < 0:
                self.set_filter(Filter(Scope.ALL))
            remember(self.study, self._place_key, int(self.layout.segments[row]))

    def go_to_segment(self, segment: int) -> None:
        row = int(self.layout.rows_of(np.array([segment]))[0])
        if row >= 0:
            self.go_to(row)

    def go_to_document(self, document: int) -> bool:
        """To its first uncoded sentence, else its first."""
        rows = np.flatnonzero(self.layout.within([document]))
        return self._go(rows[~self.judged()[rows]]) or self._go(rows)

    def step(self, direction: int) -> bool:
        """To the next or previous match; False at either end."""
        return self._go(self._order[self._beyond(self._matches, direction)])

    def step_document(self, direction: int) -> bool:
        owners = self.layout.documents[self._order[self._beyond(self._matches, direction)]]
        others = owners[owners != self.document]
        if not len(others):
            return False
        rows = self._order[self._matches]
        return self._go(rows[self.layout.documents[rows] == others[0]])

    def next_uncoded(self) -> bool:
        ranks = np.flatnonzero(~self.judged()[self._order])
        return self._go(self._order[np.append(self._beyond(ranks, 1), ranks)])

    def toggle(self, code: Code) -> None:
        """Yes and no swap; a code with levels takes its next one."""
        if self.row is None:
            return
        level = int(self.labels[self.row, self.codes.index(code)])
        if code.kind is CodeKind.PRESENCE:
            # She has the other codes before her as she decides, so they are judged too.
            self._store(self._unticked() | {code: NO if level == YES else YES})
        elif allowed := self.levels_of(code):
            self.set_level(code, next((x for x in allowed if x > level), allowed[0]))

    def levels_of(self, code: Code) -> list[int]:
        own = self.item.levels if self.item and code.kind is CodeKind.SCALE else ()
        shared = [index for index, level in enumerate(code.levels) if level in own]
        return shared or list(range(len(code.levels)))

    def set_level(self, code: Code, level: int) -> None:
        self._store({code: level})

    def accept(self) -> bool:
        """Keep the ticks, say no to the other codes, and move on."""
        self._store(self._unticked())
        return self.step(1)

    def none_of_these(self) -> bool:
        self._store({code: NO for code in self.codes if code.kind is CodeKind.PRESENCE})
        return self.step(1)

    def _unticked(self) -> dict[Code, int]:
        levels = zip(self.codes, self.labels[self.row or 0], strict=True)
        return {c: NO for c, level in levels if c.kind is CodeKind.PRESENCE and level == UNREAD}

    def _store(self, levels: dict[Code, int]) -> None:
        if self.row is None:
            return
        own, segment = self.labels[self.row], int(self.layout.segments[self.row])
        changed = {c: level for c, level in levels.items() if own[self.codes.index(c)] != level}
        if not changed:
            return
        new = [Coding(segment, c.id, self.coder.id, c.levels[x]) for c, x in changed.items()]
        self._writing = True
        try:
            with self.study.action("code a sentence", Change.LABELS, segment=segment):
                codings.add_codings(self.study, new, self.codes)
                remember(self.study, self._place_key, segment)
                own[[self.codes.index(code) for code in changed]] = list(changed.values())
        except Exception:
            self._stale |= Change.LABELS
            raise
        finally:
            self._writing = False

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
        return ~self.judged() if show is Show.UNCODED else np.ones(len(self.layout), bool)

    def _return_to_place(self) -> None:
        """To where this coder stopped, unless a sample was drawn since: work goes on there."""
        drawn = samples.sample(self.study)
        is_new = self._drawn is not None and len(drawn) > self._drawn
        self._drawn = len(drawn)
        place = recall(self.study, self._place_key) or 0
        row = int(self.layout.rows_of(np.array([place]))[0])
        self.row = None
        self.set_filter(Filter(Scope.SAMPLE if is_new else self.filter.scope))
        if row >= 0 and self.layout.counted[row] and not is_new:
            self.row = row
            if self._rank[row] < 0:
                self.set_filter(Filter(Scope.ALL))
        else:
            self.row = next(iter(self._order[~self.judged()[self._order]].tolist()), self.row)
            if is_new and self.row is not None:
                self.go_to(self.row)

    def _beyond(self, ranks: Ints, direction: int) -> Ints:
        """The ranks past the highlighted sentence, nearest first."""
        here = -1 if self.row is None else self._rank[self.row]
        return ranks[ranks > here] if direction > 0 else ranks[ranks < here][::-1]

    def _go(self, rows: Ints) -> bool:
        if len(rows):
            self.go_to(int(rows[0]))
        return bool(len(rows))
