"""Codes and items."""

import json
from dataclasses import astuple

from labcoder.domain.codes import Code, CodeKind, Item, Wording
from labcoder.domain.names import natural_order
from labcoder.study.store import Change, Study, cached

_VERSION = "code, name, levels, colour, key, revision, summary, definition, rules, examples"
_ITEM = "name, task, rubric, levels"


@cached(Change.CODES)
def codes(study: Study) -> dict[int, Code]:
    """The codes in use."""
    retired = successors(study)
    return {id_: code for id_, code in all_codes(study).items() if id_ not in retired}


@cached(Change.CODES)
def all_codes(study: Study) -> dict[int, Code]:
    """Retired ones too."""
    return {code.id: code for code, _ in versions(study)}


@cached(Change.CODES)
def versions(study: Study) -> list[tuple[Code, str]]:
    """Every entry that a code has had, oldest first, each with its time."""
    rows = study.query(
        f"SELECT kind, (SELECT time FROM action WHERE seq = code_version.action), {_VERSION} "
        "FROM code_version JOIN code ON code.id = code "
        "WHERE code_version.action NOT IN undone AND code NOT IN removed ORDER BY seq"
    )
    return [
        (Code(id_, name, CodeKind(kind), _levels(levels), colour, key, Wording(*words), rev), time)
        for kind, time, id_, name, levels, colour, key, rev, *words in rows
    ]


@cached(Change.CODES)
def successors(study: Study) -> dict[int, int | None]:
    """For each retired code, the one that it was merged into, if any."""
    sql = "SELECT code, retired, successor FROM retirement WHERE action NOT IN undone ORDER BY seq"
    latest = {code: (retired, successor) for code, retired, successor in study.query(sql)}
    return {code: successor for code, (retired, successor) in latest.items() if retired}


def parts(study: Study, code: int) -> list[Code]:
    """The codes that were merged into this one."""
    known = all_codes(study)
    return [known[part] for part, whole in successors(study).items() if whole == code]


def with_parts(study: Study, code: int) -> list[int]:
    """The code, those that were merged into it, and theirs."""
    return [code, *(id_ for part in parts(study, code) for id_ in with_parts(study, part.id))]


def store_retirement(study: Study, code: Code, retired: bool, successor: int | None = None) -> None:
    study.append("retirement", "code, retired, successor", [(code.id, retired, successor)])


def add_code(study: Study, code: Code) -> None:
    study.append("code", "id, kind", [(code.id, code.kind)])
    store_version(study, code)


def store_version(study: Study, code: Code) -> None:
    row = (code.id, code.name, json.dumps(code.levels), code.colour, code.key, code.revision)
    study.append("code_version", _VERSION, [(*row, *astuple(code.wording))])


@cached(Change.CODES)
def items(study: Study) -> dict[int, Item]:
    rows = study.query(
        f"SELECT id, {_ITEM}, 0 AS seq FROM item WHERE action NOT IN undone AND id NOT IN removed "
        f"UNION ALL SELECT item, {_ITEM}, seq FROM item_version "
        "WHERE action NOT IN undone AND item NOT IN removed ORDER BY seq"
    )
    latest = {
        id_: Item(id_, name, task, rubric, _levels(levels))
        for id_, name, task, rubric, levels, _ in rows
    }
    return {item.id: item for item in sorted(latest.values(), key=lambda i: natural_order(i.name))}


def add_item(study: Study, item: Item) -> None:
    study.append("item", f"id, {_ITEM}", [_item_row(item)])


def store_item(study: Study, item: Item) -> None:
    """A new entry for an item that the study has."""
    study.append("item_version", f"item, {_ITEM}", [_item_row(item)])


def _item_row(item: Item) -> tuple[int, str, str, str, str]:
    return item.id, item.name, item.task, item.rubric, json.dumps(item.levels)


def _levels(stored: str) -> tuple[str, ...]:
    return tuple(json.loads(stored))
