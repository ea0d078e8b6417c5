"""Codes and items."""

import json
from dataclasses import astuple

from labcoder.domain.codes import Code, CodeKind, Item, Wording
from labcoder.study.store import Change, Study, cached

_VERSION = "code, name, levels, colour, key, revision, summary, definition, rules, examples"


@cached(Change.CODES)
def codes(study: Study) -> dict[int, Code]:
    rows = study.query(
        f"SELECT kind, {_VERSION} FROM code_version JOIN code ON code.id = code "
        "WHERE code_version.action NOT IN undone AND code NOT IN removed ORDER BY seq"
    )
    return {
        id_: Code(
            id_, name, CodeKind(kind), tuple(json.loads(levels)), colour, key, Wording(*words), rev
        )
        for kind, id_, name, levels, colour, key, rev, *words in rows
    }


def add_code(study: Study, code: Code) -> None:
    study.append("code", "id, kind", [(code.id, code.kind)])
    store_version(study, code)


def store_version(study: Study, code: Code) -> None:
    row = (code.id, code.name, json.dumps(code.levels), code.colour, code.key, code.revision)
    study.append("code_version", _VERSION, [(*row, *astuple(code.wording))])


@cached(Change.CODES)
def items(study: Study) -> dict[int, Item]:
    rows = study.query(
        "SELECT id, name, task, rubric, levels FROM item WHERE action NOT IN undone ORDER BY name"
    )
    return {
        id_: Item(id_, name, task, rubric, tuple(json.loads(levels)))
        for id_, name, task, rubric, levels in rows
    }


def add_item(study: Study, item: Item) -> None:
    row = (item.id, item.name, item.task, item.rubric, json.dumps(item.levels))
    study.append("item", "id, name, task, rubric, levels", [row])
