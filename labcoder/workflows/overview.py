"""The list of a study's documents."""

import numpy as np

from labcoder.domain.names import fold
from labcoder.domain.tables import Cell, Table
from labcoder.study.codings import coded_documents
from labcoder.study.documents import document_attributes, documents, layout
from labcoder.study.samples import sample
from labcoder.study.store import Study
from labcoder.workflows import keys

FIXED_COLUMNS = ("Document", "Sentences", "In sample", "Coded")
FILE_COLUMN = "File (from the key)"


def document_table(study: Study, search: str = "") -> tuple[list[int], Table]:
    """The ids and rows of the documents whose name, file or attributes hold `search`."""
    rows, names, drawn = layout(study), document_attributes(study), set(sample(study))
    started, finished = coded_documents(study)
    files = {id_: link.source for id_, link in keys.key(study).files.items()}
    wanted, before = fold(search), np.append(0, rows.counted.cumsum())
    found: dict[int, list[Cell]] = {
        id_: [
            document.name,
            int(before[rows.spans[id_].stop] - before[rows.spans[id_].start]),
            "yes" if id_ in drawn else "",
            "yes" if id_ in finished else "partly" if id_ in started else "",
            *(document.attributes.get(name, "") for name in names),
            *([files.get(id_, "")] if files else []),
        ]
        for id_, document in documents(study).items()
        if not wanted
        or wanted
        in fold(" ".join([document.name, files.get(id_, ""), *document.attributes.values()]))
    }
    fixed = [name.replace("Sentence", rows.unit.title()) for name in FIXED_COLUMNS]
    return list(found), Table([*fixed, *names, *[FILE_COLUMN] * bool(files)], list(found.values()))
