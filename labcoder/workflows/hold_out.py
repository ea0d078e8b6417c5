"""The record of how often the hold-out was consulted, which a report must state.

Each look is an empty file, not a row, so that commands which only read the study can record theirs.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from labcoder.domain.phrases import count
from labcoder.domain.runs import Run
from labcoder.study.runs import all_runs
from labcoder.study.store import Study


class Look(StrEnum):
    SCORES = "scores"
    SENTENCES = "sentences"


@dataclass(frozen=True)
class HoldOutUse:
    trained: int
    scored: int
    browsed: bool

    @property
    def statement(self) -> str:
        browsed = "were" if self.browsed else "were not"
        return (
            f"Of {count(self.trained, 'run')} trained, {self.scored:,} "
            f"{'was' if self.scored == 1 else 'were'} scored on the hold-out. Its sentences "
            f"{browsed} browsed beside a model’s decisions."
        )


def note_look(study: Study, runs: Iterable[Run], look: Look) -> None:
    for run in runs:
        # A copy of a study on a disk that cannot be written may still be read.
        with suppress(OSError):
            if _uses_hold_out(run):
                _path(study, run, look).parent.mkdir(exist_ok=True)
                _path(study, run, look).touch()


def is_revealed(study: Study, run: Run) -> bool:
    return not (run.sealed and _uses_hold_out(run)) or _path(study, run, Look.SCORES).exists()


def hold_out_use(study: Study) -> HoldOutUse:
    """Deleted runs count too."""
    runs = [run for run, _ in all_runs(study)]
    return HoldOutUse(
        len(runs),
        sum(_uses_hold_out(run) and is_revealed(study, run) for run in runs),
        any(_path(study, run, Look.SENTENCES).exists() for run in runs),
    )


def _uses_hold_out(run: Run) -> bool:
    return bool(run.hold_out) and not run.settings.folds


def _path(study: Study, run: Run, look: Look) -> Path:
    return study.folder / "runs" / ".seen" / f"{run.id}.{look}"
