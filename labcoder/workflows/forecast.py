"""What a training will cost on this computer, and what to offer where it cannot fit."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import duration, size
from labcoder.domain.runs import (
    Device,
    Family,
    ModelKind,
    Recipe,
    Switch,
    TrainSettings,
    Trial,
    preset,
)
from labcoder.jobs.folders import fits
from labcoder.models import catalogue, footprint, workload
from labcoder.models.computer import Computer
from labcoder.models.shape import Shape
from labcoder.models.workload import Amount, Workload
from labcoder.study import documents
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.snapshots import Snapshot

_STARTING = {False: 1.5, True: 6.0}
"""Seconds until a worker has loaded its libraries, without torch and with it."""
_LINEAR_MEMORY, _LINEAR_BYTES_PER_CHARACTER = 2e8, 90
_LEXICON = 3.0
_LARGEST_FOR_A_PROCESSOR = 6e8
_SAMPLE = 300


class TooLarge(UserError):
    def __init__(self, message: str, instead: str | None) -> None:
        super().__init__(message)
        self.instead = instead
        """A listed model that does fit."""


@dataclass(frozen=True)
class Forecast:
    fit_seconds: tuple[float, float]
    """For one fit, or a scorer's trial: learning, and coding every sentence."""
    seconds: float
    memory: int
    disk: int

    @property
    def summary(self) -> str:
        return (
            f"About {duration(self.seconds)}, {size(self.memory)} of memory and "
            f"{size(self.disk)} of disk."
        )


def together(forecasts: Sequence[Forecast]) -> Forecast:
    """Of trainings that run one after another."""
    seconds, disk = sum(own.seconds for own in forecasts), sum(own.disk for own in forecasts)
    return replace(
        forecasts[0], seconds=seconds, memory=max(f.memory for f in forecasts), disk=disk
    )


def default_base(
    model: ModelKind, recipe: Recipe, language: Language, computer: Computer | None
) -> str:
    """The best listed model for the language that this computer can train in reasonable time."""
    if model.family is None:
        return ""
    models = catalogue.suitable(model.family, language)
    settings = preset(model, recipe)
    if model.family is Family.BERT and not settings.recommended:
        return next(each.name for each in models if each.published)
    usable = [
        each.name
        for each in models
        if (computer and computer.device is not Device.CPU)
        or each.shape.parameters < _LARGEST_FOR_A_PROCESSOR
        if not computer or fit_to(each.shape, settings, computer)
    ]
    here = [name for name in usable if model.family is Family.LLAMA and catalogue.downloaded(name)]
    return [*here, *usable, models[-1].name][0]


def recipe_settings(
    model: ModelKind, recipe: Recipe, base: str, scorer: bool = False
) -> TrainSettings:
    settings, listed = preset(model, recipe, base, scorer), catalogue.listed(base)
    if settings.recommended and model is ModelKind.BERT and listed:
        # A narrow network needs larger steps.
        return replace(settings, learning_rate=settings.learning_rate * 768 / listed.shape.width)
    return settings


def fit_to(shape: Shape, settings: TrainSettings, computer: Computer) -> TrainSettings | None:
    return footprint.fitted(shape, settings, computer, footprint.has_four_bit())


def within_memory(settings: TrainSettings, computer: Computer, language: Language) -> TrainSettings:
    """With 4-bit loading and gradient checkpointing decided."""
    shape, family = catalogue.shape_of(settings.base), settings.model.family
    if shape.family is not family:
        kind = "BERT-like model" if family is Family.BERT else "model of the Llama family"
        raise UserError(f"{settings.model.label} needs a {kind}, and {settings.base} is not one.")
    install = "install the extra with “python3 start.py four-bit”"
    if settings.four_bit is Switch.ON and not footprint.has_four_bit():
        raise UserError(f"For loading in 4 bits, {install}.")
    if fitted := fit_to(shape, settings, computer):
        return fitted
    thrifty = replace(settings, gradient_checkpointing=Switch.ON)
    message = (
        f"{settings.base} needs {size(footprint.memory_needed(shape, thrifty, computer))} of "
        f"memory, and this computer can give it {size(footprint.memory_usable(computer))}."
    )
    if footprint.fitted(shape, settings, computer, four_bit_at_hand=True):
        message += f" It would fit in 4 bits: {install}."
    fitting = [
        m for m in catalogue.suitable(family, language) if fit_to(m.shape, settings, computer)
    ]
    instead = max(fitting, key=lambda model: model.bytes).name if fitting else None
    offer = f"{instead} fits." if instead else "Bag of words needs next to none."
    raise TooLarge(f"{message} {offer}", instead)


