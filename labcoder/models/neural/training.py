"""The training loop."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch

from labcoder.domain.arrays import Ints
from labcoder.domain.errors import UserError
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import OnStep
from labcoder.models.neural.batching import balanced_batches

Passes = Callable[[Sequence[Sequence[int]]], Iterable[tuple[list[int], torch.Tensor]]]
"""Runs sentences through a network a few at a time, yielding their positions and logits."""


def train(
    network: torch.nn.Module,
    passes: Passes,
    sentences: Sequence[Sequence[int]],
    labels: Ints,
    settings: TrainSettings,
    seed: int,
    on_step: OnStep,
) -> None:
    """Balanced batches, AdamW with a rate that falls linearly to zero, and clipping at 1."""
    rng = np.random.default_rng(seed)
    batches = [
        batch
        for _ in range(settings.epochs)
        for batch in balanced_batches(labels, settings.batch_size, rng)
    ]
    optimiser = torch.optim.AdamW(
        network.parameters(), lr=settings.learning_rate, weight_decay=0, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / len(batches))
    network.train()
    for step, batch in enumerate(batches, start=1):
        loss = accumulate_gradients(passes, [sentences[row] for row in batch], labels[batch])
        if not math.isfinite(loss):
            raise UserError("Training became unstable. Try again with a lower learning rate.")
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        on_step(step / len(batches), loss)
    network.eval()


def accumulate_gradients(passes: Passes, sentences: Sequence[Sequence[int]], labels: Ints) -> float:
    """Add the gradient of a batch's mean cross-entropy, and return that loss."""
    total = 0.0
    for rows, logits in passes(sentences):
        truth = torch.as_tensor(labels[rows], device=logits.device)
        loss = torch.nn.functional.cross_entropy(logits, truth, reduction="sum") / len(sentences)
        loss.backward()
        total += loss.item()
    return total
