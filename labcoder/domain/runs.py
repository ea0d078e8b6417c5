"""What a training is asked to do, and what it leaves behind."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from labcoder.domain.errors import UserError

THRESHOLD = 0.5
MAX_TRIALS = 5
MAX_SEED = 2**31 - 1


class ModelKind(StrEnum):
    BAG_OF_WORDS = "bow"
    BERT = "bert"

    @property
    def label(self) -> str:
        return {"bow": "Bag of words", "bert": "BERT"}[self.value]


class Recipe(StrEnum):
    PUBLISHED = "published"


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
    """The defaults are the published recipe's."""

    model: ModelKind
    recipe: Recipe = Recipe.PUBLISHED
    trials: int = MAX_TRIALS
    seed: int = 0
    inverse_penalty: float = 1.0
    """Bag of words: C of the logistic regression."""
    base: str = "google-bert/bert-base-uncased"
    device: Device = Device.AUTO
    precision: Precision = Precision.AUTO
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 5e-5

    def __post_init__(self) -> None:
        if not 1 <= self.trials <= MAX_TRIALS:
            raise UserError(f"The number of trials must be between 1 and {MAX_TRIALS}.")
        check_seed(self.seed)
        for name in ("inverse_penalty", "epochs", "batch_size", "learning_rate"):
            if not 0 < getattr(self, name) < math.inf:
                raise UserError(f"The setting {name} must be a number above 0.")


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise UserError(f"The seed must be a whole number from 0 to {MAX_SEED}.")


@dataclass(frozen=True)
class Trial:
    """One trial's seed and its division of the documents outside the hold-out."""

    seed: int
    training: tuple[int, ...]
    validation: tuple[int, ...]


@dataclass(frozen=True)
class Resources:
    seconds: float
    """Fitting alone, summed over codes and trials."""
    parameters: int
    device: str
    peak_memory: int
    versions: Mapping[str, str]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    """Such as bow-1: what a user calls it, and the name of its folder."""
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

    @property
    def base(self) -> str | None:
        return None if self.settings.model is ModelKind.BAG_OF_WORDS else self.settings.base

    @property
    def title(self) -> str:
        return f"{self.settings.model.label} ({self.name})"