def forecast(
    study: Study,
    settings: TrainSettings,
    computer: Computer | None,
    snapshot: Snapshot,
    trials: Sequence[Trial],
    prompt_characters: float,
    scorers: int = 0,
) -> Forecast:
    """`scorers` is how many a trial has. Without a `computer`, a network's costs are left out."""
    work = _workload(study, settings, snapshot, trials[0], prompt_characters)
    codes = len(snapshot.final)
    number = len(trials) if scorers else len(fits(settings, codes, len(trials)))
    learning = coding = memory = 0.0
    disk = 8 * codes * len(trials) * len(snapshot.layout)
    if settings.recommended or not settings.model.family:
        learning, coding = workload.linear_seconds(settings, work, codes)
        held = work.everything.characters + work.epoch.characters
        memory = _LINEAR_MEMORY + _LINEAR_BYTES_PER_CHARACTER * held
        disk += round(number * min(work.epoch.characters, 2e6) * (1 + codes))
    if settings.model.family and computer:
        shape = catalogue.shape_of(settings.base)
        work = replace(work, tokens_per_character=_token_rate(settings.base, _sample(study)))
        neural = workload.neural_seconds(shape, settings, computer, work)
        passes = codes if scorers else 1
        learning += passes * neural[0] + max(scorers - passes, 0) * workload.loading_seconds(shape)
        coding += passes * neural[1]
        memory = footprint.memory_needed(shape, settings, computer)
        disk += footprint.disk_needed(shape, settings, computer, scorers or number)
        disk += 4 * shape.parameters * (settings.keeps_its_base)
    # Of a scorer's trials only the first scores every answer.
    applying = coding * (2 - 1 / number if scorers else number)
    seconds = _STARTING[bool(settings.model.family)] + number * learning + applying
    seconds += _LEXICON * (settings.spelling is not Switch.OFF)
    return Forecast((learning or 1, coding or 1), seconds, round(memory), disk)


def check_disk(study: Study, needed: int) -> None:
    with explained_file_errors(study.folder):
        free = shutil.disk_usage(study.folder).free
    if needed > free:
        raise UserError(
            f"The trained models need {size(needed)}, and the study’s disk has {size(free)} free. "
            "Make room, or choose fewer trials or codes."
        )


def _workload(
    study: Study, settings: TrainSettings, snapshot: Snapshot, trial: Trial, prompt: float
) -> Workload:
    lengths, rows = _lengths(study), snapshot.layout
    taught = np.where(rows.within(trial.training), snapshot.final, UNREAD)

    def amount(chosen: Flags) -> Amount:
        return Amount(int(chosen.sum()), int(lengths[chosen].sum()))

    epoch = amount((taught != UNREAD).any(axis=0))
    if settings.model.family and not (settings.recommended or settings.scorer):
        # Balanced batches hold more of the sentences with the code, which tend to be longer.
        mean = np.mean([lengths[own == label].mean() for own in taught for label in (0, 1)])
        sentences = float((taught != UNREAD).sum(axis=1).mean())
        epoch = Amount(sentences, sentences * float(mean))
    everything = amount(np.ones(len(rows), bool))
    return Workload(epoch, amount(rows.within(trial.validation)), everything, prompt)


@cached(Change.SEGMENTS)
def _lengths(study: Study) -> Ints:
    return np.array([len(text) for text in documents.texts(study)], np.int64)


@cached(Change.SEGMENTS)
def _sample(study: Study) -> tuple[str, ...]:
    texts = documents.texts(study)
    return tuple(text[:2000] for text in texts[:: max(len(texts) // _SAMPLE, 1)])


def _token_rate(base: str, texts: tuple[str, ...]) -> float:
    try:
        return _measured_rate(catalogue.locate(base), texts)
    except UserError:
        return Workload.tokens_per_character


_measured_rate = cache(workload.tokens_per_character)
