"""What a training is asked to do, and what it leaves behind."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PureWindowsPath

from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError

THRESHOLD = 0.5
MAX_TRIALS = 5
MAX_FOLDS = 20
MAX_SEED = 2**31 - 1


class Family(StrEnum):
    """Of pretrained models."""

    BERT = "bert"
    LLAMA = "llama"


class Recipe(StrEnum):
    RECOMMENDED = "recommended"
    PUBLISHED = "published"


class ModelKind(StrEnum):
    BAG_OF_WORDS = "bow"
    BERT = "bert"
    LLAMA = "llama"
    PROMPTED = "llama-prompted"
    FEW_SHOT = "llama-few-shot"

    @property
    def label(self) -> str:
        labels = ("Bag of words", "BERT", "LLaMA", "Prompted LLaMA", "Few-shot LLaMA")
        return labels[list(ModelKind).index(self)]

    @property
    def family(self) -> Family | None:
        return None if self is ModelKind.BAG_OF_WORDS else Family(self.value.split("-")[0])

    @property
    def has_prompt(self) -> bool:
        """These exist only as published."""
        return self in (ModelKind.PROMPTED, ModelKind.FEW_SHOT)


class Switch(StrEnum):
    AUTO = "auto"
    ON = "on"
    OFF = "off"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


class Precision(StrEnum):
    AUTO = "auto"
    FP32 = "fp32"
    BF16 = "bf16"


@dataclass(frozen=True)
class TrainSettings:
    """Start from `preset`. The defaults here are what runs stored without a setting ran with."""

    model: ModelKind
    recipe: Recipe = Recipe.PUBLISHED
    trials: int = MAX_TRIALS
    folds: int | None = None
    """Cross-validation, with one trial for each fold."""
    seed: int = 0
    inverse_penalty: float = 1.0
    """Bag of words: C of the logistic regression."""
    context: Switch = Switch.AUTO
    """Recommended recipes: whether neighbours and position are read. Auto asks validation."""
    base: str = "google-bert/bert-base-uncased"
    device: Device = Device.AUTO
    precision: Precision = Precision.AUTO
    epochs: int | None = 3
    """None until it is set from the number of labels."""
    batch_size: int = 16
    learning_rate: float = 5e-5
    rate_spread: float = 1.0
    """The rate is multiplied by this in the head, and divided by it in the word vectors."""
    weight_decay: float = 0.0
    window_tokens: int = 320
    lora_rank: int = 16
    lora_alpha: int = 8
    lora_dropout: float = 0.05
    four_bit: Switch = Switch.AUTO
    gradient_checkpointing: Switch = Switch.AUTO
    scorer: bool = False
    """It scores answers on their items' scales, and does not code sentences."""
    spelling: Switch = Switch.OFF
    """Scorers: whether their input is corrected. Auto asks the bag of words whether that helps."""
    task_in_input: Switch = Switch.OFF
    """Published scorers: whether an instruction, the task and examples precede each answer."""

    def __post_init__(self) -> None:
        if not 1 <= self.trials <= MAX_TRIALS:
            raise UserError(f"The number of trials must be between 1 and {MAX_TRIALS}.")
        if self.folds is not None and not 2 <= self.folds <= MAX_FOLDS:
            raise UserError(f"The number of folds must be between 2 and {MAX_FOLDS}.")
        check_seed(self.seed)
        for name in (
            *("inverse_penalty", "epochs", "batch_size", "learning_rate"),
            *("rate_spread", "window_tokens", "lora_rank", "lora_alpha"),
        ):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise UserError(f"The setting {name} must be a number above 0.")
        for name in ("weight_decay", "lora_dropout"):
            if not 0 <= getattr(self, name) < 0.99:
                raise UserError(f"The setting {name} must be at least 0 and below 0.99.")

    @property
    def recommended(self) -> bool:
        """A recommended model learns all codes at once, a published one a single yes/no code."""
        return self.recipe is Recipe.RECOMMENDED

    @property
    def keeps_its_base(self) -> bool:
        """The published BERT scorer reads the end of a long answer with its base as it was."""
        return self.scorer and self.model is ModelKind.BERT and not self.recommended

    @property
    def title(self) -> str:
        plain = self.recommended or self.model.has_prompt
        return self.model.label if plain else f"{self.model.label} as published"


