"""The packets and sheets that went out or came in."""

from labcoder.domain.packets import Handout
from labcoder.domain.records import from_json, to_json
from labcoder.study.settings import recall, remember
from labcoder.study.store import Study

_HOME = "packet from"


def home_study(study: Study) -> int | None:
    """For a study that was made by opening a packet, the id of the study that sent it."""
    return recall(study, _HOME)


def store_home_study(study: Study, home: int) -> None:
    remember(study, _HOME, home)


def handouts(study: Study) -> dict[int, Handout]:
    rows = study.query("SELECT json FROM handout WHERE action NOT IN undone ORDER BY seq")
    return {own.id: own for own in (from_json(Handout, text) for (text,) in rows)}


def add_handout(study: Study, handout: Handout) -> None:
    study.append("handout", "json", [(to_json(handout),)])


def is_merged(study: Study, digest: str) -> bool:
    sql = "SELECT 1 FROM merged_sheet WHERE digest = ? AND action NOT IN undone"
    return bool(study.query(sql, digest))


def add_merged(study: Study, digest: str) -> None:
    study.append("merged_sheet", "digest", [(digest,)])
