"""Reading a run's outputs, and setting them beside the coders' labels."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Flags, Floats, Ints, positions
from labcoder.domain.codes import PRESENCE_LEVELS, UNREAD, Code
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.domain.runs import THRESHOLD, ModelKind, Run
from labcoder.jobs.folders import outputs_path
from labcoder.stats.evaluation import Evaluation, Judged, Part
from labcoder.stats.metrics import as_chances, decide
from labcoder.study.documents import Layout
from labcoder.study.runs import run_folder
from labcoder.study.store import Study
from labcoder.workflows.snapshots import Snapshot


@dataclass(frozen=True)
class Outputs:
    """One run's outputs for one code."""

    run: Run
    code: int
    snapshot: Snapshot
    segments: Ints
    """The snapshot's, then those that the run was applied to later."""
    by_trial: Floats
    """By trial, segment and level. NaN for an answer whose item has no scorer."""
    decided: Ints | None = None
    """A scorer's level by trial and segment, which need not be the likeliest."""

    @property
    def levels(self) -> tuple[str, ...]:
        """As they were at training."""
        return self.run.levels.get(self.code, PRESENCE_LEVELS)

    @property
    def thresholds(self) -> Floats:
        """For each trial."""
        if self.code in self.run.tunings and self.code not in self.run.thresholds:
            return np.array([tuning.threshold for tuning in self.run.tunings[self.code]])
        return np.full(len(self.by_trial), self.run.thresholds.get(self.code, THRESHOLD))

    def chosen(self, trial: int | None) -> tuple[str, list[int]]:
        """One trial, counted from 1, or the mean of all: its name, and the trials' indices."""
        trials = len(self.by_trial)
        if trial is None and self.run.settings.scorer:
            return "the scorer that was kept", [0]
        if trial is None and trials > 1:
            return f"mean of {trials} trials", list(range(trials))
        number = 1 if trial is None else trial
        if not 1 <= number <= trials:
            raise UserError(f"The run {self.run.name} has {count(trials, 'trial')}.")
        return f"trial {number}", [number - 1]

    def rows_in(self, rows: Layout) -> Ints:
        """Where each row's outputs are; -1 for a segment that the run has not coded."""
        return positions(rows.segments, self.segments)

    def covers(self, rows: Layout) -> Flags:
        """Not a later segment, nor an answer whose item has no scorer."""
        at = self.rows_in(rows)
        return np.asarray((at >= 0) & np.isfinite(self.by_trial[0, at, 0]))

    def for_rows(self, rows: Layout, trial: int | None = None) -> tuple[Floats, Ints]:
        """Chances and decisions; NaN and unread where the run has none."""
        at, trials = self.rows_in(rows), self.chosen(trial)[1]
        chances = self.by_trial[trials[0] : trials[-1] + 1].mean(axis=0)[at]
        decisions = decide(chances, self.thresholds[trials].mean())
        if self.decided is not None:
            decisions = self.decided[trials[0], at]
        chances[at < 0], decisions[at < 0] = np.nan, UNREAD
        return chances, decisions

    def unseen(self, rows: Layout, units: Mapping[int, int], trial: int | None = None) -> Floats:
        """Chances from the trials that were neither trained nor tuned on a document's unit."""
        at = self.rows_in(rows)
        sizes = [span.stop - span.start for span in rows.spans.values()]
        unit_of = np.repeat([units[document] for document in rows.spans], sizes)
        total, number = np.zeros((len(at), len(self.levels))), np.zeros((len(at), 1))
        for index in range(len(self.by_trial)) if trial is None else self.chosen(trial)[1]:
            own = self.run.trials[index]
            seen = own.training + (own.validation if self.run.settings.recommended else ())
            fresh = (at >= 0) & ~np.isin(unit_of, [units[d] for d in seen if d in units])
            total += fresh[:, None] * self.by_trial[index, at]
            number += fresh[:, None]
        return np.divide(total, number, out=np.full_like(total, np.nan), where=number > 0)

    def evaluate(self, part: Part, trial: int | None = None) -> Evaluation:
        """Against the labels as they were at training, so that a run's figures never drift."""
        run, rows = self.run, self.snapshot.layout
        truth = self.snapshot.reference[list(run.codes).index(self.code)]
        judgeable = (truth != UNREAD) & ~np.isin(rows.segments, run.untested)
        if self.decided is not None:
            on_scale = np.isfinite(self.by_trial[0, : len(rows), 0])
            for item, places in run.scales[self.code].items():
                on_scale &= (rows.items != item) | np.isin(truth, places)
            judgeable &= on_scale
        tested = [own.test if run.settings.folds else run.hold_out for own in run.trials]
        sets = tested if part is Part.TEST else [own.validation for own in run.trials]
        inside: Flags = np.array([rows.within(own) & judgeable for own in sets])

        def judged(trials: list[int]) -> Judged:
            """Each segment by the mean of those of the trials that have it in this part."""
            at = np.flatnonzero(inside[trials].any(axis=0))
            has = inside[trials][:, at]
            chances = (self.by_trial[trials][:, at] * has[..., None]).sum(0) / has.sum(0)[:, None]
            decisions = decide(chances, self.thresholds[trials] @ has / has.sum(0))
            if self.decided is not None:
                first = np.array(trials)[has.argmax(axis=0)]
                chances, decisions = self.by_trial[first, at], self.decided[first, at]
            ids = (rows.segments[at], rows.documents[at], rows.items[at])
            return Judged(*ids, truth[at], chances, decisions)

        name, trials = self.chosen(trial)
        if trial is None and run.settings.scorer and run.settings.folds:
            name, trials = "each fold’s own scorer", list(range(len(run.trials)))
        cuts = len(self.levels) == 2 and run.settings.model is not ModelKind.FEW_SHOT
        cuts &= not run.settings.scorer
        threshold = float(self.thresholds[trials].mean()) if cuts else None
        scales = run.scales.get(self.code, {})
        each = [judged([index]) for index in range(len(run.trials))]
        return Evaluation(run, part, self.levels, each, name, judged(trials), threshold, scales)


