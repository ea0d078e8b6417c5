"""What all of a job's fits share: progress, the time that they took, and going on after a stop."""

import gc
import platform
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

import labcoder
from labcoder.domain.arrays import Floats
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json
from labcoder.domain.runs import Family, Resources, Switch, TrainSettings
from labcoder.formats.writing import flush_to_disk
from labcoder.jobs import folders
from labcoder.jobs.folders import Fit, Job
from labcoder.jobs.messages import LossStep, Progress
from labcoder.jobs.pace import Pace
from labcoder.models.classifier import ModelFacts, OnStep

Send = Callable[[Progress], None]
_NOTE_EVERY = 5.0


@dataclass
class _Spent:
    """On one fit, over all the sittings that it took."""

    fitting: float = 0
    total: float = 0
    peak_memory: int = 0


class Work:
    """Only one model is in memory at a time. Other processes may do other fits meanwhile."""

    def __init__(
        self, job: Job, run: Path, parts: Path, send: Send, peak_memory: Callable[[], int]
    ) -> None:
        self._last = self._noted = time.monotonic()
        self.job, self.run, self.parts = job, run, parts
        self._send, self._peak_memory = send, peak_memory
        self._starts = np.cumsum([0, *(sum(self.expected(fit)) for fit in job.fits)]).tolist()
        self._pace = Pace(self._starts[-1])
        parts.mkdir(parents=True, exist_ok=True)
        send(Progress("Loading the model", 0))

    def expected(self, fit: Fit) -> tuple[float, float]:
        """Seconds for learning, and for applying the model."""
        raise NotImplementedError

    def do(self, fit: Fit, may_fit: bool) -> ModelFacts:
        """Leaves the fit's outputs in `parts`."""
        raise NotImplementedError

    def gather(self) -> Floats:
        """The outputs of all fits, by column, trial and segment."""
        raise NotImplementedError

    def results(self, facts: list[ModelFacts], outputs: Floats) -> folders.Results:
        raise NotImplementedError

    def finish(self, index: int, may_fit: bool) -> ModelFacts:
        fit = self.job.fits[index]
        path = self.parts / f"{fit.name}.json"
        if not path.exists():
            self._fit, self._spent, self._start = fit, self._spent_on(fit), self._starts[index]
            facts = self.do(fit, may_fit)
            self.note_time(fitting=False, now=True)
            folders.write_record(path, facts)
            gc.collect()  # A network holds cycles, and gigabytes.
        return from_json(ModelFacts, path.read_bytes())

    def finish_all(self, target: Path, may_fit: bool) -> None:
        facts = [self.finish(index, may_fit) for index in range(len(self.job.fits))]
        outputs = self.gather()
        folders.write_array(folders.outputs_path(target), np.nan_to_num(outputs))
        folders.write_record(folders.results_path(target), self.results(facts, outputs))

    def resources(self, facts: list[ModelFacts], *notices: str) -> Resources:
        spent = [self._spent_on(fit) for fit in self.job.fits]
        peaks = [*(own.peak_memory for own in spent), *(own.device_memory for own in facts)]
        return Resources(
            seconds=sum(own.fitting for own in spent),
            parameters=round(np.mean([each.parameters for each in facts])),
            device=facts[0].device,
            peak_memory=max(peaks),
            versions=versions(self.job.settings),
            notices=tuple(dict.fromkeys([*(n for each in facts for n in each.notices), *notices])),
            total_seconds=sum(own.total for own in spent),
        )

    def learning(self, subject: str) -> OnStep:
        """Starts the clock for the fit under way."""
        self.note_time(fitting=False)
        fit, seconds = self._fit, self.expected(self._fit)[0]

        def on_step(share: float, loss: float) -> None:
            self.note_time(fitting=True)
            done, left = self._pace.at(self._start + share * seconds)
            step = LossStep(subject, fit.trial + 1, share, loss)
            self._send(Progress(f"Learning {self._named(subject)}", done, left, step))

        return on_step

    def applying(self, stage: str, subject: str, share: float) -> None:
        self.note_time(fitting=False)
        learning, applying = self.expected(self._fit)
        at = self._pace.at(self._start + learning + share * applying)
        self._send(Progress(f"{stage}: {self._named(subject)}", *at))

    def checkpoint(self, fit: Fit) -> Path:
        return self.parts / f"{fit.name}.safetensors"

    def keep(self, fit: Fit, save: Callable[[Path], object]) -> None:
        """A fit's weights appear whole or not at all."""
        saving, weights = self.parts / f"{fit.name}-weights", folders.weights_folder(self.run, fit)
        for leftover in (saving, weights):
            shutil.rmtree(leftover, ignore_errors=True)
        save(saving)
        for file in filter(Path.is_file, saving.rglob("*")):
            flush_to_disk(file)
        weights.parent.mkdir(exist_ok=True)
        saving.rename(weights)

    def restore(self, fit: Fit, load: Callable[[Path], object]) -> None:
        weights = folders.weights_folder(self.run, fit)
        if not weights.exists():
            raise UserError(f"The trained model in {weights} is missing. Train again.")
        try:
            load(weights)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise UserError(f"The trained model in {weights} is damaged. Train again.") from error

    def note_time(self, fitting: bool, now: bool = False) -> None:
        """Count the time since the last call."""
        before, self._last = self._last, time.monotonic()
        self._spent.total += self._last - before
        self._spent.fitting += (self._last - before) * fitting
        self._spent.peak_memory = max(self._spent.peak_memory, self._peak_memory())
        if now or self._last - self._noted > _NOTE_EVERY:
            self._noted = self._last
            folders.write_record(self.parts / f"{self._fit.name}-spent.json", self._spent)

    def _named(self, subject: str) -> str:
        return f"{subject}, trial {self._fit.trial + 1} of {len(self.job.trials)}"

    def _spent_on(self, fit: Fit) -> _Spent:
        with suppress(OSError, ValueError):
            return from_json(_Spent, (self.parts / f"{fit.name}-spent.json").read_bytes())
        return _Spent()


def versions(settings: TrainSettings) -> dict[str, str]:
    libraries = ["numpy"]
    if settings.recommended or not settings.model.family:
        libraries += ["scikit-learn", "simplemma"]
    libraries += ["pyspellchecker", "simplemma"] * (settings.spelling is not Switch.OFF)
    libraries += ["torch", "transformers"] * bool(settings.model.family)
    libraries += ["peft"] * (settings.model.family is Family.LLAMA)
    libraries += ["bitsandbytes"] * (settings.four_bit is Switch.ON)
    own = {"labcoder": labcoder.__version__, "python": platform.python_version()}
    return own | {name: version(name) for name in libraries}
