"""Turning a job folder into a run folder. Started again, it goes on from what that folder holds."""

import gc
import itertools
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
from labcoder.domain.runs import Family, ModelKind, Resources, Switch, TrainSettings
from labcoder.jobs import folders
from labcoder.jobs.folders import Fit, Job
from labcoder.jobs.messages import LossStep, Progress
from labcoder.jobs.pace import Pace
from labcoder.models.bag_of_words import BagOfWords
from labcoder.models.classifier import Classifier, Documents, ModelFacts, columns
from labcoder.models.context_bag import ContextBag

SEGMENTS_AT_ONCE = 2000
"""A network's outputs are saved after each so many, since coding a study can take hours."""
_NOTE_EVERY = 5.0

Send = Callable[[Progress], None]


def classifier_type(settings: TrainSettings) -> type[Classifier]:
    # Imported only now, so that bag of words starts without waiting for torch.
    if not settings.model.family:
        return ContextBag if settings.recommended else BagOfWords
    from labcoder.models.neural.few_shot import FewShot
    from labcoder.models.neural.published import SentenceNetwork
    from labcoder.models.neural.recommended import ContextNetwork

    if settings.model is ModelKind.FEW_SHOT:
        return FewShot
    return ContextNetwork if settings.recommended else SentenceNetwork


def run_job(job_folder: Path, run: Path, send: Send, peak_memory: Callable[[], int]) -> None:
    job = folders.read_job(job_folder)
    if not folders.results_path(run).exists():
        work = _Work(job, run, run / "unfinished", send, peak_memory)
        outputs = work.outputs(may_fit=True)
        folders.write_array(folders.outputs_path(run), np.nan_to_num(outputs))
        folders.write_record(folders.results_path(run), work.results(outputs))
    shutil.rmtree(run / "unfinished", ignore_errors=True)


def apply_run(job_folder: Path, run: Path, send: Send, peak_memory: Callable[[], int]) -> None:
    """Code the job's documents with a finished run's models. The results go beside the job."""
    work = _Work(folders.read_job(job_folder), run, job_folder / "parts", send, peak_memory)
    outputs = work.outputs(may_fit=False)
    folders.write_array(folders.outputs_path(job_folder), np.nan_to_num(outputs))
    folders.write_record(folders.results_path(job_folder), work.results(outputs))


@dataclass
class _Spent:
    """Over all the sittings that a run took."""

    fitting: float = 0
    total: float = 0
    peak_memory: int = 0


