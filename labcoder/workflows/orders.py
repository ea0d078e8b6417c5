"""A training as it waits in the queue: all of it decided, and none of the students' text."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Flags
from labcoder.domain.codes import PRESENCE_LEVELS, UNREAD, Code, CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import count
from labcoder.domain.prompts import DRAWN_EXAMPLES, Prompt
from labcoder.domain.runs import ModelKind, Switch, TrainSettings, Trial, wastes_validation
from labcoder.domain.scoring import Question
from labcoder.jobs import folders
from labcoder.models import catalogue
from labcoder.models.computer import Computer
from labcoder.models.workload import recommended_epochs, scorer_epochs
from labcoder.study import documents, runs, samples
from labcoder.study.handouts import home_study
from labcoder.study.scoring import adaptations
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study
from labcoder.workflows.bases import known_as, seen_rows, with_base_place
from labcoder.workflows.forecast import Forecast, check_disk, forecast, within_memory
from labcoder.workflows.job_documents import JobDocuments
from labcoder.workflows.planning import Division, divide, split_trials
from labcoder.workflows.prompts import PromptWriter, Wanted, prompt_choice
from labcoder.workflows.snapshots import Snapshot
from labcoder.workflows.wording import protected_words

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
    questions: Mapping[int, Mapping[int, Question]] = field(default_factory=dict)
    """A scorer's, by code and item."""
    untested: tuple[int, ...] = ()
    base_documents: tuple[int, ...] = ()
    fingerprint: str = ""
    """Of its snapshot, once it is placed."""


@dataclass(frozen=True)
class Plan:
    """An order that is not placed yet. Making one changes nothing."""

    order: Order
    division: Division
    snapshot: Snapshot
    notices: tuple[str, ...]


def plan_all(
    study: Study,
    settings: Callable[[bool], TrainSettings],
    codes: Sequence[Code] = (),
    computer: Computer | None = None,
    division: Division | None = None,
    elsewhere: bool = False,
) -> list[Plan]:
    """One plan for the codes of sentences and one for the scales of answers, where there are any.

    `settings` is told whether they are for a scorer.
    """
    division = division or divide(study, folds=bool(settings(False).folds))
    wanted = [division.examples[code.id] for code in codes] or list(division.examples.values())
    able = [own for own in wanted if codes or not own.problem_for(settings(own.scored))] or wanted
    kinds = sorted({own.scored for own in able}) or [False]
    return [plan(study, settings(own), codes, computer, division, elsewhere) for own in kinds]


def only_plan(plans: Sequence[Plan]) -> Plan:
    if len(plans) > 1:
        raise UserError("A job codes sentences or scores answers. Choose codes of one kind.")
    return plans[0]


def plan(
    study: Study,
    settings: TrainSettings,
    codes: Sequence[Code] = (),
    computer: Computer | None = None,
    division: Division | None = None,
    elsewhere: bool = False,
) -> Plan:
    """Without `codes`, for those that can be trained: scales of answers if the settings are a
    scorer's, else the rest. A neural model needs the `computer`, unless it trains `elsewhere`."""
    if home_study(study):
        raise UserError("A packet is coded without a model’s help.")
    settings = replace(settings, base=known_as(study, settings.base))
    division = division or divide(study, folds=bool(settings.folds))
    chosen, notices = _trainable(division, settings, codes)
    if not settings.scorer:
        settings = replace(settings, spelling=Switch.OFF, task_in_input=Switch.OFF)
    if settings.task_in_input is Switch.ON and settings.recommended:
        raise UserError("Task and examples in the input are an option of the published recipe.")
    language, few_shot = study_settings(study).language, settings.model is ModelKind.FEW_SHOT
    snapshot, prompts = Snapshot.take(study, chosen), {}
    if settings.model.has_prompt:
        writer = PromptWriter(study, division)
        for code in chosen:
            prompts[code.id], left_out = writer.wanted(code, prompt_choice(study, code), few_shot)
            notices += left_out
    examples = np.array([each for own in prompts.values() for each in own.examples], np.int64)
    pinned = set(snapshot.layout.documents[snapshot.layout.rows_of(examples)].tolist())
    asked = {code.id: division.examples[code.id].questions for code in chosen if settings.scorer}
    trials = split_trials(division, snapshot, settings, pinned, list(asked.values()))
    adapted, untested = adaptations(study).get(settings.base), tuple[int, ...]()
    if adapted and settings.model.family:
        tested = [d for t in trials for d in t.test] if settings.folds else division.hold_out
        untested = _untested(snapshot, seen_rows(study, adapted), tested, adapted.name, notices)
    linear = settings.recommended and not (settings.model.family or settings.scorer)
    refits = linear and wastes_validation(trials)
    learned = (trial.training + trial.validation * refits for trial in trials)
    taught = [snapshot.final[:, snapshot.layout.within(own)] for own in learned]
    labelled = float(np.mean([(own != UNREAD).sum(axis=1) for own in taught]))
    shown = [len(own.examples) or DRAWN_EXAMPLES * few_shot for own in prompts.values()] or [0]
    if settings.epochs is None:
        epochs = scorer_epochs if settings.scorer else recommended_epochs
        settings = replace(settings, epochs=epochs(labelled, settings.batch_size))
    placed = with_base_place(study, settings)
    if settings.model.family and not elsewhere:
        assert computer
        placed = within_memory(placed, computer, language)
        settings = replace(placed, base=settings.base)
    scorers = len(asked) if settings.recommended else sum(map(len, asked.values()))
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
        forecast(
            study, placed, None if elsewhere else computer, snapshot, trials, float(prompt), scorers
        ),
        asked,
        untested,
        adapted.documents if adapted else (),
    )
    return Plan(order, division, snapshot, (*division.notices, *notices))


