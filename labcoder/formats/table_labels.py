"""The codes, items and labels in a table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from labcoder.domain.codes import NO, PRESENCE_LEVELS, CodeKind
from labcoder.domain.imports import NewCode, NewItem, NewLabel
from labcoder.domain.names import fold
from labcoder.domain.phrases import quoted
from labcoder.formats.columns import Columns, FileIs
from labcoder.formats.label_columns import LabelColumn, guess_kind, read_labels
from labcoder.formats.scales import even_scale, is_number, joint_scale, level_key
from labcoder.formats.sheets import Sheet


class TableLabels:
    """`coders` and `items` have a name for each row, or ""."""

    def __init__(
        self, sheet: Sheet, columns: Columns, coders: Sequence[str], items: Sequence[str]
    ) -> None:
        self._sheet, self._columns, self._items = sheet, columns, items
        self._raters, used = columns.labellers, set(map(fold, items))
        self._known = {fold(i.name): i for i in columns.items if i.levels and fold(i.name) in used}
        self._read = {name: self._column(name) for name in columns.codes}
        rows: dict[str, list[int]] = defaultdict(list)
        for row, coder in enumerate(coders):
            rows[coder].append(row)
        self._marks_only = {
            (coder, name)
            for coder, own in rows.items()
            for name, column in self._read.items()
            if column.only_marks(own, columns.all_coded or name in columns.marked)
        }
        self.unmarked = 0
        """Documents that were left uncoded for having no mark."""

    def has_label(self, row: int) -> bool:
        return any(column.levels[row] for column in self._read.values())

    def of_rows(self, coder: str, rows: Sequence[int]) -> list[list[NewLabel]]:
        """For one coder's rows of one document."""
        columns, labels = self._columns, list[list[NewLabel]]([] for _ in rows)
        who = {
            name: self._raters[name][1] if name in self._raters else coder for name in self._read
        }
        marking = {who[n] for n, own in self._read.items() if any(own.levels[r] for r in rows)}
        # Where each row is a document, the unmarked ones are the only possible "no".
        grouped = columns.document or columns.file_is is FileIs.DOCUMENT
        all_coded = bool(coder) if columns.coder else columns.all_coded or not grouped
        self.unmarked += bool(self._marks_only) and not (columns.coder or all_coded or marking)
        for name, column in self._read.items():
            marks = (all_coded or who[name] in marking) and (coder, name) in self._marks_only
            for own, row in zip(labels, rows, strict=True):
                unmarked = PRESENCE_LEVELS[NO] if marks and column.is_blank(row) else None
                if level := column.levels[row] or unmarked:
                    by = who[name] or columns.coded_by or None
                    own.append(NewLabel(column.code.name, by, level))
        return labels

    def codes(self) -> tuple[NewCode, ...]:
        codes: dict[str, NewCode] = {}
        for column in self._read.values():
            code = codes.setdefault(fold(column.code.name), column.code)
            levels = joint_scale([code.levels, column.code.levels])
            if code.kind is CodeKind.SCALE and not (self._columns.levels or self._known):
                levels = even_scale(levels)
            codes[fold(code.name)] = replace(code, levels=levels)
        return tuple(codes.values())

    def items(self) -> tuple[NewItem, ...]:
        scales = [own for own in self._read.values() if own.code.kind is CodeKind.SCALE]
        scores: dict[str, set[str]] = {item: set() for item in self._items if item}
        for column in scales:
            for item, level in zip(self._items, column.levels, strict=True):
                if item and level:
                    scores[item].add(level)
        return tuple(
            NewItem(item, levels=self._levels(item, own) if scales else ())
            for item, own in scores.items()
        )

    def _levels(self, item: str, scores: set[str]) -> tuple[str, ...]:
        known = self._known.get(fold(item))
        if known and (known.declared or not (self._columns.levels or all(map(is_number, scores)))):
            return known.levels
        return self._columns.levels or even_scale(filter(is_number, scores))

    def _column(self, name: str) -> LabelColumn:
        kind, declared = self._columns.codes[name], self._columns.levels
        code = self._raters[name][0] if name in self._raters else None
        if code and not kind:
            others = [other for other, (own, _) in self._raters.items() if own == code]
            kind = guess_kind([cell for other in others for cell in self._sheet.cells(other)])
        if kind is CodeKind.SCALE and self._known:
            declared = self._item_scales(name)
        column = read_labels(self._sheet, name, kind, declared, self._columns.marks)
        if kind is CodeKind.SCALE:
            self._check_item_scales(name, column)
        return replace(column, code=replace(column.code, name=code)) if code else column

    def _item_scales(self, name: str) -> tuple[str, ...]:
        scores: dict[str, set[str]] = defaultdict(set)
        for item, key in zip(self._items, map(level_key, self._sheet.cells(name)), strict=True):
            if is_number(key):
                scores[item].add(key)
        scales = [item.levels for item in self._known.values()]
        scales += [self._levels(item, own) for item, own in scores.items()]
        return joint_scale([self._columns.levels, *scales])

    def _check_item_scales(self, name: str, column: LabelColumn) -> None:
        allowed = {k: set(map(level_key, i.levels)) for k, i in self._known.items() if i.declared}
        for row, item, level in zip(self._sheet.rows, self._items, column.levels, strict=True):
            if level and (own := allowed.get(fold(item))) and level_key(level) not in own:
                raise self._sheet.error(
                    row,
                    f"“{level}” in the column “{name}” is not on the scale of “{item}”, "
                    f"{quoted(self._known[fold(item)].levels)}. Correct the cell or the scale.",
                )
