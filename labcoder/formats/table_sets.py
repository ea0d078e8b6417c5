"""What the tables of one import are to each other: documents, items, or coders' copies."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from labcoder.domain.codes import CodeKind
from labcoder.domain.imports import NewItem
from labcoder.domain.names import fold
from labcoder.formats.columns import SIDES, Columns, FileIs
from labcoder.formats.label_columns import guess_kind, holds_only_marks
from labcoder.formats.sheets import Sheet

Mapped = tuple[Sheet, Columns]
_SENTENCES = ("sentence", "sentences", "satz", "sätze")


def pooled(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of tables with the same columns as one table, to judge its columns by."""
    first, rows = sheets[0], []
    for sheet in sheets:
        order = [sheet.find(name) for name in first.columns]
        rows += [replace(row, cells=[row.cells[index] for index in order]) for row in sheet.rows]
    return replace(first, rows=rows)


def arrange(sheets: Sequence[Sheet], columns: Columns) -> list[Mapped]:
    """Tables that are read with the same columns, with what only the set can tell filled in."""
    columns = replace(columns, file_is=columns.file_is or file_meaning(sheets, columns))
    if columns.file_is is FileIs.DOCUMENT or len(sheets) > 1:
        # One file may have no mark in a column, or only the levels that look like yes and no.
        cells = {
            name: [c for sheet in sheets if sheet.has(name) for c in _cells(sheet, columns, name)]
            for name in columns.codes
        }
        kinds = {
            name: kind or guess_kind(cells[name], columns.marks)
            for name, kind in columns.codes.items()
        }
        marked = frozenset(name for name in cells if holds_only_marks(cells[name]))
        columns = replace(columns, codes=kinds, marked=marked)
    coders = _coders(sheets, columns)
    return [
        (sheet, replace(columns, coded_by=coder or columns.coded_by))
        for sheet, coder in zip(sheets, coders, strict=True)
    ]


def file_meaning(sheets: Sequence[Sheet], columns: Columns) -> FileIs:
    texts = [set(_texts(sheet, columns)) for sheet in sheets]
    several = not all(_overlap(texts[0], other) for other in texts[1:])
    parts = any(set(_words(sheet.path.stem)) & SIDES.keys() for sheet in sheets)
    sentences = fold(columns.text) in _SENTENCES
    if not columns.document and not columns.item and sentences:
        published = all(fold(sheet.name) == "sentence data" for sheet in sheets)
        if published or (several and not parts):
            return FileIs.DOCUMENT
    if not columns.item and not sentences:
        named = all(item_named(sheet.path.stem, columns.items) for sheet in sheets)
        if named or (several and not parts and CodeKind.SCALE in columns.codes.values()):
            return FileIs.ITEM
    return FileIs.ROWS


def item_named(stem: str, items: Sequence[NewItem]) -> str | None:
    """The item whose name is the file's, or stands in it, as “Q1” does in “answers_Q1”."""
    words = f" {' '.join(_words(stem))} "
    found = [item.name for item in items if f" {' '.join(_words(item.name))} " in words]
    return max(found, key=len, default=None)


def _coders(sheets: Sequence[Sheet], columns: Columns) -> list[str]:
    """Copies of one table with different labels are several coders', named by file or folder."""
    if columns.coder or not columns.codes or columns.labellers:
        return [""] * len(sheets)
    paths = [PurePosixPath(sheet.source) for sheet in sheets]
    holders: dict[str, list[int]] = defaultdict(list)
    texts = [_texts(sheet, columns) for sheet in sheets]
    labels = [
        [_cells(sheet, columns, name) for name in columns.codes if sheet.has(name)]
        for sheet in sheets
    ]
    if columns.file_is is not FileIs.ROWS:
        for index, path in enumerate(paths):
            holders[fold(path.stem)].append(index)
        copied = any(
            texts[own[0]] == texts[other] and labels[own[0]] != labels[other]
            for own in holders.values()
            for other in own[1:]
        )
        return [path.parent.name if copied else "" for path in paths]
    sets = list(map(set, texts))
    copies = {
        a
        for a in range(len(sheets))
        for b in range(len(sheets))
        if labels[a] != labels[b] and _overlap(sets[a], sets[b])
    }
    by_file = len({fold(paths[index].stem) for index in copies}) == len(copies)
    return [
        "" if index not in copies else path.stem if by_file else path.parent.name
        for index, path in enumerate(paths)
    ]


def _overlap(texts: set[str], others: set[str]) -> bool:
    return 2 * len(texts & others) > min(len(texts), len(others))


def _cells(sheet: Sheet, columns: Columns, name: str) -> list[str]:
    return sheet.with_text_in(columns.text).cells(name) if sheet.has(columns.text) else []


def _texts(sheet: Sheet, columns: Columns) -> tuple[str, ...]:
    return tuple(_cells(sheet, columns, columns.text))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))
