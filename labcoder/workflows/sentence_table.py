"""All sentences and labels as one table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Code, CodeKind
from labcoder.domain.codings import View
from labcoder.domain.names import distinct_names, fold
from labcoder.domain.tables import Cell, Table
from labcoder.study import codebook, coders, codings, documents, samples
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows.outputs import outputs
from labcoder.workflows.runs import trained_codes


class _Rows(Sequence[Sequence[Cell]]):
    """The text is read a document at a time, so the study must stay open."""

    def __init__(self, study: Study, others: Sequence[Sequence[Cell]]) -> None:
        self._study, self._others = study, others

    def __len__(self) -> int:
        return len(documents.layout(self._study))

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        study, items = self._study, codebook.items(self._study)
        for id_, span in documents.layout(study).spans.items():
            name, others = documents.documents(study)[id_].name, [c[span] for c in self._others]
            for own, *cells in zip(documents.segments(study, id_), *others, strict=True):
                item = [items[own.item].name if own.item else None] * bool(items)
                yield (name, own.position, own.origin.value, own.text, *item, *cells)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]


def sentence_table(study: Study) -> Table:
    """Every segment in reading order, with its attributes, labels and models' outputs."""
    codes, rows = list(codebook.codes(study).values()), documents.layout(study)
    header = ["document", "position", "origin", "text", *["item"] * bool(codebook.items(study))]
    columns: list[tuple[str, Sequence[Cell]]] = []
    reserved = set(header) | {fold(code.name) for code in codes}
    for name in documents.all_attributes(study):
        title = f"{name} (attribute)" if fold(name) in reserved else name
        columns.append((title, documents.attribute_values(study, name)))
    columns += [(c.name, _cells(c, codings.labels(study, c, View.FINAL))) for c in codes]
    for code in codes:
        for coder in coders.coders(study).values():
            own = codings.coder_labels(study, code, coder)
            if (own != UNREAD).any():
                columns.append((f"{code.name} ({coder.name})", _cells(code, own)))
    for run in runs(study):
        for code in trained_codes(study, [run]):
            found = outputs(study, run, code)
            chances, decisions = found.for_rows(rows)
            # For more than two levels, the chance of the one that was chosen.
            values = chances[:, 1] if len(found.levels) == 2 else chances.max(axis=1)
            rounded = [None if np.isnan(value) else value for value in values.round(6).tolist()]
            then = replace(code, levels=found.levels)
            columns.append((f"{code.name} ({run.name})", _cells(then, decisions)))
            columns.append((f"{code.name} ({run.name} output)", rounded))
    if placed := samples.placements(study):
        sides = {document: placement.side.value for document, placement in placed.items()}
        columns.append(("side", [sides.get(document) for document in rows.documents.tolist()]))
    header = distinct_names([*header, *(name for name, _ in columns)])
    return Table(header, _Rows(study, [cells for _, cells in columns]))


def _cells(code: Code, labels: Ints) -> list[Cell]:
    levels: list[Cell] = [0, 1] if code.kind is CodeKind.PRESENCE else [*code.levels]
    if code.kind is CodeKind.SCALE and all(re.fullmatch(r"-?\d+(\.\d+)?", x) for x in code.levels):
        levels = [float(level) if "." in level else int(level) for level in code.levels]
    return [None if label == UNREAD else levels[label] for label in labels.tolist()]
