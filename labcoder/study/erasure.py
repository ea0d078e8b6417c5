"""The only writes that change stored text. They run on the study and on each of its backups."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from labcoder.domain.imports import fingerprint
from labcoder.domain.questions import JOINT
from labcoder.study.store import Change, Study, cached, now

Rewrite = Callable[[str], str]

_WRITTEN = {
    "note": ("text",),
    "settlement": ("reason",),
    "code_version": ("summary", "definition", "rules", "examples"),
    "item": ("task", "rubric"),
    "item_version": ("task", "rubric"),
}
"""The columns in which people write freely, and so may quote students or name them."""
_RECORDS = ("settings", "run", "run_version", "draw", "scoring_words")
_WRITTEN_FIELDS = ("prompts", "left_out_texts", "kept", "scientific")
_LABEL_FIELDS = ("strata", "groups")


@cached(Change.DOCUMENTS)
def withdrawals(study: Study) -> dict[int, str]:
    """The fingerprint of each withdrawn document."""
    return dict(study.query("SELECT document, fingerprint FROM withdrawal"))


def withdrawn(study: Study) -> set[int]:
    return set(withdrawals(study))


@cached(Change.RUNS)
def run_marks(study: Study) -> dict[int, str]:
    """Why the folder of a run, or of an adapted base model, may hold text that was erased."""
    return dict(study.query("SELECT run, group_concat(cause, ', and ') FROM run_mark GROUP BY run"))


def mark_runs(study: Study, runs: Iterable[int], cause: str) -> None:
    study.write("INSERT OR IGNORE INTO run_mark VALUES (?, ?)", ((run, cause) for run in runs))


def delete_documents(study: Study, gone: Mapping[int, str], staying: Collection[int]) -> None:
    """`gone` has their fingerprints. A backup may hold the same text under an earlier id."""
    prints = set(gone.values())
    ids = [
        (id_,)
        for id_, own in study.query("SELECT id, fingerprint FROM document")
        if id_ in gone or (own in prints and id_ not in staying)
    ]
    study.write("DELETE FROM document WHERE id = ?", ids)
    rows = ((id_, own, now()) for id_, own in gone.items())
    study.write("INSERT OR IGNORE INTO withdrawal VALUES (?, ?, ?)", rows)


def rewrite_segments(study: Study, rewrite: Callable[[int, str], str]) -> set[int]:
    """Retired ones too. Returns the documents that changed."""
    changed: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for id_, document, text in study.query("SELECT id, document, text FROM segment"):
        if (new := rewrite(id_, text)) != text:
            changed[document].append((new, id_))
    for document, rows in changed.items():
        study.write("UPDATE segment SET text = ? WHERE id = ?", rows)
        # The old one would confirm a guess at the name.
        sql = "SELECT text FROM live_segment WHERE document = ? ORDER BY position"
        new = fingerprint(text for (text,) in study.query(sql, document))
        study.write("UPDATE document SET fingerprint = ? WHERE id = ?", [(new, document)])
    return set(changed)


def rename_documents(study: Study, rename: Callable[[int, str, str], tuple[str, str]]) -> None:
    """`rename` turns a document's id, name and source into its new name and source."""
    rows = study.query("SELECT id, name, source FROM document")
    new = [(*own, row[0]) for row in rows if (own := rename(*row)) != tuple(row[1:])]
    study.write("UPDATE document SET name = ?, source = ? WHERE id = ?", new)


def rewrite_labels(study: Study, rewrite: Rewrite) -> None:
    """The values of attributes, wherever they are stored."""

    def each_part(text: str) -> str:
        return JOINT.join(map(rewrite, text.split(JOINT)))

    _rewrite_column(study, "attribute", "value", rewrite)
    _rewrite_column(study, "segment", "attributes", lambda own: _in_json(own, rewrite))
    for table in ("draw", "settings"):
        _rewrite_column(study, table, "json", lambda own: _in_json(own, each_part, _LABEL_FIELDS))


def rewrite_writing(study: Study, rewrite: Rewrite, spare_tasks: bool = False) -> set[int]:
    """Memos, reasons, the codebook and prompts. Returns the runs whose prompts changed."""
    before = set(study.query("SELECT id, json FROM run"))
    for table, columns in _WRITTEN.items():
        for column in set(columns) - ({"task"} if spare_tasks else set()):
            _rewrite_column(study, table, column, rewrite)
    for table in _RECORDS:
        _rewrite_column(study, table, "json", lambda own: _in_json(own, rewrite, _WRITTEN_FIELDS))
    return {id_ for id_, _ in before - set(study.query("SELECT id, json FROM run"))}


def rewrite_remarks(study: Study, segments: Iterable[int], rewrite: Rewrite) -> None:
    """The memos and reasons on some segments."""
    where = f"segment IN ({', '.join(str(int(segment)) for segment in segments)})"
    _rewrite_column(study, "note", "text", rewrite, where)
    _rewrite_column(study, "settlement", "reason", rewrite, where)


def _rewrite_column(
    study: Study, table: str, column: str, rewrite: Rewrite, where: str = "1"
) -> None:
    if not study.query("SELECT 1 FROM sqlite_schema WHERE name = ?", table):
        return
    # A note of another kind holds a level, which is no free text.
    where += " AND kind = 'memo'" if table == "note" else ""
    sql = f"SELECT rowid, {column} FROM {table} WHERE {column} NOT IN ('', '{{}}') AND {where}"
    rows = study.query(sql)
    new = {old: rewrite(old) for old in dict.fromkeys(old for _, old in rows)}
    changed = [(new[old], row) for row, old in rows if new[old] != old]
    study.write(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changed)


def _in_json(text: str, rewrite: Rewrite, fields: Collection[str] | None = None) -> str:
    def within(value: Any) -> Any:
        if isinstance(value, dict):
            # A prompt's level is an option, whatever it is spelled like.
            return {k: own if k == "level" and fields else within(own) for k, own in value.items()}
        if isinstance(value, list):
            return list(map(within, value))
        return rewrite(value) if isinstance(value, str) else value

    old = json.loads(text)
    new = {k: within(own) if fields is None or k in fields else own for k, own in old.items()}
    return text if new == old else json.dumps(new, ensure_ascii=False)
