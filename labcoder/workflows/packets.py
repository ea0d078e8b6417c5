"""Sending documents to a coder, opening them on her computer, and sending her labels back."""

import re
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from labcoder.domain.codes import UNREAD, Code, Item
from labcoder.domain.codings import UNAIDED, Basis, Coder, NoteKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold, unused_name
from labcoder.domain.packets import (
    PACKET_SUFFIX,
    Handout,
    PacketDocument,
    PacketSegment,
    Reply,
    Work,
)
from labcoder.domain.sampling import Round
from labcoder.domain.settings import StudySettings
from labcoder.formats.coding_sheet import column_names, write_coding_sheet
from labcoder.formats.packets import read_packet, write_packet
from labcoder.study import codebook, coders, codings, folder, handouts
from labcoder.study.documents import documents, layout, segments
from labcoder.study.notes import stored_notes
from labcoder.study.settings import recall, settings, store_settings
from labcoder.study.sightings import add_sightings
from labcoder.study.store import Change, Study, new_id
from labcoder.workflows.name_guard import require_no_guesses
from labcoder.workflows.notes import examples
from labcoder.workflows.route import Scope, documents_in

SHEET_SUFFIX = ".xlsx"


def waiting_documents(study: Study, coder: Coder, source: Round | Scope) -> list[int]:
    """Those that she has not finished blind.

    Of the sample or the whole study, only those that nobody else has begun or been given.
    """
    if isinstance(source, Round) and coder.id not in source.coders:
        raise UserError(f"{coder.name} is not a coder of {source.name}.")
    rows, codes = layout(study), codebook.codes(study).values()
    unread = [codings.labels_made(study, code, coder, UNAIDED) == UNREAD for code in codes]
    waiting = rows.having(np.any(unread or [False], axis=0))
    if source in (Scope.SAMPLE, Scope.ALL):
        others = (own for own in handouts.handouts(study).values() if own.coder != coder.id)
        waiting -= {document for own in others for document in own.documents}
        waiting -= codings.documents_coded_by_others(study, coder)
    chosen = source.documents if isinstance(source, Round) else documents_in(study, coder, source)
    return [document for document in chosen if document in waiting]


def send(study: Study, coder: Coder, chosen: Sequence[int], path: Path) -> None:
    """A packet, or a sheet if the name ends in .xlsx. The study notes what went out."""
    if handouts.home_study(study):
        raise UserError("Only the study that sent you these documents can pass them on.")
    if not codebook.codes(study):
        raise UserError("Add a code to the codebook first.")
    if not chosen:
        raise UserError(f"None of these documents is left for {coder.name} to code.")
    if path.suffix.lower() not in (PACKET_SUFFIX, SHEET_SUFFIX):
        raise UserError(f"The name {path.name} must end in {PACKET_SUFFIX} or {SHEET_SUFFIX}.")
    require_no_guesses(study)
    work, shown = _work(study, coder, chosen, path.stem)
    revisions = {code.id: code.revision for code in work.codes}
    rubrics = {item.id: rubric_checksum(item) for item in work.items}
    handout = Handout(work.id, coder.id, (*chosen,), column_names(work.codes), revisions, rubrics)
    is_sheet = path.suffix.lower() == SHEET_SUFFIX
    with study.action(
        f"send a {'sheet' if is_sheet else 'packet'}", Change.SAMPLES, undoable=False
    ):
        handouts.add_handout(study, handout)
        add_sightings(study, shown, Basis.AFTER_SEEING)
        (write_coding_sheet if is_sheet else write_packet)(path, work)
    # Her labels will hang on these documents, codes and revisions.
    study.limit_undo(to=Change.LABELS)


def plain_name(title: str) -> str:
    """One that every system allows for a file or folder."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", title)[:80].strip(". ") or "Packet"


def rubric_checksum(item: Item) -> int:
    return zlib.crc32(f"{item.task}\0{item.rubric}".encode())


def open_packet(path: Path, parent: Path) -> Path:
    """Each packet becomes a study of its own in `parent`. Opened again, it leads to that study."""
    work = read_packet(path)
    if not isinstance(work, Work):
        raise UserError(
            f"{path.name} holds a coder’s labels, and no documents. Open the study that they are "
            "for, and merge it there from the File menu."
        )
    taken = set[str]()
    while (target := parent / unused_name(plain_name(work.title), taken)).exists():
        if folder.is_study(target):
            with folder.open_study(target, read_only=True) as earlier:
                if handouts.opened_packet(earlier) == work.id:
                    return target
        taken.add(fold(target.name))
    try:
        with folder.create(target) as study:
            _unpack(study, work)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise
    return target


def send_back(study: Study, path: Path) -> Reply:
    """Everything so far. She can go on coding, and send again."""
    home, work = handouts.home_study(study), handouts.opened_packet(study)
    if not home or not work:
        raise UserError("This study did not come from a packet, so it has nowhere to send labels.")
    made = codings.stored_codings(study)
    notes = [note for note in stored_notes(study) if note.kind is not NoteKind.EXAMPLE]
    if not made and not notes:
        raise UserError("There is nothing to send back yet. Code some sentences first.")
    owners = handouts.owners(study, {own.segment for own in made} | {own.segment for own in notes})
    reply = Reply(work, home, (*coders.coders(study).values(),), owners, (*made,), (*notes,))
    write_packet(path, reply)
    # A label that has gone out can be changed, but the other study would not learn of an undo.
    study.limit_undo()
    return reply


def _work(
    study: Study, coder: Coder, chosen: Sequence[int], title: str
) -> tuple[Work, list[tuple[int, int, int]]]:
    """Also the labels that the codebook's examples show her."""
    names, rule = documents(study), settings(study)
    packed = tuple(
        PacketDocument(
            id_,
            names[id_].name,
            (*(PacketSegment(s.id, s.paragraph, s.origin, s.item, s.text) for s in own),),
        )
        for id_, own in ((id_, segments(study, id_)) for id_ in chosen)
    )
    every = [segment for document in packed for segment in document.segments]
    texts, used = {s.text for s in every}, {s.item for s in every}
    # No example gives away a sentence that she has yet to code, here or in a round, or its copy.
    waiting = set(waiting_documents(study, coder, Scope.ROUNDS)).difference(chosen)
    later = (segment.text for id_ in waiting for segment in segments(study, id_))
    hidden = set(map(fold, [*texts, *later]))
    codes: list[Code] = []
    shown = []
    for code in codebook.codes(study).values():
        others = [own for own in examples(study, code) if fold(own.text) not in hidden]
        lines = [code.wording.examples, *(f"{own.level}: {own.text}" for own in others)]
        wording = replace(code.wording, examples="\n".join(filter(None, lines)))
        codes.append(replace(code, wording=wording))
        shown += [(own.segment, code.id, coder.id) for own in others]
    items = tuple(item for item in codebook.items(study).values() if item.id in used)
    repeated = tuple(text for text in rule.left_out_texts if text in texts)
    about = (new_id(), recall(study, "id") or 0, title, rule.language, rule.left_out, repeated)
    return Work(*about, coder, tuple(codes), items, packed), shown


def _unpack(study: Study, work: Work) -> None:
    rule = StudySettings(work.language, work.left_out, left_out_texts=work.left_out_texts)
    with study.action("open a packet", Change.ALL, undoable=False):
        handouts.store_origin(study, work.study, work.id)
        store_settings(study, rule)
        coders.add_coder(study, work.coder.name, work.coder.id)
        for code in work.codes:
            codebook.add_code(study, code)
        for item in work.items:
            codebook.add_item(study, item)
        handouts.add_documents(study, work.documents)
