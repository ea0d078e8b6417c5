"""Turning a sheet that a coder has filled in into the labels that a packet would hold."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import NO, Code, CodeKind, item_levels
from labcoder.domain.codings import Basis, Note, NoteKind, StoredCoding
from labcoder.domain.errors import UserError
from labcoder.domain.packets import Handout, Reply, SheetVersion
from labcoder.domain.phrases import count, quoted
from labcoder.formats.coding_sheet import MEMO, FilledSheet, read_coding_sheet
from labcoder.formats.label_columns import LabelColumn, UnknownMark, read_labels
from labcoder.study import codebook, codings, handouts
from labcoder.study.coders import coders
from labcoder.study.documents import layout
from labcoder.study.notes import stored_notes
from labcoder.study.store import Study, new_id
from labcoder.workflows.route import coding_order

Cells = dict[tuple[int, int], str]
"""A level by segment and code."""
_SORTED = (
    "The rows have been sorted, and only what applies is marked, so an empty row could be “no” or "
    "not yet read. If the coder has read every row, merge the sheet as finished. If not, wait for "
    "the rest."
)


@dataclass(frozen=True)
class Returned:
    """A sheet's `reply` holds only what differs from the coder's labels in the study."""

    reply: Reply
    version: SheetVersion | None = None
    remarks: Sequence[str] = ()
    obstacle: str = ""
    """Why it cannot be merged as it stands."""


def read_filled_sheet(study: Study, path: Path, finished: bool) -> Returned:
    filled = read_coding_sheet(path)
    sent = handouts.handouts(study).get(filled.handout)
    if not sent:
        raise UserError(
            f"{path.name} was sent out by another study than “{study.name}”. Merge it there."
        )
    cells, remarks, obstacle = _cells(study, filled, sent, finished)
    written = filled.sheet.cells(MEMO) if filled.sheet.has(MEMO) else []
    memos = {segment: text for segment, text in zip(filled.segments, written, strict=False) if text}
    content = repr((sorted(cells.items()), sorted(memos.items())))
    version = SheetVersion(sent.id, hashlib.sha256(content.encode()).hexdigest(), filled.saved)
    own = [c for c in codings.stored_codings(study) if c.coder == sent.coder]
    had = {(c.segment, c.code): c.level for c in own if c.basis is not Basis.MODEL_HELP}
    hers = (n for n in stored_notes(study) if (n.coder, n.kind) == (sent.coder, NoteKind.MEMO))
    said = {n.segment: n.text for n in hers}
    earlier = handouts.merged_sheets(study, sent.id)
    if _is_repeat(version, earlier):
        cells, memos, remarks = {}, {}, ["This version of the sheet has been merged before."]
    elif version.saved and any(version.saved < each.saved for each in earlier):
        cells = {key: level for key, level in cells.items() if key not in had}
        memos = {segment: text for segment, text in memos.items() if segment not in said}
        remarks.append(
            "A version that was saved later is merged already. This one only fills gaps."
        )
    stamp = codings.next_stamp(study, "coding", filled.segments)
    made = tuple(
        StoredCoding(new_id(), *key, sent.coder, level, sent.revisions[key[1]], Basis.BLIND, stamp)
        for key, level in cells.items()
        if had.get(key) != level
    )
    stamp = codings.next_stamp(study, "note", memos)
    notes = tuple(
        Note(new_id(), segment, sent.coder, NoteKind.MEMO, None, text, stamp)
        for segment, text in memos.items()
        if said.get(segment) != text
    )
    segments = dict.fromkeys(filled.segments, 0) | handouts.owners(study, filled.segments)
    reply = Reply(sent.id, 0, (coders(study)[sent.coder],), segments, made, notes)
    return Returned(reply, version, remarks, obstacle)


def _is_repeat(version: SheetVersion, earlier: Sequence[SheetVersion]) -> bool:
    """A coder who has gone back to her first labels, and saved that, does not repeat herself."""
    same = [own.saved for own in earlier if own.digest == version.digest]
    return bool(same) and not any(max(same) < own.saved < version.saved for own in earlier)


def _cells(
    study: Study, filled: FilledSheet, sent: Handout, finished: bool
) -> tuple[Cells, list[str], str]:
    """Also remarks, and any obstacle."""
    sheet, codes, every = filled.sheet, codebook.all_codes(study), range(len(filled.segments))
    missing = [name for name in sent.names.values() if not sheet.has(name)]
    if missing:
        raise UserError(f"{sheet.path.name} has lost the column {quoted(missing)}. Put it back.")
    renamed = handouts.renamed_since(study, sent.id)
    columns = {
        codes[id_]: _column(study, filled, codes[id_], name, renamed)
        for id_, name in sent.names.items()
    }
    read = [any(column.levels[row] for column in columns.values()) for row in every]
    ticked = _ticked(columns, read)
    # Whoever gives every row a “no” or a score in some column shows which rows she has read.
    others = (
        columns[code] for code in columns.keys() - ticked if code.kind is not CodeKind.CATEGORY
    )
    shown = any(list(map(bool, column.levels)) == read for column in others)
    order, obstacle = coding_order(study, sent.documents), ""
    if ticked and not (finished or shown or all(read)):
        reached = _reached(study, filled, order, read)
        read, obstacle = reached or read, "" if reached else _SORTED
    cells: Cells = {}
    taken = unread = 0
    for code, column in columns.items():
        for row, segment in enumerate(filled.segments):
            is_no = finished or (code in ticked and read[row])
            if level := column.levels[row]:
                cells[segment, code.id] = level
            elif is_no and code.kind is CodeKind.PRESENCE and column.is_blank(row):
                cells[segment, code.id] = code.levels[NO]
                taken += 1
            else:
                unread += 1
    remarks = [f"Taken as “no”: {count(taken, 'empty cell')}."] if taken else []
    if unread:
        remarks.append(f"Left unread, which is not “no”: {count(unread, 'cell')} without a label.")
    if (deleted := len(order) - len(filled.segments)) > 0:
        remarks.append(f"The sheet lacks {count(deleted, 'row')} of those that were sent.")
    return cells, remarks, obstacle


def _ticked(columns: Mapping[Code, LabelColumn], read: Sequence[bool]) -> set[Code]:
    """Those in which she marks only what applies, but for a stray “no” among her crosses."""
    marked = {code: own for code, own in columns.items() if code.kind is CodeKind.PRESENCE}
    every = range(max((row + 1 for row, has in enumerate(read) if has), default=0))
    ticking = any("x" in own.keys or own.only_marks(every, False) for own in marked.values())
    return {
        code
        for code, own in marked.items()
        if own.only_marks(every, ticking)
        or ("x" in own.keys and own.levels.count(code.levels[NO]) < sum(map(own.is_blank, every)))
    }


def _reached(
    study: Study, filled: FilledSheet, order: Ints, marked: Sequence[bool]
) -> list[bool] | None:
    """Whoever only ticks leaves no trace where the code is absent. She has read to the end of the
    last document or answer that she marked. In a sorted sheet that cannot be told."""
    rows = layout(study)
    own = rows.rows_of(np.array(filled.segments, np.int64)).tolist()
    parts: dict[tuple[int, int], int] = {}
    part_of = {
        row: parts.setdefault((rows.documents[row], rows.items[row]), len(parts))
        for row in order.tolist()
    }
    known = [(part_of[row], row) for row in own if row in part_of]
    if known != sorted(known):
        return None
    last = max((n for n, has in enumerate(marked) if has), default=-1)
    end = max((part_of.get(row, -1) for row in own[: last + 1]), default=-1)
    return [n <= last or 0 <= part_of.get(row, -1) <= end for n, row in enumerate(own)]


def _column(
    study: Study, filled: FilledSheet, code: Code, name: str, renamed: Mapping[tuple[int, str], str]
) -> LabelColumn:
    kind = code.kind if code.kind is CodeKind.PRESENCE else CodeKind.SCALE
    former = [level for own, level in renamed if own == code.id]
    try:
        column = read_labels(filled.sheet, name, kind, [*former, *code.levels])
    except UnknownMark as error:
        row = filled.sheet.rows[filled.sheet.cells(name).index(error.mark)]
        problem = f"“{error.mark[:40]}” in the column “{name}” is neither yes (1, x) nor no (0)."
        raise filled.sheet.error(row, f"{problem} Correct the cell, or empty it.") from None
    levels = [level and renamed.get((code.id, level), level) for level in column.levels]
    rows = layout(study)
    places = rows.rows_of(np.array(filled.segments, np.int64)).tolist()
    for row, place, level in zip(filled.sheet.rows, places, levels, strict=True):
        if level and place >= 0 and (item := codebook.items(study).get(int(rows.items[place]))):
            allowed = [code.levels[index] for index in item_levels(code, item)]
            if level not in allowed:
                problem = f"“{level}” is not on the scale of {item.name}, {quoted(allowed)}."
                raise filled.sheet.error(row, f"{problem} Correct the cell.")
    return replace(column, levels=levels)
