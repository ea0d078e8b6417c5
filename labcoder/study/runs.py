"""Finished runs: a record in the database, and a folder of weights and outputs."""

import itertools
import re
from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Run
from labcoder.study.store import Change, Study, cached

_WITH_FOLDERS = "(SELECT id, name FROM run UNION ALL SELECT id, name FROM adaptation)"


@cached(Change.RUNS)
def runs(study: Study) -> list[Run]:
    """Oldest first."""
    return [run for run, removed in all_runs(study) if not removed]


def all_runs(study: Study) -> list[tuple[Run, bool]]:
    """Each run that was ever finished, and whether it has been deleted."""
    rows = study.query(
        "SELECT ifnull((SELECT json FROM run_version WHERE run = run.id AND action NOT IN undone "
        "ORDER BY seq DESC), json), id IN removed FROM run ORDER BY action"
    )
    return [(from_json(Run, text), bool(removed)) for text, removed in rows]


def next_name(study: Study, kind: str) -> str:
    taken = {name for (name,) in study.query(f"SELECT name FROM {_WITH_FOLDERS}")}
    names = (f"{kind}-{number}" for number in itertools.count(1))
    return next(n for n in names if n not in taken and not run_folder(study, n).exists())


def add_run(study: Study, run: Run) -> None:
    study.append("run", "id, name, json", [(run.id, run.name, to_json(run))])


def store_version(study: Study, run: Run) -> None:
    study.append("run_version", "run, json", [(run.id, to_json(run))])


def run_folder(study: Study, name: str) -> Path:
    # The name comes from a database that someone else may have written.
    if not re.fullmatch(r"[a-z0-9-]+", name):
        raise UserError(f"The study in {study.folder} is damaged: a run has an impossible name.")
    return study.folder / "runs" / name


def working_folder(study: Study) -> Path:
    """Where a job's copy of the text lies while a worker needs it."""
    return study.folder / "runs" / ".working"


def queue_folder(study: Study) -> Path:
    """Where trainings wait and unfinished runs grow."""
    return study.folder / "runs" / ".queue"


def removed_folders(study: Study) -> list[Path]:
    rows = study.query(f"SELECT name FROM {_WITH_FOLDERS} WHERE id IN removed")
    return [run_folder(study, name) for (name,) in rows]
