"""What was coded under an older definition."""

import numpy as np

from labcoder.domain.arrays import Flags
from labcoder.domain.codes import Code, Wording
from labcoder.domain.codings import Coder
from labcoder.domain.tables import Cell, Table
from labcoder.study import codebook, codings
from labcoder.study.coders import primary_first
from labcoder.study.documents import documents, layout, segments
from labcoder.study.store import Study


def revisions(study: Study, code: Code) -> list[tuple[Code, str]]:
    """The last wording of each revision, with its time."""
    own = (entry for entry in codebook.versions(study) if entry[0].id == code.id)
    return list({entry[0].revision: entry for entry in own}.values())


def older_revisions(study: Study, code: Code) -> list[int]:
    """Those worded otherwise. Writing down an imported code's first definition changes nothing."""
    same = (code.wording, Wording())
    return [old.revision for old, _ in revisions(study, code) if old.wording not in same]


def outdated_labels(study: Study, code: Code, coder: Coder) -> Flags:
    rows, older = layout(study), older_revisions(study, code)
    if not older:
        return np.zeros(len(rows), bool)
    return rows.counted & np.isin(codings.label_revisions(study, code, coder), older)


def outdated_codes(study: Study, segment: int, coder: Coder) -> list[Code]:
    own = {
        c.code: c.revision for c in codings.stored_codings(study, segment) if c.coder == coder.id
    }
    codes = codebook.codes(study).values()
    return [code for code in codes if own.get(code.id) in older_revisions(study, code)]


def outdated_table(study: Study, codes: list[Code]) -> Table:
    """Every coder's."""
    found: list[list[Cell]] = []
    every, names = segments(study), documents(study)
    for code in codes:
        for coder in primary_first(study):
            levels = codings.coder_labels(study, code, coder)
            under = codings.label_revisions(study, code, coder)
            for row in np.flatnonzero(outdated_labels(study, code, coder)).tolist():
                own = every[row]
                label: list[Cell] = [code.name, coder.name, code.levels[levels[row]]]
                found.append([*label, int(under[row]), names[own.document].name, own.text])
    return Table(["code", "coder", "label", "revision", "document", "text"], found)
