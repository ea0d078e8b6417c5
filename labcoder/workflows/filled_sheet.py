"""Turning a sheet that a coder has filled in into the labels that a packet would hold."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from labcoder.domain.codes import NO, Code, CodeKind, item_levels
from labcoder.domain.codings import Basis, Note, NoteKind, StoredCoding
from labcoder.domain.errors import UserError
from labcoder.domain.packets import Handout, Reply
from labcoder.domain.phrases import count, quoted
from labcoder.formats.coding_sheet import MEMO, FilledSheet, read_coding_sheet
from labcoder.formats.label_columns import LabelColumn, read_labels
from labcoder.study import codebook, codings, handouts
from labcoder.study.coders import coders
from labcoder.study.documents import layout
from labcoder.study.notes import stored_notes
from labcoder.study.store import Study, new_id

Cells = dict[tuple[int, int], str]
"""A level by segment and code."""


def read_filled_sheet(study: Study, path: Path, finished: bool) -> tuple[Reply, str, list[str]]:
    """What differs from the coder's labels in the study, the sheet's digest, and remarks."""
    filled = read_coding_sheet(path)
    sent = handouts.handouts(study).get(filled.handout)
    if not sent:
        raise UserError(
            f"{path.name} was sent out by another study than “{study.name}”. Merge it there."
        )
    owners = handouts.owners(study, filled.segments)
    cells, remarks = _cells(study, filled, sent, owners, finished)
    written = filled.sheet.cells(MEMO) if filled.sheet.has(MEMO) else []
    memos = {segment: text for segment, text in zip(filled.segments, written, strict=False) if text}
    content = repr((sent.id, sorted(cells.items()), sorted(memos.items())))
    digest = hashlib.sha256(content.encode()).hexdigest()
    if handouts.is_merged(study, digest):
        cells, memos = {}, {}
    own = [c for c in codings.stored_codings(study) if c.coder == sent.coder]
    had = {(c.segment, c.code): c.level for c in own if c.basis is not Basis.MODEL_HELP}
    stamp = codings.next_stamp(study, "coding", filled.segments)
    made = tuple(
        StoredCoding(new_id(), *key, sent.coder, level, sent.revisions[key[1]], Basis.BLIND, stamp)
        for key, level in cells.items()
        if had.get(key) != level
    )
    hers = (n for n in stored_notes(study) if (n.coder, n.kind) == (sent.coder, NoteKind.MEMO))
    said, stamp = {n.segment: n.text for n in hers}, codings.next_stamp(study, "note", memos)
    notes = tuple(
        Note(new_id(), segment, sent.coder, NoteKind.MEMO, None, text, stamp)
        for segment, text in memos.items()
        if said.get(segment) != text
    )
    segments = {segment: owners.get(segment, 0) for segment in filled.segments}
    return Reply(sent.id, 0, (coders(study)[sent.coder],), segments, made, notes), digest, remarks


def _cells(
    study: Study, filled: FilledSheet, sent: Handout, owners: Mapping[int, int], finished: bool
) -> tuple[Cells, list[str]]:
    sheet, codes, every = filled.sheet, codebook.all_codes(study), range(len(filled.segments))
    missing = [name for name in sent.names.values() if not sheet.has(name)]
    if missing:
        raise UserError(f"{sheet.path.name} has lost the column {quoted(missing)}. Put it back.")
    columns = {
        codes[id_]: _column(study, filled, codes[id_], name) for id_, name in sent.names.items()
    }
    ticking = any(column.only_marks(every, False) for column in columns.values())
    used = [row for row in every if any(column.levels[row] for column in columns.values())]
    order = {document: number for number, document in enumerate(sent.documents)}
    places = [order.get(owners.get(segment, 0), -1) for segment in filled.segments]
    # Whoever only ticks leaves no trace in a document without the code. She has read up to the
    # last document that she marked; beyond it she may just not have come.
    last = max((places[row] for row in used), default=-1)
    cells: Cells = {}
    taken = unread = 0
    for code, column in columns.items():
        blank_is_no = code.kind is CodeKind.PRESENCE and (
            finished or column.only_marks(every, all_coded=ticking)
        )
        for row, segment in enumerate(filled.segments):
            if level := column.levels[row]:
                cells[segment, code.id] = level
            elif blank_is_no and column.is_blank(row) and (finished or places[row] <= last):
                cells[segment, code.id] = code.levels[NO]
                taken += 1
            else:
                unread += 1
    remarks = [f"Taken as “no”: {count(taken, 'empty cell')}."] if taken else []
    if unread:
        remarks.append(f"Left unread, which is not “no”: {count(unread, 'cell')} without a label.")
    return cells, remarks


def _column(study: Study, filled: FilledSheet, code: Code, name: str) -> LabelColumn:
    kind = code.kind if code.kind is CodeKind.PRESENCE else CodeKind.SCALE
    column, rows = read_labels(filled.sheet, name, kind, code.levels), layout(study)
    places = rows.rows_of(np.array(filled.segments, np.int64)).tolist()
    for row, place, level in zip(filled.sheet.rows, places, column.levels, strict=True):
        if level and place >= 0 and (item := codebook.items(study).get(int(rows.items[place]))):
            allowed = [code.levels[index] for index in item_levels(code, item)]
            if level not in allowed:
                problem = f"“{level}” is not on the scale of {item.name}, {quoted(allowed)}."
                raise filled.sheet.error(row, f"{problem} Correct the cell.")
    return column
