"""Fused AdamW with clipping, for weights that are used in bf16 and remembered in fp32."""

from collections.abc import Mapping

import torch
from torch.optim.adamw import adamw

_CPU_GROUP = 2**19
"""Values updated at once on a CPU: few enough that their fp32 gradients stay in its cache."""


class Optimiser:
    def __init__(
        self,
        weights: Mapping[str, torch.nn.Parameter],
        weight_decay: float,
        paces: Mapping[str, float] | None = None,
    ) -> None:
        """Make it while the weights are still in fp32. A weight's pace multiplies the rate."""
        self._names, self._weights = list(weights), list(weights.values())
        self._weight_decay = weight_decay
        self._paces = [paces[name] if paces else 1 for name in weights]
        # A weight that stays in fp32 shares its memory with its exact copy.
        self._exact = [each.detach() for each in self._weights]
        self._means = [torch.zeros_like(each) for each in self._exact]
        self._squares = [torch.zeros_like(each) for each in self._exact]
        self._steps = [each.new_zeros(()) for each in self._exact]
        self._groups: list[list[int]] = [[]]
        size = 0
        for index, each in enumerate(self._exact):
            is_full = size >= _CPU_GROUP and each.is_cpu
            if is_full or (index and self._paces[index] != self._paces[index - 1]):
                self._groups.append([])
                size = 0
            self._groups[-1].append(index)
            size += each.numel()
        # All groups widen their gradients into the same memory.
        sizes = [[self._exact[index].numel() for index in group] for group in self._groups]
        room = self._exact[0].new_empty(max(map(sum, sizes)))
        parts = (part for own in sizes for part in room[: sum(own)].split(own))
        self._wide = [part.view_as(each) for part, each in zip(parts, self._exact, strict=True)]

    @torch.no_grad()
    def step(self, rate: float | torch.Tensor) -> None:
        """Clip the gradient's length at 1, update the weights, and forget the gradient."""
        gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in self._weights]
        self.forget_gradient()
        length = torch.nn.utils.get_total_norm(gradients).float()
        shrink = (1 / (length + 1e-6)).clamp(max=1)
        for group in self._groups:
            exact, wide, means, squares, steps = (
                [part[index] for index in group]
                for part in (self._exact, self._wide, self._means, self._squares, self._steps)
            )
            torch._foreach_copy_(wide, [gradients[index] for index in group])
            torch._foreach_mul_(wide, shrink)
            adamw(
                *(exact, wide, means, squares, [], steps),
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate * self._paces[group[0]],
                weight_decay=self._weight_decay,
                eps=1e-8,
                maximize=False,
            )
            self._publish(group)

    def forget_gradient(self) -> None:
        for each in self._weights:
            each.grad = None

    def state(self) -> dict[str, torch.Tensor]:
        """The tensors themselves. After writing into them, call `restored`."""
        parts = {"": self._exact, "mean": self._means, "square": self._squares, "step": self._steps}
        return {
            f"{name}:{kind}": tensor
            for kind, tensors in parts.items()
            for name, tensor in zip(self._names, tensors, strict=True)
        }

    @torch.no_grad()
    def restored(self) -> None:
        self._publish(list(range(len(self._weights))))

    def _publish(self, group: list[int]) -> None:
        if narrow := [index for index in group if self._weights[index].dtype != torch.float32]:
            used: list[torch.Tensor] = [self._weights[index] for index in narrow]
            torch._foreach_copy_(used, [self._exact[index] for index in narrow])
