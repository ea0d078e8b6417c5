"""The packets and sheets that went out or came in."""

import json
from collections.abc import Iterable, Sequence

from labcoder.domain.imports import NewDocument, NewSegment
from labcoder.domain.packets import Handout, PacketDocument, SheetVersion
from labcoder.domain.records import from_json, to_json
from labcoder.study.settings import recall, remember
from labcoder.study.store import Study

_HOME, _PACKET = "packet from", "packet"


def home_study(study: Study) -> int | None:
    """For a study that was made by opening a packet, the id of the study that sent it."""
    return recall(study, _HOME)


def opened_packet(study: Study) -> int | None:
    return recall(study, _PACKET)


def store_origin(study: Study, home: int, packet: int) -> None:
    remember(study, _HOME, home)
    remember(study, _PACKET, packet)


def add_documents(study: Study, packed: Sequence[PacketDocument]) -> None:
    """With the ids that they have at home."""
    for number, own in enumerate(packed, start=1):
        texts = tuple(NewSegment(segment.text, segment.paragraph) for segment in own.segments)
        row = (own.id, number, own.name, own.name, NewDocument("", "", texts).fingerprint)
        study.append("document", "id, number, name, source, fingerprint", [row])
        study.write(
            "INSERT INTO segment (id, document, position, paragraph, origin, item, attributes, "
            "text) VALUES (?, ?, ?, ?, ?, ?, '{}', ?)",
            (
                (s.id, own.id, position, s.paragraph, s.origin, s.item, s.text)
                for position, s in enumerate(own.segments, start=1)
            ),
        )


def owners(study: Study, segments: Iterable[int]) -> dict[int, int]:
    """The document of each segment that the study has, also if it was split or joined since."""
    sql = "SELECT id, document FROM segment WHERE id IN (SELECT value FROM json_each(?))"
    return dict(study.query(sql, json.dumps(list(segments))))


def handouts(study: Study) -> dict[int, Handout]:
    rows = study.query("SELECT json FROM handout WHERE action NOT IN undone ORDER BY seq")
    return {own.id: own for own in (from_json(Handout, text) for (text,) in rows)}


def add_handout(study: Study, handout: Handout) -> None:
    study.append("handout", "json", [(to_json(handout),)])


def merged_sheets(study: Study, handout: int) -> list[SheetVersion]:
    rows = study.query("SELECT json FROM merged_sheet WHERE action NOT IN undone ORDER BY action")
    every = (from_json(SheetVersion, text) for (text,) in rows)
    return [own for own in every if own.handout == handout]


def add_merged(study: Study, version: SheetVersion) -> None:
    study.append("merged_sheet", "json", [(to_json(version),)])


def add_renaming(study: Study, code: int, old: str, new: str) -> None:
    study.append("renaming", "code, old, new", [(code, old, new)])


def renamed_since(study: Study, handout: int) -> dict[tuple[int, str], str]:
    """Today's name of each category, by its code and the name that it had when it went out."""
    rows = study.query(
        "SELECT code, old, new FROM renaming WHERE action NOT IN undone AND action > "
        "(SELECT action FROM handout WHERE json_extract(json, '$.id') = ?) ORDER BY seq",
        handout,
    )
    names: dict[tuple[int, str], str] = {}
    for code, old, new in rows:
        names |= {key: new for key, name in names.items() if (key[0], name) == (code, old)}
        names.setdefault((code, old), new)
    return names
