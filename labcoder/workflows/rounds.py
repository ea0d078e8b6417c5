"""Reliability rounds: the same documents, coded blind by several coders."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import UNAIDED, Coder
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold
from labcoder.domain.phrases import count
from labcoder.domain.runs import check_seed
from labcoder.domain.sampling import Round
from labcoder.domain.tables import Cell, Table
from labcoder.stats.splits import stratified_sample
from labcoder.study import codebook, codings, samples
from labcoder.study.coders import add_coder, coders
from labcoder.study.documents import layout
from labcoder.study.handouts import handouts, home_study
from labcoder.study.sightings import sighted_documents
from labcoder.study.store import Change, Study, new_id
from labcoder.workflows.sampling import ALL, drawable, new_draw, place_drawn


class Source(StrEnum):
    NEW = "new"
    """A fresh random draw, which also joins the sample."""
    SAMPLE = "sample"
    """From what is drawn or coded already."""


@dataclass(frozen=True)
class Assignment:
    round: Round
    coder: Coder
    done: int
    sent: bool


def find_coder(study: Study, name: str) -> Coder:
    known = {coder.name: coder for coder in coders(study).values()}
    return known[find_name(name, known, "coder")]


def find_round(study: Study, name: str) -> Round:
    known = {each.name: each for each in samples.rounds(study)}
    return known[find_name(f"Round {fold(name).removeprefix('round').strip()}", known, "round")]


def candidates(study: Study, source: Source) -> list[int]:
    """Never a document that was in a round, or whose labels have been compared."""
    rows = layout(study)
    if source is Source.NEW:
        return list(drawable(study, ()))
    chosen = {*samples.sample(study), *codings.blindly_coded_documents(study)[1]}
    used = {document for each in samples.rounds(study) for document in each.documents}
    free = (chosen & rows.having(rows.counted)) - used
    free -= sighted_documents(study)
    return [document for document in rows.spans if document in free]


def start_round(study: Study, names: Sequence[str], size: int, source: Source, seed: int) -> Round:
    """A coder whom the study does not know yet is added."""
    check_seed(seed)
    team = {fold(name): checked_name(name, (), "coder") for name in names}
    if home_study(study):
        raise UserError("Rounds are started in the study that sent you this packet.")
    if len(team) < 2:
        raise UserError("A round needs at least two coders.")
    pool = candidates(study, source)
    if not 1 <= size <= len(pool):
        which = "neither drawn nor coded" if source is Source.NEW else "drawn or coded, and free"
        raise UserError(
            f"A round of {count(size, 'document')} cannot be drawn: the study has {len(pool):,} "
            f"that are {which}. Choose another number, or take the documents from elsewhere."
        )
    draw = new_draw(study, (), size, seed) if source is Source.NEW else None
    sides = place_drawn(study, draw) if draw else {}
    chosen = draw.drawn if draw else stratified_sample(dict.fromkeys(pool, ALL), size, seed)
    number = 1 + max((each.number for each in samples.rounds(study)), default=0)
    known = {fold(coder.name): coder for coder in coders(study).values()}
    with study.action("start a round", Change.SAMPLES | Change.CODERS):
        ids = [(known.get(key) or add_coder(study, name)).id for key, name in team.items()]
        new = Round(new_id(), number, seed, tuple(ids), tuple(chosen))
        samples.add_round(study, new)
        if draw:
            samples.add_draw(study, draw)
            samples.add_placements(study, sides)
    return new


def assignments(study: Study) -> list[Assignment]:
    rows, everyone, codes = layout(study), coders(study), codebook.codes(study).values()
    every, unfinished = samples.rounds(study), {}
    for id_ in everyone.keys() & {coder for each in every for coder in each.coders}:
        unread = [
            codings.labels_made(study, code, everyone[id_], UNAIDED) == UNREAD for code in codes
        ]
        unfinished[id_] = rows.having(np.any(unread or [True], axis=0))
    sent = {(own.coder, d) for own in handouts(study).values() for d in own.documents}
    return [
        Assignment(
            each,
            everyone[id_],
            len(set(each.documents) - unfinished[id_]),
            all((id_, document) in sent for document in each.documents),
        )
        for each in every
        for id_ in each.coders
        if id_ in everyone
    ]


def assignment_table(found: Sequence[Assignment]) -> Table:
    rows: list[list[Cell]] = []
    for own in found:
        total = len(own.round.documents)
        state = "finished" if own.done == total else "sent out" if own.sent else "to code"
        rows.append([own.round.name, own.coder.name, f"{own.done:,} of {total:,}", state])
    return Table(["Round", "Coder", "Documents coded", "State"], rows)
