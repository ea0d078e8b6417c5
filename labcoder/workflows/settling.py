"""Going through the coders' disagreements, and recording what was decided."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from labcoder.domain.codes import UNREAD, Code, item_levels
from labcoder.domain.codings import Basis, Coder, NoteKind
from labcoder.domain.errors import UserError
from labcoder.domain.sampling import Round
from labcoder.domain.tables import Cell, Table
from labcoder.study import codebook, codings, sightings
from labcoder.study.coders import coders, current_coder
from labcoder.study.documents import documents, layout
from labcoder.study.notes import live_notes
from labcoder.study.store import Change, Study
from labcoder.workflows.agreement import shared
from labcoder.workflows.notes import MAX_MEMO, segments_by_id
from labcoder.workflows.protecting import cleaner


@dataclass(frozen=True)
class Dispute:
    row: int
    segment: int
    code: Code
    said: Mapping[Coder, int]
    """Each one's blind label."""


@dataclass(frozen=True)
class Decision:
    level: int
    reason: str


class Settling:
    """The disagreements of some rounds, or of the whole study, in reading order."""

    def __init__(self, study: Study, rounds: Sequence[Round] = ()) -> None:
        self._study, self.layout, self.reader = study, layout(study), current_coder(study)
        self.disputes: list[Dispute] = []
        self._seen: list[sightings.Key] = []
        self._codes = codebook.codes(study)
        for code in self._codes.values():
            own = shared(study, code, rounds)
            twice = own.twice
            for row in np.flatnonzero(own.disputed).tolist():
                levels = zip(own.coders, own.labels[:, row].tolist(), strict=True)
                said = {coder: level for coder, level in levels if level != UNREAD}
                self.disputes.append(Dispute(row, int(self.layout.segments[row]), code, said))
            # A sentence that is not among the disagreements tells each what the other said too.
            seen = {
                c.id: twice & (x != UNREAD) for c, x in zip(own.coders, own.labels, strict=True)
            }
            for coder, rows in (seen | ({self.reader.id: twice} if self.reader else {})).items():
                self._seen += [(id_, code.id, coder) for id_ in self.layout.segments[rows].tolist()]
        self.disputes.sort(key=lambda dispute: dispute.row)

    def on(self, study: Study) -> Self:
        """The same disagreements, for another thread's twin of the study."""
        moved = copy.copy(self)
        moved._study = study
        return moved

    @property
    def is_current(self) -> bool:
        """False once the documents, codes or coders have changed."""
        study = self._study
        same = self.layout is layout(study) and self._codes is codebook.codes(study)
        return same and self.reader == current_coder(study)

    @property
    def is_open(self) -> bool:
        """Whether looking would show nobody anything new."""
        known = sightings.bases(self._study, (segment for segment, _, _ in self._seen))
        return all(key in known for key in self._seen)

    def open(self) -> None:
        """From here on, the coders' changes to the shared sentences do not count as blind."""
        if sightings.add_sightings(self._study, self._seen, Basis.AFTER_SEEING):
            # Or undoing a label would take a disagreement out of the figures.
            self._study.limit_undo()

    def decisions(self) -> list[Decision | None]:
        codes = {dispute.code for dispute in self.disputes}
        levels = {code.id: codings.settled_labels(self._study, code) for code in codes}
        reasons = {code.id: codings.settlement_reasons(self._study, code) for code in codes}
        return [
            Decision(level, reasons[own.code.id].get(own.segment, "")) if level != UNREAD else None
            for own in self.disputes
            for level in [int(levels[own.code.id][own.row])]
        ]

    def choices(self, dispute: Dispute) -> list[int]:
        item = codebook.items(self._study).get(int(self.layout.items[dispute.row]))
        return item_levels(dispute.code, item)

    def remarks(self) -> dict[tuple[int, int], str]:
        """The flag and memo by segment and coder."""
        found: dict[tuple[int, int], str] = {}
        for note in sorted(live_notes(self._study), key=lambda note: note.kind):
            if note.kind is not NoteKind.EXAMPLE:
                key, text = (note.segment, note.coder), note.text
                text = text if note.kind is NoteKind.MEMO else "Flagged."
                found[key] = f"{found.get(key, '')} {text}".strip()
        return found

    def table(self) -> Table:
        every = segments_by_id(self._study, (dispute.segment for dispute in self.disputes))
        names, remarks, people = documents(self._study), self.remarks(), coders(self._study)
        rows: list[list[Cell]] = []
        for own, decision in zip(self.disputes, self.decisions(), strict=True):
            segment, levels = every[own.segment], own.code.levels
            position = own.row - self.layout.spans[segment.document].start + 1
            memos = [
                f"{coder.name}: {remarks[own.segment, coder.id]}"
                for coder in people.values()
                if (own.segment, coder.id) in remarks
            ]
            rows.append(
                [
                    *(names[segment.document].name, position, segment.text, own.code.name),
                    "; ".join(f"{coder.name}: {levels[x]}" for coder, x in own.said.items()),
                    " ".join(memos),
                    *((levels[decision.level], decision.reason) if decision else ("", "")),
                ]
            )
        header = ["document", "position", "text", "code", "labels", "memos", "settled as", "reason"]
        return Table(header, rows)


def settle(study: Study, dispute: Dispute, level: int | None, reason: str = "") -> None:
    """None opens it again."""
    if len(reason) > MAX_MEMO:
        raise UserError(f"A reason can have up to {MAX_MEMO:,} characters. Shorten this one.")
    name = "settle a disagreement" if level is not None else "reopen a disagreement"
    decided = "" if level is None else dispute.code.levels[level]
    reason = cleaner(study)(reason.strip())
    with study.action(name, Change.LABELS):
        keys = [(dispute.segment, dispute.code.id, coder.id) for coder in dispute.said]
        sightings.add_sightings(study, keys, Basis.AFTER_SEEING)
        codings.add_settlement(study, dispute.segment, dispute.code.id, decided, reason)
