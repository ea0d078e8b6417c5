"""All sentences and labels as one table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Code, CodeKind
from labcoder.domain.codings import View
from labcoder.domain.names import fold, unused_name
from labcoder.domain.tables import Cell, Table
from labcoder.study import codebook, coders, codings, documents, samples
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows.outputs import outputs
from labcoder.workflows.runs import trained_codes


def sentence_table(study: Study) -> Table:
    """Every segment in reading order, with its attributes, labels and models' outputs."""
    segments, owners = documents.segments(study), documents.documents(study)
    codes, items = list(codebook.codes(study).values()), codebook.items(study)
    columns: list[tuple[str, Sequence[Cell]]] = [
        ("document", [owners[segment.document].name for segment in segments]),
        ("position", [segment.position for segment in segments]),
        ("origin", [segment.origin.value for segment in segments]),
        ("text", [segment.text for segment in segments]),
    ]
    if items:
        columns.append(("item", [items[s.item].name if s.item else None for s in segments]))
    reserved = {fold(name) for name, _ in columns} | {fold(code.name) for code in codes}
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
            chances, decisions = found.for_rows(documents.layout(study))
            # For more than two levels, the chance of the one that was chosen.
            values = chances[:, 1] if len(found.levels) == 2 else chances.max(axis=1)
            rounded = [None if np.isnan(value) else value for value in values.round(6).tolist()]
            then = replace(code, levels=found.levels)
            columns.append((f"{code.name} ({run.name})", _cells(then, decisions)))
            columns.append((f"{code.name} ({run.name} output)", rounded))
    if placed := samples.placements(study):
        sides = {document: placement.side.value for document, placement in placed.items()}
        columns.append(("side", [sides.get(segment.document) for segment in segments]))
    header: list[str] = []
    for name, _ in columns:
        header.append(unused_name(name, set(map(fold, header))))
    return Table(header, list(zip(*(cells for _, cells in columns), strict=True)))


def _cells(code: Code, labels: Ints) -> list[Cell]:
    levels: list[Cell] = [0, 1] if code.kind is CodeKind.PRESENCE else [*code.levels]
    if code.kind is CodeKind.SCALE and all(re.fullmatch(r"-?\d+(\.\d+)?", x) for x in code.levels):
        levels = [float(level) if "." in level else int(level) for level in code.levels]
    return [None if label == UNREAD else levels[label] for label in labels.tolist()]
