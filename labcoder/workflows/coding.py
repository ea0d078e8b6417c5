"""Coding by hand, one sentence at a time."""

from collections.abc import Collection, Mapping, Sequence

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import NO, UNREAD, YES, Code, CodeKind, item_levels
from labcoder.domain.codings import Basis, Coding
from labcoder.domain.errors import UserError
from labcoder.study import codings
from labcoder.study.settings import remember
from labcoder.study.sightings import add_sightings
from labcoder.study.store import Change, Study
from labcoder.workflows.revisions import outdated_codes
from labcoder.workflows.route import Filter, Scope, Show, WorkQueue
from labcoder.workflows.walk import Walk

__all__ = ["CodingSession", "Filter", "Scope", "Show", "WorkQueue", "level_keys"]

_SPARE_KEYS = "qwrtyuiopdgklzxcvb"
"""For scales of more than ten levels: the letters that the Code page has no other use for."""


def level_keys(code: Code, levels: Sequence[int]) -> dict[str, int]:
    """A level that is a digit has that key. Others are counted, from 0 if the lowest is 0 or no."""
    names = [code.levels[level] for level in levels]
    if all(name in tuple("0123456789") for name in names):
        return dict(zip(names, levels, strict=True))
    digits = "0123456789" if names[0] == "0" or code.kind is CodeKind.PRESENCE else "1234567890"
    return dict(zip(digits + _SPARE_KEYS, levels, strict=False))


