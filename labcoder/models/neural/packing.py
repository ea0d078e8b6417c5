"""Laying texts side by side in rows, so that next to nothing is computed on padding.

A row is only a few sentences wide, since attention costs the square of its width. Each text starts
again at position 0, and a mask keeps it from seeing its neighbours.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from labcoder.domain.runs import Device

FILLER, SHARED = -1, -2
"""Owners of the gaps in a row, and of a prompt that all texts may see."""
_ATTENTION_COST = 1 / 1200
"""What one more column adds to the cost of every token in a row, as profiled on BERT base."""
_WIDEST = 160


@dataclass(frozen=True)
class Pack:
    """Each tensor has a row for each row of the pack."""

    ids: torch.Tensor
    positions: torch.Tensor
    owners: torch.Tensor
    """The number of the text that a token belongs to."""
    starts: Sequence[int]
    """Where each text begins, with the rows laid end to end."""

    @property
    def together(self) -> torch.Tensor:
        """Whether two tokens of a row belong to the same text: rows by columns by columns."""
        return self.owners[:, :, None] == self.owners[:, None]


def pack(texts: Sequence[Sequence[int]], device: Device, share_rows: bool = True) -> Pack:
    lengths = [len(text) for text in texts]
    # Each distinct shape costs cached memory, and on an accelerator a fuller row gains little.
    step = 8 if device is Device.CPU else 64
    narrowest = -(-max(lengths) // step) * step
    if share_rows:
        widths = range(narrowest, max(narrowest, _WIDEST) + 1, step)
        layouts = (_first_fit(lengths, width) for width in widths)
        rows, width, starts = min(layouts, key=lambda x: x[0] * x[1] * (1 + x[1] * _ATTENTION_COST))
    else:
        rows, width = len(texts), max(lengths)
        starts = list(range(0, rows * width, width))
    table = np.zeros((3, rows * width), np.int64)
    table[2] = FILLER
    for owner, (start, text) in enumerate(zip(starts, texts, strict=True)):
        place = slice(start, start + len(text))
        table[0, place], table[1, place], table[2, place] = text, np.arange(len(text)), owner
    ids, positions, owners = torch.from_numpy(table).view(3, rows, width).to(device.value)
    return Pack(ids, positions, owners, starts)


def in_passes(
    lengths: Sequence[int], most_tokens: int, most_padding: float = np.inf
) -> Iterator[list[int]]:
    """Positions in `lengths`, longest first, in groups that go through the network together."""
    group: list[int] = []
    tokens = padding = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        tokens += lengths[row]
        padding += lengths[group[0]] - lengths[row] if group else 0
        if group and (tokens > most_tokens or padding > most_padding):
            yield group
            group, tokens, padding = [], lengths[row], 0
        group.append(row)
    if group:
        yield group


def _first_fit(lengths: Sequence[int], width: int) -> tuple[int, int, list[int]]:
    """The number of rows, their width, and the texts' starts."""
    filled: list[int] = []
    starts = [0] * len(lengths)
    for text in sorted(range(len(lengths)), key=lambda text: -lengths[text]):
        room = width - lengths[text]
        row = next((row for row, used in enumerate(filled) if used <= room), len(filled))
        if row == len(filled):
            filled.append(0)
        starts[text] = row * width + filled[row]
        filled[row] += lengths[text]
    return len(filled), width, starts