def outputs(study: Study, run: Run, code: Code) -> Outputs:
    folder = run_folder(study, run.name)
    widths = [run.columns(id_) for id_ in run.codes]
    index = list(run.codes).index(code.id)
    own = slice(sum(widths[:index]), sum(widths[: index + 1]))
    try:
        snapshot = Snapshot.read(folder)
        # Mapped, so that only this code's columns are read.
        saved = np.load(outputs_path(folder), mmap_mode="r", allow_pickle=False)
        parts = [(snapshot.layout.segments, saved), *_later(folder)]
        segments = np.concatenate([ids for ids, _ in parts])
        values = np.concatenate([each[own] for _, each in parts], axis=2)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(
            f"The files of the run {run.name} in {folder} are missing or damaged. "
            "Put them back from a copy, or delete the run and train again."
        ) from error
    values = values.transpose(1, 2, 0)
    if not run.settings.scorer:
        return Outputs(run, code.id, snapshot, segments, as_chances(values))
    decided = values[..., -1].astype(np.int64)
    chances = np.where(decided[..., None] == UNREAD, np.nan, values[..., :-1])
    return Outputs(run, code.id, snapshot, segments, chances, decided)


def evaluate(
    study: Study, run: Run, code: Code, part: Part, trial: int | None = None
) -> Evaluation:
    return outputs(study, run, code).evaluate(part, trial)


def later_folder(run: Path) -> Path:
    """Outputs for documents that were imported after the training."""
    return run / "later"


def _later(folder: Path) -> Iterable[tuple[Ints, Floats]]:
    for path in sorted(later_folder(folder).glob("[0-9]*.npz")):
        with np.load(path, allow_pickle=False) as saved:
            yield saved["segments"], saved["outputs"]
