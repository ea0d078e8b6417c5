"""Turning a table's rows into documents, segments and labels."""

from collections import defaultdict
from collections.abc import Sequence

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewDocument, NewLabel, NewSegment
from labcoder.domain.names import fold, one_spelling
from labcoder.domain.phrases import count, quoted
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.sampling import Side
from labcoder.formats.columns import SIDES, Columns, FileIs
from labcoder.formats.sheets import Sheet
from labcoder.formats.table_labels import TableLabels
from labcoder.formats.table_sets import item_named
from labcoder.text.sentences import split_sentences

_TRACING = ("ipaddress", "ipadresse", "locationlatitude", "locationlongitude")

_Readings = dict[str, list[int]]
"""One document's rows, by coder. The coder is "" where the table names none."""


def read_table(
    sheet: Sheet,
    columns: Columns,
    language: Language,
    on_progress: OnProgress = ignore_progress,
    first: int | None = None,
) -> Batch:
    """With `first`, a preview that stops after about that many segments."""
    return _Table(sheet, columns, language).batch(on_progress, first)


class _Table:
    def __init__(self, sheet: Sheet, columns: Columns, language: Language) -> None:
        rows, sheet = len(sheet.rows), sheet.with_text_in(columns.text)
        self._without_text = rows - len(sheet.rows)
        self._sheet, self._columns, self._language = sheet, columns, language
        named = {sheet.find(name) for name in columns.named}
        self._tracing = [n for i, n in enumerate(sheet.columns) if i not in named and _traces(n)]
        named |= set(map(sheet.find, self._tracing))
        self._texts = [" ".join(cell.split()) for cell in sheet.cells(columns.text)]
        self._coders = self._names(columns.coder)
        self._items = self._names(columns.item)
        if columns.file_is is FileIs.ITEM:
            stem = sheet.path.stem
            self._items = [item_named(stem, columns.items) or stem] * len(sheet.rows)
        self._one_document = columns.file_is is FileIs.DOCUMENT
        self._splits = [fold(name) for name in self._names(columns.split)]
        self._labels = TableLabels(sheet, columns, self._coders, self._items)
        self._others = {
            name: sheet.cells(name) for i, name in enumerate(sheet.columns) if i not in named
        }

    def batch(self, on_progress: OnProgress, first: int | None) -> Batch:
        groups = self._group()
        if not groups:
            raise UserError(
                f"{self._sheet.path.name}: the column “{self._columns.text}” holds no text."
            )
        segment_rows = [rows for readings in groups.values() for rows in readings.values()]
        varying = {name for name, cells in self._others.items() if _varies(cells, segment_rows)}
        documents = []
        for done, (name, readings) in enumerate(groups.items()):
            on_progress(done / len(groups))
            documents.append(self._document(name, readings, varying))
            if first and sum(len(document.segments) for document in documents) >= first:
                break
        return Batch(
            tuple(documents),
            self._labels.codes(),
            self._labels.items(),
            self._notices(),
            is_table=not self._one_document,
            rows_are_documents=not (self._columns.document or self._one_document),
            source=self._sheet.source or self._sheet.path.name,
        )

    def _names(self, column: str | None) -> list[str]:
        return one_spelling(self._sheet.cells(column)) if column else [""] * len(self._sheet.rows)

    def _group(self) -> dict[str, _Readings]:
        column = self._columns.document
        # Not folded: survey tools hand out ids that differ only in letter case.
        names = self._sheet.cells(column) if column else None
        if self._one_document:
            names = [self._sheet.path.stem] * len(self._sheet.rows)
        groups: dict[str, _Readings] = defaultdict(lambda: defaultdict(list))
        copies: dict[tuple[str, str], int] = defaultdict(int)
        for index, row in enumerate(self._sheet.rows):
            coder = self._coders[index]
            if self._columns.coder and not coder and self._labels.has_label(index):
                raise self._sheet.error(row, "it has a label but no coder. Fill in the coder.")
            if names is None:
                # The nth copy of a text by one coder is the same answer as another coder's nth.
                answer = f"{self._items[index]}\n{self._texts[index]}"
                copies[coder, answer] += 1
                name = f"{copies[coder, answer]}\n{answer}"
            elif not (name := names[index]):
                raise self._sheet.error(row, f"the column “{column}” is empty. Fill it in.")
            groups[name][coder].append(index)
        if names is None:
            stem = self._sheet.path.stem
            return {f"{stem} {n}": readings for n, readings in enumerate(groups.values(), start=1)}
        return groups

    def _document(self, name: str, readings: _Readings, varying: set[str]) -> NewDocument:
        first = next(iter(readings.values()))
        labels: list[list[NewLabel]] = [[] for _ in first]
        for coder, rows in readings.items():
            self._check_same_segments(name, first, rows)
            self._check_same_respondent(first[0], rows[0])
            for own, found in zip(labels, self._labels.of_rows(coder, rows), strict=True):
                own += found
        # An attribute may be filled in by any of the coders.
        filled = [
            {
                key: value
                for key, cells in self._others.items()
                if (value := next(filter(None, (cells[row] for row in rows)), ""))
            }
            for rows in zip(*readings.values(), strict=True)
        ]
        segments = []
        for paragraph, (row, own) in enumerate(zip(first, labels, strict=True)):
            segments += [
                NewSegment(
                    text,
                    paragraph,
                    attributes={k: v for k, v in filled[paragraph].items() if k in varying},
                    item=self._items[row] or None,
                    labels=tuple(own),
                )
                for text in self._segment_texts(row, labelled=bool(own))
            ]
        attributes = {key: value for key, value in filled[0].items() if key not in varying}
        source, side = (
            self._sheet.source if self._one_document else name,
            self._side(name, readings),
        )
        return NewDocument(name, source, tuple(segments), attributes, side, self._one_document)

    def _check_same_segments(self, name: str, first: list[int], rows: list[int]) -> None:
        if [self._texts[row] for row in rows] != [self._texts[row] for row in first]:
            pairs = zip(first, rows, strict=False)
            row = next((b for a, b in pairs if self._texts[a] != self._texts[b]), rows[-1])
            raise self._sheet.error(
                self._sheet.rows[row],
                f"the coders “{self._coders[first[0]]}” and “{self._coders[row]}” have different "
                f"rows for the document “{name}”. Give each the same sentences in the same order.",
            )

    def _check_same_respondent(self, first: int, row: int) -> None:
        """Without a document column, only their equal text ties two coders' rows together."""
        for name, cells in (
            () if self._columns.document or self._one_document else self._others.items()
        ):
            if cells[first] and cells[row] and fold(cells[first]) != fold(cells[row]):
                raise self._sheet.error(
                    self._sheet.rows[row],
                    f"it has the text of row {self._sheet.rows[first].number} and another "
                    f"“{name}”, so it is not known whether two coders read the same answer. Name "
                    f"the column of respondents as the document, or leave “{name}” out.",
                )

    def _segment_texts(self, row: int, labelled: bool) -> list[str]:
        if not self._columns.sentences:
            return [self._texts[row]]
        cell = self._sheet.rows[row].cells[self._sheet.find(self._columns.text)]
        texts = split_sentences(cell, self._language)
        if labelled and len(texts) > 1:
            raise self._sheet.error(
                self._sheet.rows[row],
                "it has a label and several sentences, so it is not known which one the label is "
                "for. Import the rows whole, or without their labels.",
            )
        return texts

    def _side(self, name: str, readings: _Readings) -> Side | None:
        rows = [row for own in readings.values() for row in own]
        if not self._columns.split or not any(
            self._splits[r] or self._labels.has_label(r) for r in rows
        ):
            return None
        sides = {SIDES.get(self._splits[row], Side.LEFT_OUT): row for row in rows}
        if len(sides) > 1:
            raise self._sheet.error(
                self._sheet.rows[max(sides.values())],
                f"the document “{name}” is in more than one split. Give all its rows the same one.",
            )
        return next(iter(sides))

    def _notices(self) -> tuple[str, ...]:
        notices = []
        if others := [name for name in self._sheet.in_file if name != self._sheet.name]:
            notices.append(f"Read the sheet “{self._sheet.name}”, and not {quoted(others)}.")
        if self._sheet.header_row > 1:
            notices.append(f"Took row {self._sheet.header_row} as the header.")
        if self._columns.file_is is FileIs.ITEM:
            notices.append(f"Read as the answers to the item “{self._items[0]}”.")
        if self._tracing:
            notices.append(f"Left out {quoted(self._tracing)}, which can trace a student.")
        if self._without_text:
            notices.append(
                f"Skipped {count(self._without_text, 'row')} without text, or of totals."
            )
        if self._labels.unmarked:
            notices.append(
                f"Left {count(self._labels.unmarked, 'document')} without any mark uncoded. If "
                "the coder read them and found nothing, import again with every document coded."
            )
        used = {
            split for row, split in enumerate(self._splits) if split or self._labels.has_label(row)
        }
        if self._columns.split and (other := sorted(used - set(SIDES))):
            notices.append(
                f"Rows whose split is {quoted(other)} are left out of training and evaluation."
            )
        return tuple(notices)


def _traces(column: str) -> bool:
    """Survey tools record where each respondent was."""
    return "".join(filter(str.isalpha, fold(column))) in _TRACING


def _varies(cells: Sequence[str], documents: list[list[int]]) -> bool:
    """Within any document. A value that is typed only in each one's first row does not vary."""
    below_first = any(cells[row] for rows in documents for row in rows[1:])
    return below_first and any(len({cells[row] for row in rows}) > 1 for rows in documents)
