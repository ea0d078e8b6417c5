"""Draws, reliability rounds, and the side that each document is on."""

from collections.abc import Mapping
from dataclasses import replace

from labcoder.domain.records import from_json, to_json
from labcoder.domain.sampling import Draw, Placement, Round, Side
from labcoder.study.documents import documents
from labcoder.study.store import Change, Study, cached


@cached(Change.SAMPLES)
def draws(study: Study) -> list[Draw]:
    rows = study.query("SELECT json FROM draw WHERE action NOT IN undone ORDER BY action")
    return [from_json(Draw, text) for (text,) in rows]


@cached(Change.SAMPLES | Change.DOCUMENTS)
def sample(study: Study) -> list[int]:
    """The documents of all draws, in the order in which to code them."""
    present = documents(study)
    return [document for draw in draws(study) for document in draw.drawn if document in present]


@cached(Change.SAMPLES | Change.DOCUMENTS)
def arrivals(study: Study) -> dict[int, int]:
    """For each document and draw, a number that grows with the time at which it was made."""
    return dict(
        study.query("SELECT id, action FROM document UNION ALL SELECT id, action FROM draw")
    )


def add_draw(study: Study, draw: Draw) -> None:
    study.append("draw", "id, json", [(draw.id, to_json(draw))])


@cached(Change.SAMPLES | Change.DOCUMENTS)
def placements(study: Study) -> dict[int, Placement]:
    rows = study.query(
        "SELECT document, side, given FROM placement JOIN live_document ON id = document "
        "WHERE placement.action NOT IN undone"
    )
    return {document: Placement(Side(side), bool(given)) for document, side, given in rows}


def add_placements(study: Study, new: Mapping[int, Placement]) -> None:
    rows = ((document, place.side, place.given) for document, place in new.items())
    study.append("placement", "document, side, given", rows)


@cached(Change.SAMPLES | Change.DOCUMENTS)
def rounds(study: Study) -> list[Round]:
    """Each with those of its documents that are still in the study."""
    rows = study.query("SELECT json FROM round WHERE action NOT IN undone ORDER BY seq")
    latest = {own.id: own for own in (from_json(Round, text) for (text,) in rows)}
    present = documents(study)
    return [
        replace(own, documents=tuple(d for d in own.documents if d in present))
        for own in sorted(latest.values(), key=lambda own: own.number)
    ]


def add_round(study: Study, new: Round) -> None:
    study.append("round", "json", [(to_json(new),)])
