"""Turning a job folder into a run folder."""

import itertools
import platform
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np

import labcoder
from labcoder.domain.arrays import Floats
from labcoder.domain.codes import UNREAD
from labcoder.domain.runs import ModelKind, Resources
from labcoder.jobs.folders import Job, read_job, weights_folder, write_results
from labcoder.jobs.messages import LossStep, Progress
from labcoder.jobs.pace import Pace, Phase
from labcoder.models.classifier import Classifier, Examples, ModelFacts, flatten

_LIBRARIES = {
    ModelKind.BAG_OF_WORDS: ("numpy", "scikit-learn", "simplemma"),
    ModelKind.BERT: ("numpy", "torch", "transformers"),
}


def classifier_type(model: ModelKind) -> type[Classifier]:
    # Imported here, so that bag of words starts without waiting for torch.
    if model is ModelKind.BERT:
        from labcoder.models.neural.bert import Bert

        return Bert
    from labcoder.models.bag_of_words import BagOfWords

    return BagOfWords


def run_job(
    job_folder: Path,
    run_folder: Path,
    send: Callable[[Progress], None],
    peak_memory: Callable[[], int],
) -> None:
    job = read_job(job_folder)
    send(Progress("Loading the model", 0))
    fits = _Fits(job, send)
    outputs = np.empty((len(job.codes), len(job.trials), len(flatten(fits.documents))))
    facts = []
    for code, trial in fits.examples:
        outputs[code, trial], fact = fits.run(code, trial, weights_folder(run_folder, code, trial))
        facts.append(fact)
    versions = {"labcoder": labcoder.__version__, "python": platform.python_version()}
    resources = Resources(
        seconds=fits.pace.seconds[Phase.FIT],
        parameters=round(np.mean([fact.parameters for fact in facts])),
        device=facts[0].device,
        peak_memory=max(peak_memory(), *(fact.device_memory for fact in facts)),
        versions=versions | {name: version(name) for name in _LIBRARIES[job.settings.model]},
        notices=tuple({notice: 0 for fact in facts for notice in fact.notices}),
    )
    write_results(run_folder, outputs, resources)


class _Fits:
    """One model for each code and trial, with only one of them in memory at a time."""

    def __init__(self, job: Job, send: Callable[[Progress], None]) -> None:
        self._job, self._send = job, send
        self._classifier = classifier_type(job.settings.model)
        self.documents = [document.texts for document in job.documents]
        pairs = itertools.product(range(len(job.codes)), range(len(job.trials)))
        self.examples = {(code, trial): self._examples(code, trial) for code, trial in pairs}
        passes = job.settings.epochs if job.settings.model is ModelKind.BERT else 1
        self._fit_work = {key: passes * _characters(e) for key, e in self.examples.items()}
        self._predict_work = sum(map(len, flatten(self.documents)))
        self.pace = Pace(
            {
                Phase.FIT: sum(self._fit_work.values()),
                Phase.PREDICT: self._predict_work * len(self.examples),
            }
        )

    def run(self, code: int, trial: int, folder: Path) -> tuple[Floats, ModelFacts]:
        job = self._job
        name = f"{job.codes[code]}, trial {trial + 1} of {len(job.trials)}"
        work = {Phase.FIT: self._fit_work[code, trial], Phase.PREDICT: self._predict_work}
        reached = dict.fromkeys(Phase, 0.0)

        def advance(phase: Phase, share: float) -> tuple[float, float | None]:
            self.pace.advance(phase, (share - reached[phase]) * work[phase])
            reached[phase] = share
            return self.pace.estimate()

        def on_step(share: float, loss: float) -> None:
            done, left = advance(Phase.FIT, share)
            step = LossStep(job.codes[code], trial + 1, share, loss)
            self._send(Progress(f"Learning {name}", done, left, step))

        def on_prediction(share: float) -> None:
            self._send(Progress(f"Coding every sentence: {name}", *advance(Phase.PREDICT, share)))

        model = self._classifier(job.settings, job.language)
        self.pace.resume()
        model.fit(self.examples[code, trial], job.trials[trial].seed, on_step)
        outputs = model.predict(self.documents, on_prediction)[:, 0]
        model.save(folder)
        return outputs, model.facts()

    def _examples(self, code: int, trial: int) -> Examples:
        chosen = set(self._job.trials[trial].training)
        documents = [document for document in self._job.documents if document.id in chosen]
        labels = [[row[code]] for document in documents for row in document.labels or ()]
        return Examples([document.texts for document in documents], np.array(labels, np.int64))


def _characters(examples: Examples) -> int:
    pairs = zip(flatten(examples.documents), examples.labels[:, 0], strict=True)
    return sum(len(text) for text, label in pairs if label != UNREAD)
