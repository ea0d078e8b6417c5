"""Which sentences go through the network together."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from labcoder.domain.arrays import Ints

LENGTH_STEP = 8
"""Lengths are rounded up to this, since each distinct tensor shape costs cached memory."""


def balanced_batches(labels: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    """One epoch: as many draws as examples, with replacement, each class equally likely."""
    weights = 1 / np.bincount(labels)[labels]
    rows = rng.choice(len(labels), size=len(labels), p=weights / weights.sum())
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def by_length(lengths: Sequence[int], most_tokens: int, most_padding: int) -> Iterator[list[int]]:
    """Positions in `lengths`, longest first, grouped so that little is spent on padding."""
    group: list[int] = []
    padding = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        if group:
            width = lengths[group[0]]
            padding += width - lengths[row]
            if padding > most_padding or width * (len(group) + 1) > most_tokens:
                yield group
                group, padding = [], 0
        group.append(row)
    if group:
        yield group


def pad(
    sentences: Sequence[Sequence[int]], filler: int, limit: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask."""
    lengths = torch.tensor([len(sentence) for sentence in sentences])
    width = min(-(-int(lengths.max()) // LENGTH_STEP) * LENGTH_STEP, limit)
    ids = torch.tensor([[*row, *[filler] * (width - len(row))] for row in sentences])
    return ids, (torch.arange(width) < lengths[:, None]).long()
