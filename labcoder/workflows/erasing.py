"""What removing names and withdrawing documents share: reaching every copy of the text."""

import shutil
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import count
from labcoder.domain.progress import OnProgress
from labcoder.study import backups, runs
from labcoder.study.erasure import run_marks
from labcoder.study.scoring import adaptations
from labcoder.study.store import Change, Study
from labcoder.workflows.away import erase_jobs
from labcoder.workflows.runs import learned_from
from labcoder.workflows.snapshots import Snapshot


@dataclass(frozen=True)
class Model:
    """A run or an adapted base model."""

    id: int
    name: str
    documents: frozenset[int]
    """Those whose text can be inside its folder."""


@dataclass(frozen=True)
class Erased:
    summary: str
    notices: tuple[str, ...] = ()


def models(study: Study) -> list[Model]:
    found = [Model(run.id, run.name, frozenset(learned_from(run))) for run in runs.runs(study)]
    return found + [
        Model(base.id, base.name, frozenset(base.documents)) for base in adaptations(study).values()
    ]


def marked_models(study: Study) -> dict[Model, str]:
    """Those that may still hold erased text, and why."""
    marks = run_marks(study)
    return {model: marks[model.id] for model in models(study) if model.id in marks} if marks else {}


def delete_models(study: Study, chosen: Collection[Model]) -> None:
    """At once and for good, unlike an ordinary deletion."""
    check_idle(study)
    with study.action("delete runs", Change.RUNS, undoable=False):
        study.remove(model.id for model in chosen)
    for model in chosen:
        _delete(runs.run_folder(study, model.name))


def erase_everywhere(
    study: Study,
    action: str,
    erase: Callable[[Study], object],
    documents: Collection[int],
    on_progress: OnProgress,
) -> list[str]:
    """Run `erase` in every backup and in the study. `documents` are those whose text changes.

    Returns what the user should know.
    """
    check_idle(study)

    def as_action(each: Study) -> None:
        with each.action(action, Change.ALL, undoable=False):
            if each is study:
                # An undone import or a removed document could bring the text back.
                each.erase_taken_back()
            erase(each)
        each.undoable.clear()
        each.redoable.clear()

    backups.erase_everywhere(study, as_action, on_progress)
    unfinished = [own for own in runs.queue_folder(study).glob("[0-9]*") if _uses(own, documents)]
    for folder in (*unfinished, *runs.removed_folders(study)):
        _delete(folder)
    study.announce(Change.RUNS)
    lost = f"Deleted {count(len(unfinished), 'unfinished training')} that had read the old text."
    return [lost] * bool(unfinished) + (erase_jobs(study, documents) if documents else [])


def check_idle(study: Study) -> None:
    if any(runs.working_folder(study).glob("*")):
        raise UserError(
            "A model is at work on the study’s text. Wait for it, or pause it on the Train page."
        )


def _uses(folder: Path, documents: Collection[int]) -> bool:
    try:
        seen = [Snapshot.read(path.parent).layout.spans for path in folder.rglob("labels.npz")]
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        seen = []
    return bool(documents) and (not seen or any(own.keys() & set(documents) for own in seen))


def _delete(folder: Path) -> None:
    with explained_file_errors(folder):
        if folder.exists():
            shutil.rmtree(folder)
