"""How much work a training is, and how long this computer will take over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.runs import Device, ModelKind, Switch, TrainSettings
from labcoder.models.computer import Computer
from labcoder.models.footprint import RECORDED_TOKENS
from labcoder.models.shape import Shape

REHEARSAL_ROW = 96
"""How wide the rows were when the computer was measured."""
_WANTED_STEPS, _SCORER_STEPS = 350, 600
_CHARACTERS_PER_TOKEN = 4.2
_REAL_LIFE = 1.4
"""The rehearsal repeats one batch on weights that stay in the cache. Real runs on a processor took
this much longer."""
_LOADED_PER_SECOND = 2e8
_RECOMPUTING_COST = 1.35
_FOUR_BIT_COST = {Device.CUDA: 1.3, Device.MPS: 2.0, Device.CPU: 2.0}


@dataclass(frozen=True)
class Amount:
    """Of text."""

    sentences: float
    characters: float


@dataclass(frozen=True)
class Workload:
    """Of one fit."""

    epoch: Amount
    validation: Amount
    everything: Amount
    prompt_characters: float = 0
    tokens_per_character: float = 1 / _CHARACTERS_PER_TOKEN

    def tokens(self, amount: Amount, framing: int) -> float:
        return amount.characters * self.tokens_per_character + amount.sentences * framing


def recommended_epochs(labelled: float, batch_size: int) -> int:
    """Enough for some hundreds of steps, which a network needs however few the labels."""
    return min(max(math.ceil(_WANTED_STEPS * batch_size / max(labelled, 1)), 2), 10)


def scorer_epochs(answers: float, batch_size: int) -> int:
    return min(max(math.ceil(_SCORER_STEPS * batch_size / max(answers, 1)), 3), 10)


def validation_checks(epochs: int) -> list[float]:
    """The shares of a recommended training after which validation is asked whether to go on."""
    checks = min(epochs, 4)
    return [0.5 + 0.5 * check / checks for check in range(checks + 1)]


def tokens_per_character(folder: Path, texts: Sequence[str]) -> float:
    from tokenizers import Tokenizer  # Slow to import.

    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # It raises nothing narrower. The worker says what is wrong with a tokenizer, if anything is.
    except Exception:
        return 1 / _CHARACTERS_PER_TOKEN
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokens = sum(len(tokenizer.encode(text, add_special_tokens=False)) for text in texts)
    return tokens / max(sum(map(len, texts)), 1)


def linear_seconds(settings: TrainSettings, work: Workload, codes: int) -> tuple[float, float]:
    """For fitting and for prediction, at a pace that any computer of the last ten years has."""
    if settings.scorer:
        learning = (1 + (settings.spelling is Switch.AUTO)) * 8e-6 * work.epoch.characters
        return learning * codes, 4e-6 * work.everything.characters
    if not settings.recommended:
        return 4e-7 * work.epoch.characters, 1e-7 * work.everything.characters
    return (1e-6 + 4e-7 * codes) * work.epoch.characters, 5e-7 * work.everything.characters


def loading_seconds(shape: Shape) -> float:
    return 1 + shape.parameters / _LOADED_PER_SECOND


def neural_seconds(
    shape: Shape, settings: TrainSettings, computer: Computer, work: Workload
) -> tuple[float, float]:
    """For fitting, with loading the model, and for prediction."""
    speed = computer.speed(shape.family, shape.layer_parameters)
    depth = shape.layers * _REAL_LIFE
    prompt = work.prompt_characters * work.tokens_per_character
    in_windows = settings.recommended and not settings.scorer
    row = settings.window_tokens * 0.85 if in_windows else REHEARSAL_ROW + prompt
    # Attention costs about as much as the rest of a layer in rows 1.5 times as wide as the model.
    attention = (1.5 * shape.width + row) / (1.5 * shape.width + REHEARSAL_ROW)
    # Where one token stands for a sentence, most of the last layer is skipped.
    layers = attention * (depth - (0 if settings.recommended else 0.75 * _REAL_LIFE))
    four_bit = _FOUR_BIT_COST[computer.device] if settings.four_bit is Switch.ON else 1
    layers *= four_bit
    loading = loading_seconds(shape)
    if settings.model is ModelKind.FEW_SHOT:
        # A reply takes two or three passes of a token each, which cost what several would.
        return loading, layers * speed.read * work.tokens(work.everything, 10)
    assert settings.epochs
    framing = 1 if settings.recommended else 2 * (settings.model is ModelKind.BERT)
    steps = settings.epochs * math.ceil(work.epoch.sentences / settings.batch_size)
    learned = settings.epochs * work.tokens(work.epoch, framing) + steps * prompt
    # The prompt has a pass of its own.
    passes = steps * (1.5 if prompt else 1)
    learning = depth * passes * speed.step + layers * learned * speed.learn
    if not shape.shares_rows or learned > steps * RECORDED_TOKENS:
        learning = max(learning, shape.layers * passes * speed.asking * four_bit)
    learning *= _RECOMPUTING_COST if settings.gradient_checkpointing is Switch.ON else 1
    checks = len(validation_checks(settings.epochs)) if in_windows else 0
    read = checks * work.tokens(work.validation, framing)
    fitting = loading + learning + layers * read * speed.read
    return fitting, layers * speed.read * work.tokens(work.everything, framing)
