"""What lies behind a run's figures: its sentences, its words, and its learning curve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json
from labcoder.domain.runs import ModelKind, Recipe, Run, preset
from labcoder.jobs import folders
from labcoder.models.word_weights import read_word_weights
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.stats.results import LearningCurve
from labcoder.study import documents
from labcoder.study.runs import run_folder
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.job_documents import JobDocuments
from labcoder.workflows.outputs import outputs
from labcoder.workflows.tasks import Task

MOST_LISTED = 2000
_CONTEXT = 2


@dataclass(frozen=True)
class Sighting:
    segment: int
    document: int
    text: str
    output: float
    """For the level that the model chose; of a yes/no code, for yes."""


def cell_sentences(study: Study, evaluation: Evaluation, truth: int, said: int) -> list[Sighting]:
    """Of one cell of the confusion matrix, those that the model was surest of."""
    if evaluation.part is Part.TEST:
        note_look(study, [evaluation.run], Look.SENTENCES)
    judged = evaluation.pooled
    present = documents.layout(study).rows_of(judged.segments) >= 0
    own = judged.where((judged.truth == truth) & (judged.decisions == said) & present)
    shown = own.chances[:, 1 if own.levels == 2 else said]
    order = np.argsort(-own.chances[:, said], kind="stable")[:MOST_LISTED]
    ids, owners, values = (each[order].tolist() for each in (own.segments, own.documents, shown))
    texts = documents.texts_of(study, ids)
    return list(map(Sighting, ids, owners, map(texts.__getitem__, ids), values))


def in_context(study: Study, sighting: Sighting) -> tuple[str, str]:
    """The sentences before it and those after it."""
    own = documents.segments(study, sighting.document)
    # An answer stands alone, whatever else the respondent wrote.
    own = [each for each in own if each.id == sighting.segment or not each.item]
    at = next(index for index, segment in enumerate(own) if segment.id == sighting.segment)
    before, after = own[max(at - _CONTEXT, 0) : at], own[at + 1 : at + 1 + _CONTEXT]
    return "".join(f"{s.text} " for s in before), "".join(f" {s.text}" for s in after)


def word_weights(study: Study, run: Run, code: Code, level: int) -> dict[str, float]:
    """The mean over trials of each word's weight in a bag of words."""
    index, totals = list(run.codes).index(code.id), dict[str, float]()
    for fit in folders.fits(run.settings, len(run.codes), len(run.trials)):
        if index in fit.codes:
            folder = folders.weights_folder(run_folder(study, run.name), fit)
            own = read_word_weights(folder, run.settings, fit.codes.index(index), level)
            for word, weight in own.items():
                totals[word] = totals.get(word, 0) + weight / len(run.trials)
    return totals


def learning_curve(study: Study, run: Run, code: Code) -> LearningCurve | None:
    """None until `start_curve` has finished."""
    try:
        return from_json(LearningCurve, _curve_path(study, run, code).read_bytes())
    except (OSError, ValueError):
        return None


def start_curve(study: Study, run: Run, code: Code) -> Task:
    """On the run's labels and trials. A network would take days, so the quick model stands in."""
    found, own = outputs(study, run, code), run.settings
    if not any(trial.validation for trial in run.trials):
        raise UserError("This run has no validation documents to draw a learning curve from.")
    index = list(run.codes).index(code.id)
    snapshot = replace(found.snapshot, final=found.snapshot.final[[index]])
    job = folders.Job(
        preset(ModelKind.BAG_OF_WORDS, Recipe.RECOMMENDED) if own.model.family else own,
        run.language or settings(study).language,
        (folders.JobCode(code.name, len(found.levels)),),
        run.trials,
        [],
    )

    def gather(copy: Study) -> tuple[folders.Job, Iterator[folders.JobDocument]]:
        return job, JobDocuments(copy, snapshot, run.trials).taught()

    return Task(study, "curve", gather, _curve_path(study, run, code), lambda _: None)


def _curve_path(study: Study, run: Run, code: Code) -> Path:
    return run_folder(study, run.name) / f"curve-{code.id}.json"
