"""Measuring this computer, by training a few layers with random weights."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers

from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import Device, Family, ModelKind, Precision, Recipe, preset
from labcoder.models.computer import Computer, Speed
from labcoder.models.neural.decoder import Decoder
from labcoder.models.neural.device import Hardware, choose_hardware
from labcoder.models.neural.encoder import Encoder
from labcoder.models.neural.network import Body, Network, Passage
from labcoder.models.neural.optimiser import Optimiser
from labcoder.models.neural.steps import Course, Steps
from labcoder.models.shape import Shape

_WIDTHS = {Device.CPU: (384, 768), Device.MPS: (384, 1536), Device.CUDA: (768, 3072)}
_LAYERS, _WORDS, _REPEATS = 3, 64, 5
_LENGTHS = (12, 15, 18, 20, 22, 24, 25, 27, 29, 31, 33, 35, 38, 41, 44, 49)
"""A usual batch of sentences."""


def rehearse(device: Device, precision: Precision, on_progress: OnProgress) -> Computer:
    hardware = choose_hardware(device, precision)
    hardware.prepare()
    speeds = {}
    for done, family in enumerate(Family, start=1):
        small, large = (_speed(family, width, hardware) for width in _WIDTHS[hardware.device])
        speeds[family] = small, large
        on_progress(done / len(Family))
    return Computer(
        hardware.device, hardware.precision, hardware.description, hardware.memory, speeds
    )


def _speed(family: Family, width: int, hardware: Hardware) -> Speed:
    heads, is_llama = width // 64, family is Family.LLAMA
    inner, key_heads = (3 * width, heads // 3) if is_llama else (4 * width, heads)
    shape = Shape(family, _LAYERS, width, inner, heads, key_heads, _WORDS)
    network = Network(_random_body(shape, hardware), torch.nn.Linear(width, 2))
    optimiser = Optimiser(network.learning_weights(), 0)
    network.narrow()
    passages = [Passage(tuple(range(length)), ((0, length),)) for length in _LENGTHS]
    course = Course(passages, [np.zeros((1, 1), np.int64)] * len(passages), [2], [], 0)

    network.train()
    steps = Steps(network, optimiser, course)

    def step(sentences: int) -> float:
        return _seconds(partial(steps.take, np.arange(sentences), 1e-5, 0), hardware)

    with closing(steps):
        one, whole = step(1), step(len(passages))
    asking = step(1) if hardware.device is Device.CUDA else 0
    per_token = max(whole - one, 0) / sum(_LENGTHS[1:])
    network.eval()
    # Prediction has larger passes than training.
    times = 2 if hardware.device is Device.CPU else 4
    with torch.no_grad():
        read = _seconds(partial(network, passages * times), hardware) / (times * sum(_LENGTHS))
    fixed = max(one - per_token * _LENGTHS[0], 0)
    seconds = fixed, per_token, read, asking
    return Speed(shape.layer_parameters, *(each / _LAYERS for each in seconds))


def config_of(shape: Shape) -> Any:
    return transformers.AutoConfig.for_model(
        shape.family.value,
        num_hidden_layers=shape.layers,
        hidden_size=shape.width,
        intermediate_size=shape.inner,
        num_attention_heads=shape.heads,
        num_key_value_heads=shape.key_heads,
        vocab_size=shape.vocabulary,
    )


def _random_body(shape: Shape, hardware: Hardware) -> Body:
    config = config_of(shape)
    if shape.family is Family.BERT:
        return Encoder(transformers.AutoModel.from_config(config, dtype=torch.float32), hardware)
    model = transformers.AutoModel.from_config(config, dtype=hardware.dtype)
    body = Decoder(model.to(hardware.device.value), hardware)
    body.add_adapters(preset(ModelKind.LLAMA, Recipe.PUBLISHED))
    return body


def _seconds(work: Callable[[], object], hardware: Hardware) -> float:
    times = []
    for _ in range(1 + _REPEATS):
        started = time.perf_counter()
        work()
        hardware.wait()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])
