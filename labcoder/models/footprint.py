"""How much memory and disk a neural model needs, and how to make it fit."""

from dataclasses import replace
from importlib.util import find_spec

from labcoder.domain.runs import Device, Family, ModelKind, Precision, Switch, TrainSettings
from labcoder.models.computer import Computer
from labcoder.models.shape import Shape

PASS_TOKENS = {Device.CPU: 1536, Device.MPS: 2048, Device.CUDA: 4096}
"""The most that go through a network at once."""
RECORDED_TOKENS = 2048
"""The most in a step that is recorded on a card."""
_USABLE = {Device.CPU: 0.75, Device.MPS: 0.9, Device.CUDA: 0.95}
"""The rest is left to the system and to other programs."""
_PROGRAM = 8e8
_CPU_SLACK = 2.4
"""Batches of changing shape leave holes in a processor's heap; measured on BERT base."""
_SENTENCE_TOKENS = 48
_USED_WORDS = 12_000
_FOUR_BITS = 0.57
"""Bytes for a weight, with its share of a block's scale."""
_LEARNING = 16
"""Bytes for a weight that learns: itself, its gradient, and AdamW's two means."""


def memory_needed(shape: Shape, settings: TrainSettings, computer: Computer) -> int:
    size = _bytes_per_value(computer)
    layers, row = shape.layers * shape.layer_parameters, 128
    if settings.recommended:
        row = settings.window_tokens
    if shape.family is Family.BERT:
        weights = 4 * shape.word_parameters
        token = shape.width * (8 * size + 16) + size * (2 * shape.inner + 3 * shape.heads * row)
    else:
        weights = round(layers * (_FOUR_BITS if settings.four_bit is Switch.ON else size))
        weights += size * shape.word_parameters
        token = size * (14 * shape.width + 3 * shape.inner + 2 * shape.heads * row)
    most, slack = PASS_TOKENS[computer.device], _CPU_SLACK if computer.device is Device.CPU else 1
    if settings.model is ModelKind.FEW_SHOT:
        keys = 4 * size * shape.layers * shape.width * shape.key_heads // shape.heads
        replying = size * shape.word_parameters + slack * most * (token + 4 * keys)
        return round(_PROGRAM + weights + replying)
    kept = token * shape.layers
    if settings.gradient_checkpointing is Switch.ON:
        kept = token + 4 * shape.width * shape.layers
    activations = slack * max(
        kept * min(most, settings.batch_size * _SENTENCE_TOKENS), token * most
    )
    learning = _learning_parameters(shape, settings) * (_LEARNING + size * settings.recommended)
    return round(_PROGRAM + weights + learning + activations)


def memory_usable(computer: Computer) -> int:
    return round(_USABLE[computer.device] * computer.memory)


def fitted(
    shape: Shape, settings: TrainSettings, computer: Computer, four_bit_at_hand: bool
) -> TrainSettings | None:
    """The settings with the fewest savings that fit. Those that change no result come first."""

    def options(switch: Switch, possible: bool) -> tuple[Switch, ...]:
        if not possible:
            return (Switch.OFF,)
        return (Switch.OFF, Switch.ON) if switch is Switch.AUTO else (switch,)

    learns = settings.model is not ModelKind.FEW_SHOT
    for four_bit in options(settings.four_bit, shape.family is Family.LLAMA and four_bit_at_hand):
        for recompute in options(settings.gradient_checkpointing, learns):
            trying = replace(settings, four_bit=four_bit, gradient_checkpointing=recompute)
            if memory_needed(shape, trying, computer) <= memory_usable(computer):
                return trying
    return None


def has_four_bit() -> bool:
    return find_spec("bitsandbytes") is not None


def disk_needed(shape: Shape, settings: TrainSettings, computer: Computer, fits: int) -> int:
    """For the weights of every fit, and for two checkpoints while one replaces the other."""
    if settings.model is ModelKind.FEW_SHOT:
        return 0
    size, learning = _bytes_per_value(computer), _learning_parameters(shape, settings)
    each = size * learning + (4 * shape.word_parameters if shape.family is Family.BERT else 0)
    return fits * each + 2 * learning * (12 + size * settings.recommended)


def _learning_parameters(shape: Shape, settings: TrainSettings) -> int:
    if shape.family is Family.LLAMA:
        return shape.adapter_parameters(settings.lora_rank)
    return shape.layers * shape.layer_parameters + min(shape.vocabulary, _USED_WORDS) * shape.width


def _bytes_per_value(computer: Computer) -> int:
    return 2 if computer.precision is Precision.BF16 else 4
