"""The people who code."""

from labcoder.domain.codings import Coder
from labcoder.study.settings import recall, remember, settings
from labcoder.study.store import Change, Study, cached, new_id


@cached(Change.CODERS)
def coders(study: Study) -> dict[int, Coder]:
    rows = study.query("SELECT coder, name FROM coder_name WHERE action NOT IN undone ORDER BY seq")
    return {id_: Coder(id_, name) for id_, name in rows}


def primary_first(study: Study) -> list[Coder]:
    primary = settings(study).primary_coder
    return sorted(coders(study).values(), key=lambda coder: coder.id != primary)


def current_coder(study: Study) -> Coder | None:
    """Who is at the keyboard."""
    everyone = coders(study)
    return everyone.get(recall(study, "coder") or 0) or next(iter(everyone.values()), None)


def store_current_coder(study: Study, coder: int) -> None:
    remember(study, "coder", coder)


def add_coder(study: Study, name: str, id_: int | None = None) -> Coder:
    coder = Coder(id_ or new_id(), name)
    study.append("coder", "id", [(coder.id,)])
    store_name(study, coder)
    return coder


def store_name(study: Study, coder: Coder) -> None:
    study.append("coder_name", "coder, name", [(coder.id, coder.name)])
