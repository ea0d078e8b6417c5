"""Filling the caches that every page draws on, on a thread other than the window's."""

from labcoder.study.codebook import codes
from labcoder.study.coders import current_coder
from labcoder.study.codings import coder_labels
from labcoder.study.documents import documents, layout
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows.name_guard import what_waits
from labcoder.workflows.route import blind_documents


def read_ahead(study: Study) -> None:
    documents(study)
    layout(study).spans  # noqa: B018
    for query in (runs, blind_documents, what_waits):
        query(study)
    if coder := current_coder(study):
        for code in codes(study).values():
            coder_labels(study, code, coder)
