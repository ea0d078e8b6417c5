"""A small study with two codes, and coders who press the keys."""

import zlib

from labcoder.domain.codings import View
from labcoder.study import codings
from labcoder.study.codebook import codes
from labcoder.study.coders import coders
from labcoder.study.documents import texts
from labcoder.study.notes import live_notes
from labcoder.workflows.codebook import add_code
from labcoder.workflows.coding import CodingSession, Filter, Scope
from labcoder.workflows.rounds import find_coder
from labcoder.workflows.studies import switch_coder
from tests.notes import import_rows, sentences


def fill(study, documents=6):
    rows = [
        {"document": f"note {n}", "lab": f"lab {n % 2}", "text": f"{text[:-1]} ({n}.{place})."}
        for n in range(documents)
        for place, text in enumerate(sentences(n, 4))
    ]
    import_rows(study, rows)
    return add_code(study, "More"), add_code(study, "Ball")


def opinion(name, text):
    """On both codes. Each coder slips on every fifth sentence, in her own places."""
    return [("than" in text) != (zlib.crc32(f"{name}{text}".encode()) % 5 == 0), "ball" in text]


def sit_down(study, name):
    switch_coder(study, find_coder(study, name))
    return CodingSession(study)


def code_as(study, name, scope=Scope.ROUNDS):
    session, every = sit_down(study, name), texts(study)
    session.set_filter(Filter(scope))
    for row in session.route.order.tolist():
        session.go_to(row)
        if not session.judged()[row]:
            for code, has in zip(session.codes, opinion(name, every[row]), strict=False):
                if has:
                    session.toggle(code)
            session.accept()
    return session


def contents(study):
    """What a study says, without its ids."""
    found = {"notes": sorted((note.kind, note.text) for note in live_notes(study))}
    for code in codes(study).values():
        for view in View:
            found[code.name, view] = codings.labels(study, code, view).tolist()
        for coder in coders(study).values():
            for blind in (False, True):
                own = codings.coder_labels(study, code, coder, blind_only=blind)
                found[code.name, coder.name, blind] = own.tolist()
    return found