def preset(model: ModelKind, recipe: Recipe, base: str = "", scorer: bool = False) -> TrainSettings:
    settings = TrainSettings(model, Recipe.PUBLISHED if model.has_prompt else recipe, base=base)
    if model.family is Family.LLAMA:
        settings = replace(settings, epochs=5, learning_rate=1e-4, weight_decay=0.01)
    if model is ModelKind.FEW_SHOT:
        settings = replace(settings, trials=1)
    if settings.recommended:
        settings = replace(settings, epochs=None, batch_size=32)
    if settings.recommended and model is ModelKind.BERT and not scorer:
        settings = replace(settings, learning_rate=1e-4, rate_spread=5)
    if settings.recommended and model is ModelKind.LLAMA:
        settings = replace(settings, learning_rate=5e-4, lora_alpha=32)
    if scorer:
        # Only the first trial's scorer is kept, so more trials would give it less to learn from.
        spelling = Switch.AUTO if settings.recommended else Switch.ON
        settings = replace(settings, scorer=True, trials=1, spelling=spelling, batch_size=16)
    if scorer and model is ModelKind.BERT and not settings.recommended:
        settings = replace(settings, epochs=4, learning_rate=3e-5, batch_size=32)
    return settings


def base_name(base: str) -> str:
    """Of a folder only the last part, since a path can hold a person's name."""
    return base if re.fullmatch(r"\w[\w.-]*/[\w.-]+", base) else PureWindowsPath(base).name


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise UserError(f"The seed must be a whole number from 0 to {MAX_SEED}.")


@dataclass(frozen=True)
class Trial:
    """One trial's seed and its division of the documents outside the hold-out."""

    seed: int
    training: tuple[int, ...]
    validation: tuple[int, ...]
    test: tuple[int, ...] = ()
    """A fold that this trial is neither trained nor tuned on."""


@dataclass(frozen=True)
class Resources:
    seconds: float
    """Fitting alone, summed over codes and trials."""
    parameters: int
    device: str
    peak_memory: int
    versions: Mapping[str, str]
    notices: tuple[str, ...] = ()
    total_seconds: float | None = None
    """With loading the model and coding every sentence."""

    @property
    def seconds_in_all(self) -> float:
        """The fitting alone, where a run has recorded no more."""
        return self.total_seconds or self.seconds


@dataclass(frozen=True)
class Tuning:
    """What one trial chose on its validation documents for one code."""

    threshold: float = THRESHOLD
    context: bool = False
    linear_share: float | None = None
    """The bag of words' part in a blend."""


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    """Such as bow-1: its id on the command line, and the name of its folder."""
    finished: str
    settings: TrainSettings
    codes: Mapping[int, str]
    """Ids, and names at the time of training."""
    trials: tuple[Trial, ...]
    hold_out: tuple[int, ...]
    labelled: int
    """Labelled sentences that one model learned from, on average."""
    fingerprint: str
    resources: Resources
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """Of the codes that are not yes/no."""
    tunings: Mapping[int, tuple[Tuning, ...]] = field(default_factory=dict)
    """For each code and trial."""
    prompts: Mapping[int, str] = field(default_factory=dict)
    expected_seconds: float | None = None
    sealed: bool = False
    """Its hold-out results stay hidden until they are asked for."""
    label: str = ""
    """A name that the user gave it."""
    thresholds: Mapping[int, float] = field(default_factory=dict)
    """Those that the user set, by code."""
    language: Language | None = None
    """None stands for the study's."""
    scales: Mapping[int, Mapping[int, tuple[int, ...]]] = field(default_factory=dict)
    """A scorer's, by code and item: where the item's levels stand among the code's."""
    spelled_fits: tuple[int, int] = (0, 0)
    """How many of a scorer's fits read corrected spelling, and how many there were."""
    untested: tuple[int, ...] = ()
    """Segments that its adapted base had seen, and on which it is therefore never evaluated."""
    base_documents: tuple[int, ...] = ()
    """Those that its adapted base learned from."""

    @property
    def base(self) -> str | None:
        return base_name(self.settings.base) if self.settings.model.family else None

    def columns(self, code: int) -> int:
        """How many of the outputs' columns a code has."""
        levels = len(self.levels.get(code, PRESENCE_LEVELS))
        return levels + 1 if self.settings.scorer else 1 if levels == 2 else levels

    @property
    def title(self) -> str:
        return f"{self.label or self.settings.title} ({self.name})"


def wastes_validation(trials: Sequence[Trial]) -> bool:
    """Whether no trial learns from any validation document. The bag of words is then refitted on
    them. Where trials take turns, a refit would only widen the prevalence intervals."""
    checked = {document for trial in trials for document in trial.validation}
    return all(checked.isdisjoint(trial.training) for trial in trials)
