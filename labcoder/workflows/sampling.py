"""Drawing documents to code, and keeping the hold-out."""

from collections.abc import Collection, Mapping, Sequence, Set

import numpy as np

from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import View
from labcoder.domain.documents import Document
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name, fold, one_spelling
from labcoder.domain.questions import JOINT
from labcoder.domain.runs import check_seed
from labcoder.domain.sampling import Draw, Placement, Side
from labcoder.stats.splits import Unit, choose_hold_out, link_units, stratified_sample
from labcoder.study import samples
from labcoder.study.codebook import codes, items
from labcoder.study.codings import blindly_coded_documents, imported_documents, labels
from labcoder.study.documents import document_attributes, documents, layout
from labcoder.study.handouts import home_study
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached, new_id
from labcoder.workflows.questions import short_answers

NOT_SET = "(not set)"
ALL = "All documents"


def stratum_of(document: Document, by: Sequence[str]) -> str:
    values = {fold(name): value for name, value in document.attributes.items()}
    return JOINT.join(values.get(fold(name), NOT_SET) for name in by) or ALL


def drawable(study: Study, by: Sequence[str]) -> dict[int, str]:
    """The stratum of each document that has been neither drawn nor fully coded blind."""
    by = [
        find_name(name, document_attributes(study), "attribute of whole documents") for name in by
    ]
    rows = layout(study)
    taken = set(samples.sample(study)) | blindly_coded_documents(study)[1]
    codable = rows.having(rows.counted) - taken
    free = [document for document in documents(study).values() if document.id in codable]
    strata = (stratum_of(document, by) for document in free)
    return dict(zip((document.id for document in free), one_spelling(strata), strict=True))


def draw_sample(study: Study, by: Sequence[str], each: int, seed: int) -> Draw:
    return store_draw(study, new_draw(study, by, each, seed))


def new_draw(study: Study, by: Sequence[str], each: int, seed: int) -> Draw:
    check_seed(seed)
    if home_study(study):
        raise UserError("This study came in a packet, and all its documents are there to be coded.")
    if each < 1:
        raise UserError("Draw at least one document from each group.")
    strata = drawable(study, by)
    if not strata:
        raise UserError("No document is left to draw: all are coded or in the sample already.")
    drawn = tuple(stratified_sample(strata, each, seed))
    return Draw(new_id(), seed, tuple(by), strata, drawn)


def store_draw(study: Study, draw: Draw) -> Draw:
    """With its part of the hold-out."""
    new = place_drawn(study, draw)
    with study.action("draw a sample", Change.SAMPLES):
        samples.add_draw(study, draw)
        samples.add_placements(study, new)
    return draw


def place_drawn(study: Study, draw: Draw) -> dict[int, Placement]:
    parts = max(len(draw.by) - 1, 0)
    strata = {d: tuple(draw.strata[d].split(JOINT, parts)) for d in draw.drawn}
    return place(study, strata, draw.seed)


def units(study: Study) -> list[Unit]:
    """Identical documents, and one team's, go together; but short answers recur by nature."""
    team, short = settings(study).team_attribute or "", short_answers(study)
    ties: dict[int, list[tuple[str, str]]] = {}
    for document in documents(study).values():
        ties[document.id] = [] if document.id in short else [("text", document.fingerprint)]
        if team in document.attributes:
            ties[document.id].append(("team", fold(document.attributes[team])))
    return link_units(ties)


def place(
    study: Study, strata: Mapping[int, tuple[str, ...]], seed: int, picked: Set[int] = frozenset()
) -> dict[int, Placement]:
    """Sides for those of the documents that have none. A unit follows its placed members, and is
    for training if it has any of the `picked`."""
    placed = samples.placements(study)
    new: dict[int, Placement] = {}
    free: dict[Unit, tuple[str, ...]] = {}
    for unit in units(study):
        waiting = tuple(d for d in unit if d in strata and d not in placed)
        sides = {placed[d].side for d in unit if d in placed} - {Side.LEFT_OUT}
        if waiting and sides:
            side = next(s for s in (Side.HOLD_OUT, Side.VALIDATION, Side.TRAINING) if s in sides)
            new |= dict.fromkeys(waiting, Placement(side))
        elif not picked.isdisjoint(waiting):
            new |= dict.fromkeys(waiting, Placement(Side.TRAINING))
        elif waiting:
            free[waiting] = strata[waiting[0]]
    empty = all(placement.side is not Side.HOLD_OUT for placement in placed.values())
    held = set(choose_hold_out(free, seed, at_least_one=empty))
    for unit in free:
        new |= dict.fromkeys(unit, Placement(Side.HOLD_OUT if unit in held else Side.TRAINING))
    return new


def makes_groups(values: Collection[str], documents: int) -> bool:
    """An attribute with a value for nearly every document is an id, not a group."""
    return len(values) <= documents / 4


def place_undrawn(study: Study, coded: Collection[int]) -> dict[int, Placement]:
    """Sides for documents that were coded outside a draw, spread over their attributes' values.

    The seed is not the training's, so that trying seeds cannot shop for a kind hold-out.
    """
    chosen = [d for d in documents(study).values() if d.id in coded]
    names = document_attributes(study)
    values = {name: [fold(d.attributes.get(name, "")) for d in chosen] for name in names}
    groups = [own for own in values.values() if makes_groups(set(own), len(chosen))]
    groups.sort(key=lambda own: len(set(own)))
    if (rows := layout(study)).items.any():
        known = items(study)
        answered = (known.get(int(rows.items[rows.spans[d.id].start])) for d in chosen)
        groups.insert(0, [item.name if item else "" for item in answered])
    strata = {d.id: tuple(own[index] for own in groups) for index, d in enumerate(chosen)}
    return place(study, strata, len(samples.placements(study)), picked_over(study))


@cached(Change.ALL & ~Change.RUNS)
def picked_over(study: Study) -> set[int]:
    """Documents whose blind labels are no fair test of a model: one has taken sentences from them,
    which leaves the easy ones, or a coder has labelled only a few, such as her search's hits."""
    rows = layout(study)
    blind, helped = np.zeros((2, len(rows)), bool)
    for code in codes(study).values():
        own = labels(study, code, View.REFERENCE) != UNREAD
        blind |= own
        helped |= ~own & (labels(study, code, View.FINAL) != UNREAD)
    # Answers are scored item by item, and a table's labels are taken as they come.
    asked = rows.counted & (rows.items == 0) & ~rows.within(imported_documents(study))
    owners, index = np.unique(rows.documents[asked], return_inverse=True)
    few = 2 * np.bincount(index, blind[asked]) < np.bincount(index)
    return {*owners[few].tolist(), *rows.documents[helped & rows.counted].tolist()}
