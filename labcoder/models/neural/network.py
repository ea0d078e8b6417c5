"""A pretrained body with a head, and running passages through both."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import Device
from labcoder.models.footprint import PASS_TOKENS
from labcoder.models.neural.decoder import Decoder
from labcoder.models.neural.device import is_out_of_memory
from labcoder.models.neural.encoder import Encoder
from labcoder.models.neural.packing import Pack, in_passes, pack

T = TypeVar("T")
Body = Encoder | Decoder
_FEWEST_TOKENS = 64


@dataclass(frozen=True, order=True)
class Passage:
    """Tokens that are read together."""

    ids: tuple[int, ...]
    spans: tuple[tuple[int, int], ...]
    """For each segment, the start and end of the tokens whose mean stands for it."""


class Passes:
    """How many tokens go through a body at once. It shrinks when memory runs out."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self.tokens = PASS_TOKENS[body.hardware.device]
        self.when_cramped: Callable[[], None] | None = None
        """Frees memory that is held only for speed."""

    def __call__(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        return in_passes(lengths, self.tokens, math.inf if self._body.shares_rows else 128)

    def retrying(self, work: Callable[[], T]) -> T:
        """Halve the passes until the work fits; in the end, also recompute activations."""
        while True:
            try:
                return work()
            except (MemoryError, RuntimeError) as error:
                if not is_out_of_memory(error):
                    raise
                if self.tokens <= _FEWEST_TOKENS and self._body.recompute:
                    raise MemoryError from error
            if self.when_cramped:
                self.when_cramped()
            self._body.recompute |= self.tokens <= _FEWEST_TOKENS
            self.tokens = max(self.tokens // 2, _FEWEST_TOKENS)
            if self._body.hardware.device is not Device.CPU:
                torch.accelerator.empty_cache()

    def each(
        self, lengths: Sequence[int], work: Callable[[list[int]], list[T]], report: OnProgress
    ) -> list[T]:
        """A result for each text. `work` gets the texts of one pass."""
        results: dict[int, T] = {}
        done, total = 0, sum(lengths)

        def remaining() -> None:
            nonlocal done
            left = [text for text in range(len(lengths)) if text not in results]
            for group in self([lengths[text] for text in left]):
                texts = [left[index] for index in group]
                results.update(zip(texts, work(texts), strict=True))
                done += sum(lengths[text] for text in texts)
                report(done / total)

        self.retrying(remaining)
        return [results[text] for text in range(len(lengths))]


class Network(torch.nn.Module):
    def __init__(self, body: Body, head: torch.nn.Module) -> None:
        super().__init__()
        self.body, self.hardware = body, body.hardware
        self.head = head.to(self.hardware.device.value)
        self.passes = Passes(body)
        self.eval()

    def learning_weights(self) -> dict[str, torch.nn.Parameter]:
        return {name: p for name, p in self.named_parameters() if p.requires_grad}

    def narrow(self) -> None:
        """Hold the matrices in the hardware's precision, so that no pass has to convert them."""
        for weights in self.body.matrices():
            weights.data = weights.data.to(self.hardware.dtype)

    def forward(self, passages: Sequence[Passage]) -> torch.Tensor:
        """The head's outputs for each segment of each passage."""
        packed, spans = self.lay_out(passages)
        places = torch.as_tensor(spans, device=packed.ids.device)
        if (np.diff(spans) != 1).any():
            return self.of_means(packed, places)
        # Most of the last layer is needed for these single tokens alone.
        logits: torch.Tensor = self.head(self.body(packed, places[:, 0]))
        return logits

    def lay_out(self, passages: Sequence[Passage]) -> tuple[Pack, Ints]:
        """The rows, and each segment's start and end with the rows laid end to end."""
        packed = pack([own.ids for own in passages], self.hardware.device, self.body.shares_rows)
        spans = [
            (offset + start, offset + end)
            for offset, passage in zip(packed.starts, passages, strict=True)
            for start, end in passage.spans
        ]
        return packed, np.array(spans)

    def of_means(self, packed: Pack, spans: torch.Tensor) -> torch.Tensor:
        """The head's outputs for the mean of each span's features."""
        starts, ends = spans.split(1, 1)
        places = torch.arange(packed.ids.numel(), device=spans.device)
        shares = ((starts <= places) & (places < ends)) / (ends - starts)
        logits: torch.Tensor = self.head(shares @ self.body(packed, None))
        return logits

    @torch.no_grad()
    def logits(self, passages: Sequence[Passage], on_progress: OnProgress) -> Floats:
        """As `forward`, for any number of passages."""
        # Sorted, so that the passes and their rounding do not depend on the documents' order.
        distinct = sorted(set(passages))

        def run(rows: list[int]) -> list[Floats]:
            group = [distinct[row] for row in rows]
            ends = np.cumsum([len(passage.spans) for passage in group])
            return np.split(self(group).cpu().numpy().astype(float), ends[:-1])

        results = self.passes.each([len(passage.ids) for passage in distinct], run, on_progress)
        if not all(np.isfinite(own).all() for own in results):
            raise UserError("The model’s outputs are not numbers. Try a lower learning rate.")
        result_of = dict(zip(distinct, results, strict=True))
        return np.concatenate([result_of[passage] for passage in passages])
