"""Finished runs: finding them, reading their outputs, and how good they are."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Floats
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import count
from labcoder.domain.runs import ModelKind, Run
from labcoder.jobs.folders import read_outputs
from labcoder.stats.agreement import tables_by_document
from labcoder.stats.correction import correction_line, sampling_check
from labcoder.stats.metrics import confusion, decide, score
from labcoder.stats.results import Evaluation, Scores
from labcoder.study import codebook
from labcoder.study.documents import layout
from labcoder.study.runs import run_folder, runs
from labcoder.study.store import Change, Study
from labcoder.workflows.snapshots import Snapshot


@dataclass(frozen=True)
class Outputs:
    """One run's outputs for one code."""

    run: Run
    snapshot: Snapshot
    index: int
    by_trial: Floats

    def predictor(self, trial: int | None) -> tuple[str, Floats]:
        """One trial, counted from 1, or the mean of all; with its name."""
        trials = len(self.by_trial)
        if trial is None and trials > 1:
            return f"mean of {trials} trials", self.by_trial.mean(axis=0)
        number = 1 if trial is None else trial
        if not 1 <= number <= trials:
            raise UserError(f"The run {self.run.name} has {count(trials, 'trial')}.")
        return f"trial {number}", self.by_trial[number - 1]

    def for_study(self, study: Study, trial: int | None = None) -> Floats:
        """For each row of today's layout; NaN for a segment that came after the run."""
        rows = self.snapshot.layout.rows_of(layout(study).segments)
        return np.where(rows >= 0, self.predictor(trial)[1][rows], np.nan)


def find_run(study: Study, name: str) -> Run:
    known = {run.name: run for run in runs(study)}
    return known[find_name(name, known, "run")]


def trained_codes(study: Study, among: Sequence[Run]) -> list[Code]:
    return [
        code for code in codebook.codes(study).values() if any(code.id in r.codes for r in among)
    ]


def latest_runs(study: Study, code: Code) -> list[Run]:
    """The latest run of each kind of model."""
    latest = {run.settings.model: run for run in runs(study) if code.id in run.codes}
    return [latest[kind] for kind in ModelKind if kind in latest]


def remove_run(study: Study, run: Run) -> None:
    """Its files go when the study is closed, so that this can be undone until then."""
    with study.action("delete a run", Change.RUNS):
        study.remove([run.id])


def outputs(study: Study, run: Run, code: Code) -> Outputs:
    folder, index = run_folder(study, run.name), list(run.codes).index(code.id)
    try:
        return Outputs(run, Snapshot.read(folder), index, read_outputs(folder)[index])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(
            f"The files of the run {run.name} in {folder} are missing or damaged. "
            "Put them back from a copy, or delete the run and train again."
        ) from error


def evaluate(study: Study, run: Run, code: Code, trial: int | None = None) -> Evaluation:
    return evaluate_outputs(outputs(study, run, code), trial)


def evaluate_outputs(found: Outputs, trial: int | None) -> Evaluation:
    """Against the labels as they were at training, so that a run's figures never drift."""
    run = found.run
    rows, reference = found.snapshot.layout, found.snapshot.reference[found.index]

    def scores(documents: Sequence[int], values: Floats) -> Scores:
        chosen = rows.within(documents) & (reference != UNREAD)
        return score(reference[chosen], values[chosen])

    held = rows.within(run.hold_out) & (reference != UNREAD)
    name, values = found.predictor(trial)
    truth, decisions = reference[held], decide(values[held])
    counts = confusion(truth, decisions)
    return Evaluation(
        run,
        [scores(run.hold_out, own) for own in found.by_trial],
        [scores(t.validation, own) for t, own in zip(run.trials, found.by_trial, strict=True)],
        name,
        counts,
        tables_by_document(truth, decisions, rows.documents[held], 2),
        correction_line(counts),
        sampling_check(truth, decisions),
    )


def changes_since(study: Study, run: Run) -> list[str]:
    """What makes a run out of date; empty if nothing does."""
    codes = trained_codes(study, [run])
    if not codes:
        return ["its codes were removed"]
    then, today = outputs(study, run, codes[0]).snapshot, Snapshot.take(study, codes)
    where = then.layout.rows_of(today.layout.segments)
    kept, old = where >= 0, where[where >= 0]
    columns = [list(run.codes).index(code.id) for code in codes]
    relabelled = (then.final[columns][:, old] != today.final[:, kept]) | (
        then.reference[columns][:, old] != today.reference[:, kept]
    )
    recounted = then.layout.counted[old] != today.layout.counted[kept]
    before, after = set(then.layout.spans), set(today.layout.spans)
    changes = {
        "coded or recoded": (int((relabelled.any(axis=0) & ~recounted).sum()), "sentence"),
        "newly counted or left out": (int(recounted.sum()), "sentence"),
        "added": (len(after - before), "document"),
        "removed": (len(before - after), "document"),
    }
    return [f"{count(number, noun)} {what}" for what, (number, noun) in changes.items() if number]


def out_of_date(study: Study, run: Run) -> str:
    changes = changes_since(study, run)
    return f"Out of date: {', '.join(changes)} since." if changes else ""


def run_notes(study: Study, notes: Sequence[tuple[Run, Sequence[str]]]) -> list[str]:
    """Notes on runs, with each run's own. One that holds for several names them and stands once."""
    shown = {run.name: run for run, _ in notes}
    general = [(run, [out_of_date(study, run), *run.resources.notices]) for run in shown.values()]
    about: dict[str, list[str]] = defaultdict(list)
    for run, own in (*general, *notes):
        for note in filter(None, own):
            about[note].append(run.name)
    return [f"{', '.join(names)} – {note}" for note, names in about.items()]
