"""Finished runs: finding, naming and deleting them, and what has changed since."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labcoder.domain.codes import Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name
from labcoder.domain.phrases import count
from labcoder.domain.runs import ModelKind, Recipe, Run
from labcoder.stats.evaluation import Part
from labcoder.stats.metrics import Metric
from labcoder.study import codebook
from labcoder.study.erasure import run_marks
from labcoder.study.runs import runs, store_version
from labcoder.study.store import Change, Study, kept
from labcoder.workflows.outputs import evaluate, outputs
from labcoder.workflows.snapshots import Snapshot


def find_run(study: Study, name: str) -> Run:
    known = {name: run for run in runs(study) for name in (run.name, run.label) if name}
    return known[find_name(name, known, "run")]


def trained_codes(study: Study, among: Sequence[Run]) -> list[Code]:
    return [
        code for code in codebook.codes(study).values() if any(code.id in r.codes for r in among)
    ]


def latest_runs(study: Study, code: Code) -> list[Run]:
    """The latest run of each model and recipe."""
    latest = {(r.settings.model, r.settings.recipe): r for r in runs(study) if code.id in r.codes}
    return [latest[key] for key in itertools.product(ModelKind, Recipe) if key in latest]


def best_run(study: Study, code: Code, among: Sequence[Run]) -> Run:
    """By kappa on validation data, so that the choice owes nothing to the hold-out."""

    def kappa(run: Run) -> float:
        own = evaluate(study, run, code, Part.VALIDATION)
        value = own.quadratic_kappa if code.kind is CodeKind.SCALE else own.mean(Metric.KAPPA)
        return -1 if value is None else value

    return max(among, key=kappa) if len(among) > 1 else among[0]


def learned_from(run: Run) -> set[int]:
    """The documents whose text can be inside a run's folder."""
    taught = {d for trial in run.trials for d in (*trial.training, *trial.validation)}
    return taught.union(run.base_documents)


def remove_run(study: Study, run: Run) -> None:
    """Its files go when the study is closed, so that this can be undone until then."""
    with study.action("delete a run", Change.RUNS):
        study.remove([run.id])


def rename_run(study: Study, run: Run, label: str) -> None:
    """An empty label gives it back its model's name. Its id stays."""
    taken = [name for r in runs(study) if r.id != run.id for name in (r.name, r.label)]
    label = label.strip() and checked_name(label, taken, "run")
    with study.action("rename a run", Change.RUNS):
        store_version(study, replace(run, label=label))


def set_threshold(study: Study, run: Run, code: Code, threshold: float | None) -> None:
    """None goes back to the recipe's own."""
    thresholds = {id_: value for id_, value in run.thresholds.items() if id_ != code.id}
    if threshold is not None:
        if not 0 < threshold < 1:
            raise UserError("A threshold lies between 0 and 1.")
        thresholds[code.id] = threshold
    with study.action("set a threshold", Change.RUNS):
        store_version(study, replace(run, thresholds=thresholds))


def changes_since(study: Study, run: Run) -> list[str]:
    """What makes a run out of date; empty if nothing does."""
    codes = trained_codes(study, [run])
    if not codes:
        return ["its codes were removed"]
    found, today = outputs(study, run, codes[0]), Snapshot.take(study, codes)
    then = found.snapshot
    where = then.layout.rows_of(today.layout.segments)
    still, old = where >= 0, where[where >= 0]
    relabelled = np.zeros(len(old), bool)
    for row, code in enumerate(codes):
        # By name, since levels can have been added or reordered.
        names_then = np.array([*run.levels.get(code.id, code.levels), None], object)
        names, index = np.array([*code.levels, None], object), list(run.codes).index(code.id)
        for before, now in ((then.final, today.final), (then.reference, today.reference)):
            relabelled |= names_then[before[index, old]] != names[now[row, still]]
    recounted = then.layout.counted[old] != today.layout.counted[still]
    changes = {
        "coded or recoded": (int((relabelled & ~recounted).sum()), "sentence"),
        "newly counted or left out": (int(recounted.sum()), "sentence"),
        "added": (len(set(today.layout.documents[found.rows_in(today.layout) < 0])), "document"),
        "removed": (len(then.layout.spans.keys() - today.layout.spans.keys()), "document"),
    }
    return [f"{count(number, noun)} {what}" for what, (number, noun) in changes.items() if number]


def out_of_date(study: Study, run: Run) -> str:
    changes = kept(study, Change.ALL, ("changes", run.id), lambda: changes_since(study, run))
    notes = [f"Out of date: {', '.join(changes)} since."] if changes else []
    if mark := run_marks(study).get(run.id):
        notes.append(f"It {mark}.")
    return " ".join(notes)


def run_notes(study: Study, notes: Sequence[tuple[Run, Sequence[str]]]) -> list[str]:
    """Notes on runs, with each run's own. One that holds for several names them and stands once."""
    shown = {run.name: run for run, _ in notes}
    general = [(run, [out_of_date(study, run), *run.resources.notices]) for run in shown.values()]
    about: dict[str, list[str]] = defaultdict(list)
    for run, own in (*general, *notes):
        for note in filter(None, own):
            about[note].append(run.name)
    return [f"{', '.join(names)} – {note}" for note, names in about.items()]
