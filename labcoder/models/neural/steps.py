"""One step of training: a batch's loss, its gradient, and the update."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD
from labcoder.models.footprint import RECORDED_TOKENS
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.optimiser import Optimiser
from labcoder.models.neural.packing import Pack
from labcoder.models.neural.recording import Work, recorder

_SEGMENTS = 64
"""A recording's segments are filled up to a multiple of this, so that more batches share it."""


@dataclass(frozen=True)
class Course:
    """What a network learns from, and in which order."""

    passages: Sequence[Passage]
    labels: Sequence[Ints]
    """For each passage, a row for each segment and a column for each code."""
    levels: Sequence[int]
    """How many each code has. The head gives a logit for each."""
    batches: Sequence[Ints]
    seed: int
    warm_up: float = 0
    """The share of the steps over which the rate rises."""


def add_gradient(network: Network, course: Course, batch: Ints) -> float:
    """Add the gradient of a batch's mean cross-entropy over its labels, and return that loss."""
    judged = sum(int((course.labels[row] != UNREAD).sum()) for row in batch)
    losses = []
    for group in network.passes([len(course.passages[row].ids) for row in batch]):
        logits = network([course.passages[row] for row in batch[group]])
        labels = np.concatenate([course.labels[row] for row in batch[group]])
        truth = torch.as_tensor(labels, device=logits.device)
        loss = _summed_loss(logits, truth, course.levels) / judged
        loss.backward()
        losses.append(loss.detach())
    return float(torch.stack(losses).sum())


class Steps:
    """A card does a batch of sentences far sooner than Python can ask for it, so there a step is
    recorded for each shape of batch. Close it before the network's weights are replaced."""

    def __init__(self, network: Network, optimiser: Optimiser, course: Course) -> None:
        self._network, self._optimiser, self._course = network, optimiser, course
        self._record = recorder(network.hardware.device) if network.body.shares_rows else None
        self._recorded: dict[tuple[torch.Size, ...], tuple[Work, list[torch.Tensor]]] = {}
        self._rate, self._loss = (
            torch.zeros((), device=network.hardware.device.value) for _ in range(2)
        )
        network.passes.when_cramped = self.close

    def take(self, batch: Ints, rate: float, seed: int) -> float:
        """Returns the loss before the update."""
        retrying = self._network.passes.retrying
        if replay := retrying(partial(self._recording, batch)):
            torch.manual_seed(seed)
            self._rate.fill_(rate)
            replay()
            return float(self._loss)
        loss = retrying(partial(self._gradient, batch, seed))
        self._optimiser.step(rate)
        return loss

    def close(self) -> None:
        """Frees the recordings' memory. Later steps do without."""
        self._record = self._network.passes.when_cramped = None
        self._recorded.clear()

    def _gradient(self, batch: Ints, seed: int) -> float:
        self._optimiser.forget_gradient()
        torch.manual_seed(seed)
        return add_gradient(self._network, self._course, batch)

    def _recording(self, batch: Ints) -> Work | None:
        """With this batch in its inputs."""
        if not self._record or not (given := self._inputs(batch)):
            return None
        shapes = tuple(each.shape for each in given)
        if shapes not in self._recorded:
            replay = self._record(partial(self._trial, given), partial(self._whole, given))
            if not replay:
                self.close()
                return None
            self._recorded[shapes] = replay, given
        replay, inputs = self._recorded[shapes]
        torch._foreach_copy_(inputs, given)
        return replay

    def _inputs(self, batch: Ints) -> list[torch.Tensor] | None:
        passages = [self._course.passages[row] for row in batch]
        if sum(len(own.ids) for own in passages) > RECORDED_TOKENS:
            return None
        packed, spans = self._network.lay_out(passages)
        labels = np.concatenate([self._course.labels[row] for row in batch])
        more = ((0, -len(spans) % _SEGMENTS), (0, 0))
        filled = np.pad(spans, more, "edge"), np.pad(labels, more, constant_values=UNREAD)
        on_device = (torch.as_tensor(each, device=packed.ids.device) for each in filled)
        return [packed.ids, packed.positions, packed.owners, *on_device]

    def _trial(self, inputs: Sequence[torch.Tensor]) -> None:
        self._backward(*inputs)
        self._optimiser.forget_gradient()

    def _whole(self, inputs: Sequence[torch.Tensor]) -> None:
        self._backward(*inputs)
        self._optimiser.step(self._rate)

    def _backward(self, *inputs: torch.Tensor) -> None:
        ids, positions, owners, spans, truth = inputs
        logits = self._network.of_means(Pack(ids, positions, owners, ()), spans)
        loss = _summed_loss(logits, truth, self._course.levels) / (truth != UNREAD).sum()
        loss.backward()
        self._loss.copy_(loss.detach())


def _summed_loss(logits: torch.Tensor, truth: torch.Tensor, levels: Sequence[int]) -> torch.Tensor:
    # Picking by a mask, since CUDA has no repeatable kernel for the usual cross-entropy.
    chances = [
        own.log_softmax(1) * (label == torch.arange(own.shape[1], device=own.device))
        for own, label in zip(logits.split(levels, 1), truth.split(1, 1), strict=True)
    ]
    return -torch.cat(chances, 1).sum()
