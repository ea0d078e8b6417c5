"""Flagging a sentence, writing a memo on it, and making it an example in the codebook."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from labcoder.domain.codes import UNREAD, YES, Code
from labcoder.domain.codings import UNAIDED, Basis, Coder, Note, NoteKind
from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.domain.tables import Cell, Table
from labcoder.study import codebook, codings
from labcoder.study.coders import coders
from labcoder.study.documents import documents, layout, segments
from labcoder.study.notes import add_note, live_notes
from labcoder.study.sightings import add_sightings
from labcoder.study.store import Change, Study
from labcoder.workflows.codebook import check_own_codebook
from labcoder.workflows.protecting import cleaner
from labcoder.workflows.route import Scope, documents_in

MAX_MEMO = 5000
FLAGGED = "1"


def write_memo(study: Study, segment: int, coder: Coder, text: str) -> None:
    """Empty text removes it."""
    if len(text) > MAX_MEMO:
        raise UserError(f"A memo can have up to {MAX_MEMO:,} characters. Shorten this one.")
    with study.action("write a memo", Change.LABELS):
        add_note(study, segment, coder.id, NoteKind.MEMO, cleaner(study)(text.strip()))


def set_flag(study: Study, segment: int, coder: Coder, flagged: bool) -> None:
    with study.action("flag a sentence" if flagged else "clear a flag", Change.LABELS):
        add_note(study, segment, coder.id, NoteKind.FLAG, FLAGGED if flagged else "")


def set_example(study: Study, segment: int, coder: Coder, code: Code, level: str) -> None:
    """An empty level takes the example out of the codebook."""
    check_own_codebook(study)
    with study.action("add an example" if level else "remove an example", Change.LABELS):
        add_note(study, segment, coder.id, NoteKind.EXAMPLE, level, code.id)


@dataclass(frozen=True)
class Example:
    segment: int
    level: str
    text: str


def examples(study: Study, code: Code) -> list[Example]:
    """They point to their sentences, so they lose a name or go when those do."""
    ids = set(codebook.with_parts(study, code.id))
    chosen = {
        note.segment: note.text
        for note in live_notes(study)
        if note.code == code.id or (note.code in ids and note.text == code.levels[YES])
    }
    every = segments_by_id(study, chosen)
    return [Example(id_, level, every[id_].text) for id_, level in chosen.items() if id_ in every]


def segments_by_id(study: Study, ids: Iterable[int]) -> dict[int, Segment]:
    """With the others of their documents."""
    rows = layout(study).rows_of(np.fromiter(ids, np.int64))
    owners = dict.fromkeys(layout(study).documents[rows[rows >= 0]].tolist())
    return {segment.id: segment for owner in owners for segment in segments(study, owner)}


def read_notes(study: Study, reader: Coder) -> Table:
    """Everyone's, but for others' on sentences that wait for her in a round.

    A memo can give a label away, so she is no longer blind where she has read another's.
    """
    rows, codes = layout(study), codebook.codes(study).values()
    unread = [codings.labels_made(study, code, reader, UNAIDED) == UNREAD for code in codes]
    mine = rows.within(documents_in(study, reader, Scope.ROUNDS))
    waiting = set(rows.segments[mine & np.any(unread, axis=0)].tolist())
    shown = [n for n in live_notes(study) if n.coder == reader.id or n.segment not in waiting]
    others = {n.segment for n in shown if n.coder != reader.id and n.kind is NoteKind.MEMO}
    seen = [(segment, code.id, reader.id) for segment in others for code in codes]
    if add_sightings(study, seen, Basis.AFTER_SEEING):
        study.limit_undo()
    return _note_table(study, shown)


def _note_table(study: Study, current: list[Note]) -> Table:
    every = segments_by_id(study, (note.segment for note in current))
    names, people, codes = documents(study), coders(study), codebook.all_codes(study)
    rows: list[list[Cell]] = []
    for note in current:
        if (own := every.get(note.segment)) and (not note.code or note.code in codes):
            said = f"{codes[note.code].name}: {note.text}" if note.code else note.text
            where: list[Cell] = [names[own.document].name, own.text, people[note.coder].name]
            rows.append([*where, note.kind.value, "" if note.kind is NoteKind.FLAG else said])
    return Table(["document", "text", "coder", "kind", "note"], rows)
