"""A training as it waits in the queue: all of it decided, and none of the students' text."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labcoder.domain.codes import PRESENCE_LEVELS, UNREAD, Code, CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.prompts import DRAWN_EXAMPLES, Prompt
from labcoder.domain.runs import ModelKind, TrainSettings, Trial
from labcoder.jobs import folders
from labcoder.models import catalogue
from labcoder.models.computer import Computer
from labcoder.models.workload import recommended_epochs
from labcoder.study import documents, runs, samples
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study
from labcoder.workflows.forecast import Forecast, check_disk, forecast, within_memory
from labcoder.workflows.planning import Division, divide, split_trials
from labcoder.workflows.prompts import PromptWriter, Wanted, prompt_choice
from labcoder.workflows.snapshots import Snapshot

_EXAMPLE_CHARACTERS = 140


@dataclass(frozen=True)
class Order:
    settings: TrainSettings
    language: Language
    codes: Mapping[int, str]
    levels: Mapping[int, tuple[str, ...]]
    prompts: Mapping[int, Wanted]
    trials: tuple[Trial, ...]
    hold_out: tuple[int, ...]
    labelled: int
    forecast: Forecast


@dataclass(frozen=True)
class Plan:
    """An order that is not placed yet. Making one changes nothing."""

    order: Order
    division: Division
    snapshot: Snapshot
    notices: tuple[str, ...]


def plan(
    study: Study,
    settings: TrainSettings,
    codes: Sequence[Code] = (),
    computer: Computer | None = None,
    division: Division | None = None,
) -> Plan:
    """Without `codes`, for those that can be trained. A neural model needs the `computer`."""
    division = division or divide(study, folds=bool(settings.folds))
    chosen, notices = _trainable(division, settings, codes)
    language, few_shot = study_settings(study).language, settings.model is ModelKind.FEW_SHOT
    snapshot, prompts = Snapshot.take(study, chosen), {}
    if settings.model.has_prompt:
        writer = PromptWriter(study, division)
        for code in chosen:
            prompts[code.id], left_out = writer.wanted(code, prompt_choice(study, code), few_shot)
            notices += left_out
    examples = np.array([each for own in prompts.values() for each in own.examples], np.int64)
    pinned = set(snapshot.layout.documents[snapshot.layout.rows_of(examples)].tolist())
    trials = split_trials(division, snapshot, settings, pinned)
    taught = [snapshot.final[:, snapshot.layout.within(trial.training)] for trial in trials]
    labelled = float(np.mean([(own != UNREAD).sum(axis=1) for own in taught]))
    shown = [len(own.examples) or DRAWN_EXAMPLES * few_shot for own in prompts.values()] or [0]
    if settings.epochs is None:
        settings = replace(settings, epochs=recommended_epochs(labelled, settings.batch_size))
    if settings.model.family:
        assert computer
        settings = within_memory(settings, computer, language)
    prompt = np.mean([len(own.instruction) for own in prompts.values()] or [0])
    prompt += _EXAMPLE_CHARACTERS * np.mean(shown)
    order = Order(
        settings,
        language,
        {code.id: code.name for code in chosen},
        {code.id: code.levels for code in chosen if code.kind is not CodeKind.PRESENCE},
        prompts,
        trials,
        division.hold_out,
        round(np.mean(shown) if few_shot else labelled),
        forecast(study, settings, computer, snapshot, trials, float(prompt)),
    )
    return Plan(order, division, snapshot, (*division.notices, *notices))


def place_order(study: Study, planned: Plan) -> Path:
    """Returns its folder in the queue."""
    order, placed = planned.order, samples.placements(study)
    if order.settings.model.family:
        base = catalogue.locate(order.settings.base)
        if Path(order.settings.base).expanduser().is_dir():
            # A relative path would mean another folder when the run is resumed or applied.
            order = replace(order, settings=replace(order.settings, base=str(base)))
    check_disk(study, order.forecast.disk)
    # Undoing a draw or an import now would release a hold-out that a model is tested on.
    study.limit_undo(to=Change.LABELS)
    if new := {d: side for d, side in planned.division.new_placements.items() if d not in placed}:
        with study.action("set the hold-out aside", Change.SAMPLES, undoable=False):
            samples.add_placements(study, new)
    last = max((int(path.name) for path in runs.queue_folder(study).glob("[0-9]*")), default=0)
    folder = runs.queue_folder(study) / str(max(time.time_ns(), last + 1))
    with explained_file_errors(study.folder):
        planned.snapshot.write(folder / "run")
        folders.write_record(folder / "order.json", order)
    return folder


def job_for(study: Study, order: Order, snapshot: Snapshot) -> folders.Job:
    """With the labels as they were when the order was placed."""
    taught = job_documents(study, snapshot, order.trials)
    texts = [text for document in taught for text in document.texts]
    codes = []
    for index, (id_, name) in enumerate(order.codes.items()):
        prompt = None
        if wanted := order.prompts.get(id_):
            rows = snapshot.layout.rows_of(np.array(wanted.examples, np.int64))
            examples = tuple((texts[row], int(snapshot.final[index, row])) for row in rows)
            prompt = Prompt(wanted.instruction, order.language, examples)
        codes.append(folders.JobCode(name, len(order.levels.get(id_, PRESENCE_LEVELS)), prompt))
    tested = {*order.hold_out, *(d for trial in order.trials for d in trial.test)}
    if (tested & snapshot.layout.spans.keys()) - documents.documents(study).keys():
        raise UserError("Documents that this run is tested on have been removed. Train it anew.")
    settings, seconds = with_base_folder(order.settings), order.forecast.fit_seconds
    return folders.Job(settings, order.language, tuple(codes), order.trials, taught, seconds)


def with_base_folder(settings: TrainSettings) -> TrainSettings:
    if not settings.model.family:
        return settings
    return replace(settings, base=str(catalogue.locate(settings.base)))


def job_documents(
    study: Study, snapshot: Snapshot, trials: Sequence[Trial]
) -> list[folders.JobDocument]:
    """One that has been removed since is blank, unless a model was to learn from it."""
    rows = documents.layout(study).rows_of(snapshot.layout.segments)
    taught = {d for trial in trials for d in (*trial.training, *trial.validation)}
    if taught.intersection(snapshot.layout.documents[rows < 0].tolist()):
        raise UserError("Documents that this run learns from have been removed. Train it anew.")
    today, labels = [*documents.texts(study), ""], snapshot.final.T
    return [
        folders.JobDocument(
            id_,
            [today[row] for row in rows[span]],
            labels[span].tolist() if id_ in taught else None,
        )
        for id_, span in snapshot.layout.spans.items()
    ]


def _trainable(
    division: Division, settings: TrainSettings, codes: Sequence[Code]
) -> tuple[list[Code], list[str]]:
    wanted = [division.examples[id_] for id_ in {c.id: 0 for c in codes} or division.examples]
    problems = [problem for each in wanted if (problem := each.problem_for(settings))]
    if not wanted:
        raise UserError("The study has no codes yet. Add one, and code some documents.")
    if problems and (codes or len(problems) == len(wanted)):
        raise UserError(" ".join(problems))
    chosen = [each.code for each in wanted if not each.problem_for(settings)]
    return chosen, [f"Skipped: {problem}" for problem in problems]