class CodingSession(Walk):
    """Stores each judgement with how it was made. The session's own writes cost no reload."""

    def __init__(self, study: Study) -> None:
        self._suggestions: tuple[Ints, Mapping[int, Ints]] | None = None
        self._suggested: set[int] = set()
        """The segments for which a suggestion was shown."""
        self._turn = (0, 0)
        """A segment, and how many of its scales she has scored since she came to it."""
        super().__init__(study)

    def work_through(self, queue: WorkQueue) -> None:
        """Go through a queue's sentences only, until a filter is set or another one is opened."""
        self.queue, self.filter, self._done = queue, Filter(self.filter.scope), set()
        if not self._follow_queue():
            self.set_filter(self.filter)
            raise UserError(f"{queue.title}: there is nothing to go through.")
        self._load()
        # Being in the queue says something about a label, so the one that she gave blind is final.
        seen = [
            (int(self.layout.segments[row]), code.id, self.coder.id)
            for row in self.route.order.tolist()
            for code, level in zip(self.codes, self._unaided[row], strict=True)
            if level != UNREAD and queue.code in (None, code.id)
        ]
        if add_sightings(self.study, seen, Basis.MODEL_HELP):
            self.study.limit_undo()
        self.go_to(int(self.route.order[0]))

    def extend_queue(self, segments: Collection[int]) -> None:
        """Replace the uncoded rest of the queue, past the sentence that she is reading."""
        assert self.queue
        ids, reached = self.layout.segments[self.route.order].tolist(), {*self._done, self.segment}
        kept = ids[: max((n + 1 for n, id_ in enumerate(ids) if id_ in reached), default=0)]
        self.queue = WorkQueue(self.queue.title, (*kept, *segments), self.queue.code)
        self._follow_queue()

    @property
    def hint(self) -> str:
        hints = dict(zip(self.queue.segments, self.queue.hints, strict=False)) if self.queue else {}
        return hints.get(self.segment, "")

    def suggest(self, segments: Ints | None, levels: Mapping[int, Ints]) -> None:
        """For each code, a model's level for each of the segments. None turns suggestions off."""
        self._suggestions = None if segments is None else (segments, levels)

    def suggestion(self) -> dict[Code, int]:
        """For the codes that she has not judged here. Asking counts as having been shown it."""
        if self.row is None or self.blind[self.row] or not self._suggestions:
            return {}
        segments, levels = self._suggestions
        found = (segments == self.segment).nonzero()[0]
        offered = {
            code: int(levels[code.id][found[0]])
            for code, own in zip(self.codes, self.labels[self.row], strict=True)
            if len(found) and own == UNREAD and code.id in levels
        }
        offered = {code: x for code, x in offered.items() if x in self.levels_of(code)}
        if offered:
            self._suggested.add(self.segment)
        return offered

    def accept_suggestion(self) -> bool:
        offered = self.suggestion()
        if not offered:
            raise UserError("There is no suggestion for this sentence.")
        return self._store(self._unticked() | offered, go_on=True)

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
        return item_levels(code, self.item)

    def set_level(self, code: Code, level: int) -> None:
        self._store({code: level})

    @property
    def scales(self) -> list[Code]:
        """Those with one key for each level: an answer's, or all if there is no other code."""
        scales = [code for code in self.codes if code.kind is CodeKind.SCALE]
        return scales if self.item or scales == self.codes else []

    @property
    def scale(self) -> Code | None:
        """The one that the next key scores."""
        return self.scales[self._scored % len(self.scales)] if self.scales else None

    def level_keys(self, code: Code) -> dict[str, int]:
        return level_keys(code, self.levels_of(code))

    def score(self, code: Code, level: int) -> bool:
        """After an answer's last scale, go on. False if there is nothing to go on to."""
        segment, turn = self.segment, self.scales.index(code) + 1
        self._turn = (segment, turn % len(self.scales))
        if turn < len(self.scales):
            self._store({code: level}, again=[code] if self.queue else [])
            return True
        return self._store(self._unticked() | {code: level}, go_on=True, again=self._to_confirm())

    def accept(self) -> bool:
        """Keep the ticks, say no to the other codes, and move on."""
        return self._store(self._unticked(), go_on=True, again=self._to_confirm())

    def none_of_these(self) -> bool:
        levels = {code: NO for code in self.codes if code.kind is CodeKind.PRESENCE}
        return self._store(levels, go_on=True, again=self._to_confirm())

    @property
    def _scored(self) -> int:
        return self._turn[1] if self._turn[0] == self.segment else 0

    def _unticked(self) -> dict[Code, int]:
        levels = zip(self.codes, self.labels[self.row or 0], strict=True)
        return {c: NO for c, level in levels if c.kind is CodeKind.PRESENCE and level == UNREAD}

    def _to_confirm(self) -> list[Code]:
        """The labels that she is here to review, which are stored again even if they stay."""
        if self.queue:
            return [code for code in self.codes if self.queue.code in (None, code.id)]
        if self.filter.show is Show.OUTDATED:
            return outdated_codes(self.study, self.segment, self.coder)
        return []

    def _basis(self, row: int, column: int) -> Basis:
        if self.queue or self.labels[row, column] != self._unaided[row, column]:
            return Basis.MODEL_HELP
        if self.segment in self._suggested and not self.blind[row]:
            return Basis.MODEL_HELP
        example = (self.segment, self.codes[column].id) in self._others_examples
        return Basis.AFTER_SEEING if example else Basis.BLIND

    def _store(
        self, levels: Mapping[Code, int], go_on: bool = False, again: Collection[Code] = ()
    ) -> bool:
        """One transaction holds the labels and the place. Returns whether she moved on."""
        row, segment = self.row, self.segment
        if row is None:
            return False
        new = {}
        for column, code in enumerate(self.codes):
            old = int(self.labels[row, column])
            level = levels.get(code, old)
            if level != old or (code in again and level != UNREAD):
                new[column] = (code, level, self._basis(row, column))
        if not new:
            return go_on and self.step(1)
        ahead = self.route.beyond(row, 1)[: int(go_on)]
        made = [
            Coding(segment, c.id, self.coder.id, c.levels[x], how) for c, x, how in new.values()
        ]
        self._writing = True
        try:
            with self.study.action("code a sentence", Change.LABELS, segment=segment):
                codings.add_codings(self.study, made, self.codes)
                for column, (_, level, basis) in new.items():
                    self.labels[row, column] = level
                    if basis is not Basis.MODEL_HELP:
                        self._unaided[row, column] = level
                self._done.add(segment)
                self.row = int(ahead[0]) if len(ahead) else row
                remember(self.study, self._place_key, self.segment)
        except Exception:
            self.row = row
            self._stale |= Change.LABELS
            raise
        finally:
            self._writing = False
        return bool(len(ahead))