def place_order(study: Study, planned: Plan, elsewhere: bool = False) -> Path:
    """Returns its folder in the queue."""
    order, placed = planned.order, samples.placements(study)
    if order.settings.model.family and order.settings.base not in adaptations(study):
        folder = Path(order.settings.base).expanduser()
        if not elsewhere:
            catalogue.locate(order.settings.base)
        if folder.is_dir():
            # A relative path would mean another folder when the run is resumed or applied.
            order = replace(order, settings=replace(order.settings, base=str(folder.resolve())))
    check_disk(study, 0 if elsewhere else order.forecast.disk)
    # Undoing a draw or an import now would release a hold-out that a model is tested on.
    study.limit_undo(to=Change.LABELS)
    if new := {d: side for d, side in planned.division.new_placements.items() if d not in placed}:
        with study.action("set the hold-out aside", Change.SAMPLES, undoable=False):
            samples.add_placements(study, new)
    last = max((int(path.name) for path in runs.queue_folder(study).glob("[0-9]*")), default=0)
    folder = runs.queue_folder(study) / str(max(time.time_ns(), last + 1))
    with explained_file_errors(study.folder):
        planned.snapshot.write(folder / "run")
        folders.write_record(
            folder / "order.json", replace(order, fingerprint=planned.snapshot.fingerprint)
        )
    return folder


def job_for(
    study: Study, order: Order, snapshot: Snapshot, elsewhere: bool = False
) -> tuple[folders.Job, JobDocuments]:
    """The job and its documents, with the labels as they were when the order was placed."""
    taught = JobDocuments(study, snapshot, order.trials)
    codes = []
    for index, (id_, name) in enumerate(order.codes.items()):
        prompt = None
        if wanted := order.prompts.get(id_):
            rows = snapshot.layout.rows_of(np.array(wanted.examples, np.int64))
            examples = tuple((taught.text(row), int(snapshot.final[index, row])) for row in rows)
            prompt = Prompt(wanted.instruction, order.language, examples)
        levels = len(order.levels.get(id_, PRESENCE_LEVELS))
        codes.append(folders.JobCode(name, levels, prompt, order.questions.get(id_, {})))
    tested = {*order.hold_out, *(d for trial in order.trials for d in trial.test)}
    if (tested & snapshot.layout.spans.keys()) - documents.documents(study).keys():
        raise UserError("Documents that this run is tested on have been removed. Train it anew.")
    settings = with_base_place(study, order.settings)
    job = folders.Job(
        settings if elsewhere else with_base_folder(settings),
        *(order.language, tuple(codes), order.trials, [], order.forecast.fit_seconds),
        order.hold_out,
        protected_words(study) if settings.scorer else (),
    )
    return job, taught


def with_base_folder(settings: TrainSettings) -> TrainSettings:
    if not settings.model.family:
        return settings
    return replace(settings, base=str(catalogue.locate(settings.base)))


def _trainable(
    division: Division, settings: TrainSettings, codes: Sequence[Code]
) -> tuple[list[Code], list[str]]:
    wanted = [division.examples[id_] for id_ in {c.id: 0 for c in codes} or division.examples]
    wanted = [each for each in wanted if each.scored == settings.scorer]
    problems = [problem for each in wanted if (problem := each.problem_for(settings))]
    if not wanted:
        raise UserError("The study has no codes yet. Add one, and code some documents.")
    if problems and (codes or len(problems) == len(wanted)):
        raise UserError(" ".join(problems))
    chosen = [each.code for each in wanted if not each.problem_for(settings)]
    lacking = [each.warning for each in wanted if each.scored and each.warning]
    return chosen, [*(f"Skipped: {problem}" for problem in problems), *lacking]


def _untested(
    snapshot: Snapshot, seen: Flags, tested: Iterable[int], base: str, notices: list[str]
) -> tuple[int, ...]:
    """The labelled segments that an adapted base has seen."""
    labelled = (snapshot.reference != UNREAD).any(axis=0)
    inside = labelled & snapshot.layout.within(tested)
    if inside.any() and not (inside & ~seen).any():
        raise UserError(
            f"{base} has seen every text that this model would be tested on, which would flatter "
            "it. Start from another base, or adapt one on other items or on text that is not coded."
        )
    if number := int((labelled & seen).sum()):
        notices.append(f"Not evaluating on {count(number, 'text')} that {base} has seen.")
    return tuple(snapshot.layout.segments[labelled & seen].tolist())
