"""The training loop."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from labcoder.domain.arrays import Ints
from labcoder.domain.errors import UserError
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import OnStep
from labcoder.models.neural.checkpoints import Checkpoints, Standing
from labcoder.models.neural.network import Network
from labcoder.models.neural.optimiser import Optimiser
from labcoder.models.neural.steps import Course, Steps

WARM_UP = 0.1
"""Of the recommended recipes."""
PATIENCE = 2
"""Checks without a better validation loss, after which training stops."""


@dataclass(frozen=True)
class EarlyStopping:
    validation_loss: Callable[[], float]
    steps: Sequence[int]
    """After which to check."""


def balanced_batches(labels: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    """One epoch: as many draws as examples, with replacement, each class equally likely."""
    weights = 1 / np.bincount(labels)[labels]
    rows = rng.choice(len(labels), size=len(labels), p=weights / weights.sum())
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def shuffled_batches(sizes: Sequence[int], settings: TrainSettings, seed: int) -> list[Ints]:
    """Every epoch's. `sizes` says how many labelled segments each passage brings to a batch."""
    assert settings.epochs
    rng, batches = np.random.default_rng(seed), []
    for _ in range(settings.epochs):
        order = rng.permutation(len(sizes))
        batch_of = (np.cumsum(np.array(sizes)[order]) - 1) // settings.batch_size
        batches += np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
    return batches


def paces(names: Iterable[str], spread: float) -> dict[str, float]:
    """For each weight: `spread` in the head, 1 in the last layer, and from there less by a fixed
    factor for each layer, down to 1 / `spread` in the word vectors."""
    layers = {name: re.search(r"\.layers?\.(\d+)\.", name) for name in names}
    depth = max((int(layer[1]) + 1 for layer in layers.values() if layer), default=1)

    def height(name: str) -> float:
        if layer := layers[name]:
            return (int(layer[1]) + 1) / depth - 1
        return 1 if name.startswith("head.") else -1 if "embed" in name else 0

    return {name: spread ** height(name) for name in layers}


def train(
    network: Network,
    course: Course,
    settings: TrainSettings,
    on_step: OnStep,
    checkpoint: Path | None = None,
    stopping: EarlyStopping | None = None,
) -> float | None:
    """AdamW with a rate that falls linearly to zero, and clipping at 1.

    With `stopping`, it ends on the weights with the lowest validation loss, and returns that loss.
    """
    total = len(course.batches)
    tokens = (token for passage in course.passages for token in passage.ids)
    with network.body.learning(tokens), ExitStack() as stack:
        weights = network.learning_weights()
        optimiser = Optimiser(weights, settings.weight_decay, paces(weights, settings.rate_spread))
        network.narrow()
        best = {name: each.detach().clone() for name, each in weights.items() if stopping}
        checkpoints = Checkpoints(checkpoint, optimiser.state() | best)
        standing = checkpoints.restore()
        optimiser.restored()
        network.train()
        steps = stack.enter_context(closing(Steps(network, optimiser, course)))
        while standing.step < total and standing.worse < PATIENCE:
            step = standing.step
            rising = (step + 1) / max(course.warm_up * total, 1)
            rate = settings.learning_rate * min(rising, 1 - step / total)
            # Seeded by the step, so that a checkpoint needs no random state.
            seed = int(np.random.SeedSequence([course.seed, step]).generate_state(1)[0])
            loss = steps.take(course.batches[step], rate, seed)
            if not math.isfinite(loss):
                raise UserError("Training became unstable. Try again with a lower learning rate.")
            standing.step += 1
            if stopping and standing.step in stopping.steps:
                network.eval()
                if _improved(standing, stopping.validation_loss()):
                    _copy(weights, into=best)
                network.train()
            checkpoints.save_when_due(standing)
            on_step(standing.step / total, loss)
        _copy(best, into=weights)
        network.eval()
    return standing.best_loss


def _improved(standing: Standing, loss: float) -> bool:
    better = standing.best_loss is None or loss < standing.best_loss
    standing.worse = 0 if better else standing.worse + 1
    standing.best_loss = loss if better else standing.best_loss
    return better


@torch.no_grad()
def _copy(source: Mapping[str, torch.Tensor], into: Mapping[str, torch.Tensor]) -> None:
    for name in source.keys() & into.keys():
        into[name].copy_(source[name])