class _Work:
    """Only one model is in memory at a time."""

    def __init__(
        self, job: Job, run: Path, parts: Path, send: Send, peak_memory: Callable[[], int]
    ) -> None:
        self._last = self._noted = time.monotonic()
        self._job, self._run, self._parts = job, run, parts
        self._send, self._peak_memory = send, peak_memory
        self._documents = [document.texts for document in job.documents]
        self._pace = Pace(len(job.fits) * sum(job.seconds))
        self._facts: list[ModelFacts] = []
        self._spent = _Spent()
        with suppress(OSError, ValueError):
            self._spent = from_json(_Spent, (parts / "spent.json").read_bytes())
        parts.mkdir(parents=True, exist_ok=True)
        send(Progress("Loading the model", 0))
        self._classifier = classifier_type(job.settings)

    def outputs(self, may_fit: bool) -> Floats:
        job = self._job
        ends = [0, *itertools.accumulate(columns(code.levels) for code in job.codes)]
        outputs = np.empty((ends[-1], len(job.trials), sum(map(len, self._documents))))
        for index, fit in enumerate(job.fits):
            facts = self._parts / f"{fit.name}.json"
            if not facts.exists():
                folders.write_record(facts, self._finish(fit, index * sum(job.seconds), may_fit))
                gc.collect()  # A network holds cycles, and gigabytes.
            self._facts.append(from_json(ModelFacts, facts.read_bytes()))
            saved = np.concatenate([folders.read_array(path) for path, _ in self._pieces(fit)])
            outputs[ends[fit.codes[0]] : ends[fit.codes[-1] + 1], fit.trial] = saved.T
        return outputs

    def results(self, outputs: Floats) -> folders.Results:
        job, facts, settings = self._job, self._facts, self._job.settings
        self._note_time(fitting=False)
        libraries = ["numpy"]
        if settings.recommended or not settings.model.family:
            libraries += ["scikit-learn", "simplemma"]
        libraries += ["torch", "transformers"] * bool(settings.model.family)
        libraries += ["peft"] * (settings.model.family is Family.LLAMA)
        libraries += ["bitsandbytes"] * (settings.four_bit is Switch.ON)
        versions = {"labcoder": labcoder.__version__, "python": platform.python_version()}
        notices = [notice for each in facts for notice in each.notices]
        if settings.model is ModelKind.FEW_SHOT:
            notices += [
                f"{unclear:,} of {own.size:,} replies about “{code.name}” were neither yes nor "
                "no, and count as no."
                for code, own in zip(job.codes, outputs, strict=True)
                if (unclear := int(np.isnan(own).sum()))
            ]
        resources = Resources(
            seconds=self._spent.fitting,
            parameters=round(np.mean([each.parameters for each in facts])),
            device=facts[0].device,
            peak_memory=max(self._spent.peak_memory, *(each.device_memory for each in facts)),
            versions=versions | {name: version(name) for name in libraries},
            notices=tuple(dict.fromkeys(notices)),
            total_seconds=self._spent.total,
        )
        return folders.Results(resources, tuple(zip(*(f.tunings for f in facts), strict=True)))

    def _finish(self, fit: Fit, done_before: float, may_fit: bool) -> ModelFacts:
        job, (learning, coding) = self._job, self._job.seconds
        codes = ", ".join(job.codes[code].name for code in fit.codes)
        subject = codes if len(fit.codes) < 3 else f"{len(fit.codes)} codes"
        name = f"{subject}, trial {fit.trial + 1} of {len(job.trials)}"

        def on_step(share: float, loss: float) -> None:
            self._note_time(fitting=True)
            done, left = self._pace.at(done_before + share * learning)
            step = LossStep(subject, fit.trial + 1, share, loss)
            self._send(Progress(f"Learning {name}", done, left, step))

        model = self._classifier(job.settings, job.language)
        weights = folders.weights_folder(self._run, fit)
        if weights.exists():
            _load(model, weights)
        elif may_fit:
            self._note_time(fitting=False)
            checkpoint, saving = self._parts / f"{fit.name}.safetensors", self._parts / "weights"
            model.fit(job.lesson(fit), on_step, checkpoint)
            self._note_time(fitting=True)
            shutil.rmtree(saving, ignore_errors=True)
            model.save(saving)
            weights.parent.mkdir(exist_ok=True)
            saving.rename(weights)
            checkpoint.unlink(missing_ok=True)
        else:
            raise UserError(f"The trained model in {weights} is missing. Train again.")
        total, coded = sum(map(len, self._documents)), 0
        for path, documents in self._pieces(fit):
            size = sum(map(len, documents))

            def on_prediction(share: float, before: int = coded, size: int = size) -> None:
                self._note_time(fitting=False)
                at = done_before + learning + coding * (before + share * size) / total
                self._send(Progress(f"Coding every sentence: {name}", *self._pace.at(at)))

            if not path.exists():
                folders.write_array(path, model.predict(documents, on_prediction))
            coded += size
        return model.facts(self._documents)

    def _pieces(self, fit: Fit) -> list[tuple[Path, Documents]]:
        ends = np.cumsum([len(document) for document in self._documents])
        numbers = (ends - 1).clip(0) // SEGMENTS_AT_ONCE * bool(self._job.settings.model.family)
        pieces = itertools.groupby(zip(numbers, self._documents, strict=True), lambda pair: pair[0])
        return [
            (self._parts / f"{fit.name}-{number}.npy", [document for _, document in pairs])
            for number, pairs in pieces
        ]

    def _note_time(self, fitting: bool) -> None:
        """Count the time since the last call."""
        before, self._last = self._last, time.monotonic()
        self._spent.total += self._last - before
        self._spent.fitting += (self._last - before) * fitting
        self._spent.peak_memory = max(self._spent.peak_memory, self._peak_memory())
        if self._last - self._noted > _NOTE_EVERY:
            self._noted = self._last
            folders.write_record(self._parts / "spent.json", self._spent)


def _load(model: Classifier, weights: Path) -> None:
    try:
        model.load(weights)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"The trained model in {weights} is damaged. Train again.") from error
