"""Memos, flags and examples on sentences."""

from collections.abc import Iterable
from dataclasses import astuple, replace

from labcoder.domain.codings import Note, NoteKind
from labcoder.study.codings import next_stamp
from labcoder.study.recuts import successors
from labcoder.study.store import Study, new_id

_COLUMNS = "id, segment, coder, kind, code, text, stamp"


def add_note(
    study: Study, segment: int, coder: int, kind: NoteKind, text: str, code: int | None = None
) -> None:
    stamp = next_stamp(study, "note", [segment])
    store_notes(study, [Note(new_id(), segment, coder, kind, code, text, stamp)])


def store_notes(study: Study, new: Iterable[Note]) -> None:
    study.append("note", _COLUMNS, map(astuple, new))


def stored_notes(study: Study) -> list[Note]:
    """Oldest first, replaced ones too."""
    rows = study.query(f"SELECT {_COLUMNS} FROM note WHERE action NOT IN undone ORDER BY stamp, id")
    return [
        Note(id_, segment, coder, NoteKind(kind), code, text, stamp)
        for id_, segment, coder, kind, code, text, stamp in rows
    ]


def live_notes(study: Study) -> list[Note]:
    """Those that hold now. An example belongs to its code, whoever chose it.

    A memo or flag follows its sentence through a split or join. An example does not, since its
    label may no longer be true.
    """
    moved = (
        n if n.code else replace(n, segment=successors(study, n.segment)[0])
        for n in stored_notes(study)
    )
    latest = {(n.segment, n.kind, n.code or n.coder): n for n in moved}
    return [note for note in latest.values() if note.text]
