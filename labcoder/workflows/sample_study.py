"""The sample study: invented lab notes, with two sets of model-made labels."""

import csv
import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from labcoder.domain.codes import PRESENCE_LEVELS, Code, CodeKind, Wording
from labcoder.domain.documents import Language, Origin
from labcoder.domain.imports import Batch, NewDocument, NewLabel, NewSegment
from labcoder.domain.names import fold, unused_name
from labcoder.study import codebook
from labcoder.study.settings import recall, remember
from labcoder.study.store import Change, Study
from labcoder.workflows.codebook import draft_code
from labcoder.workflows.importing import store_batches
from labcoder.workflows.protecting import keep_all
from labcoder.workflows.studies import create_study, studies_folder

NOTICE = (
    "This sample study is invented: no student wrote its notes, and its labels are "
    "model-labelled, not hand-coded."
)
_CODERS = {"first": "Model coder A", "second": "Model coder B"}


def is_sample(study: Study) -> bool:
    return bool(recall(study, "sample"))


def create_sample(folder: Path | None = None) -> Path:
    """A fresh copy, by default beside the user's studies."""
    if folder is None:
        taken = {fold(path.name) for path in studies_folder().glob("*")}
        folder = studies_folder() / unused_name("Sample study", taken)
    source = files("labcoder") / "resources" / "sample"
    entries = json.loads((source / "codebook.json").read_bytes())
    marks = {entry["name"]: entry["mark"] for entry in entries}
    rows = [
        row
        for lab in range(1, 6)
        for row in csv.DictReader(
            (source / f"lab-{lab}.tsv").read_text(encoding="utf-8").splitlines(),
            delimiter="\t",
            quoting=csv.QUOTE_NONE,
        )
    ]
    notes = (_note(list(own), marks) for _, own in itertools.groupby(rows, lambda row: row["note"]))
    with create_study(folder, Language.ENGLISH) as study:
        with study.action("write the codebook", Change.CODES):
            codes: list[Code] = []
            for entry in entries:
                wording = Wording(
                    *(entry[k] for k in ("summary", "definition", "rules", "examples"))
                )
                draft = draft_code(entry["name"], CodeKind.PRESENCE, (), codes)
                codes.append(replace(draft, wording=wording))
                codebook.add_code(study, codes[-1])
            remember(study, "sample", 1)
        store_batches(study, [Batch(tuple(notes))])
        keep_all(study)  # Its slips of the pen are nobody's names.
    return folder


def _note(rows: Sequence[Mapping[str, str]], marks: Mapping[str, str]) -> NewDocument:
    segments, paragraph = [], 0
    for row in rows:
        paragraph += bool(row["starts"])
        labels = tuple(
            NewLabel(code, coder, PRESENCE_LEVELS[mark in row[column]])
            for column, coder in _CODERS.items()
            for code, mark in marks.items()
            if row[column]
        )
        origin = Origin.HEADING if row["starts"] == "h" else Origin.BODY
        segments.append(NewSegment(row["text"], paragraph, origin, labels=labels))
    name, attributes = rows[0]["note"], {key: rows[0][key] for key in ("lab", "semester")}
    return NewDocument(name, name, tuple(segments), attributes)
