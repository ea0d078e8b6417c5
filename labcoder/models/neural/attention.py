"""Attention over packed rows, and the dropout that it and the layers around it use."""

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

_LEVELS = 2**16

Turn = tuple[torch.Tensor, torch.Tensor]
"""Rotary positions, in which each half of a head's features is turned against the other."""


def dropout(values: torch.Tensor, share: float) -> torch.Tensor:
    """On a CPU, drawing torch's random numbers would take a tenth of a step."""
    if not share or values.device.type != "cpu":
        return torch.nn.functional.dropout(values, share) if share else values
    # Seeded from torch, whose state gradient checkpointing restores. One draw serves four values.
    draws = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-values.numel() // 4))
    noise = torch.from_numpy(draws.view(np.int16)[: values.numel()]).view(values.shape)
    # Clamping gives the 0 or 1 of a comparison, at a fraction of the cost of a boolean tensor.
    last_dropped = round(share * _LEVELS) - _LEVELS // 2 - 1
    kept = noise.clamp_(last_dropped, last_dropped + 1).sub_(last_dropped).to(values.dtype)
    return (values * kept).mul_(1 / (1 - share))


class Dropout(torch.nn.Dropout):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return dropout(input, self.p if self.training else 0)


def as_bias(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """What to add to attention scores, from who may see whom: rows by queries by keys."""
    return torch.where(visible, 0, -torch.inf).to(dtype)[:, None]


def split_heads(values: torch.Tensor, rows: int, size: int) -> torch.Tensor:
    """From tokens by features to rows by heads by columns by features."""
    return values.view(rows, len(values) // rows, -1, size).transpose(1, 2)


def turn_of(cos: torch.Tensor, sin: torch.Tensor) -> Turn:
    first, second = sin.chunk(2, -1)
    return cos[:, None], torch.cat([-first, second], -1)[:, None]


def turned(heads: torch.Tensor, turn: Turn) -> torch.Tensor:
    return torch.addcmul(heads * turn[0], heads.roll(heads.shape[-1] // 2, -1), turn[1])


def attend(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, bias: torch.Tensor, drop: float
) -> torch.Tensor:
    """Returns tokens by features. Keys and values may have fewer heads than the queries."""
    if (times := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(times, 1), value.repeat_interleave(times, 1)
    if query.device.type == "cpu" and (drop or value.requires_grad):
        # The fused CPU kernel has no dropout, and its backward pass is slow on narrow rows.
        scores = torch.add(bias, query @ key.mT, alpha=query.shape[-1] ** -0.5)
        mixed = dropout(scores.softmax(-1), drop) @ value
    else:
        mixed = scaled_dot_product_attention(query, key, value, bias, drop)
    return mixed.transpose(1, 2).flatten(2).flatten(0, 1)
