"""A Llama-family model, run on packed rows that can share a prompt."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.functional import rms_norm
from torch.utils.checkpoint import checkpoint

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, TrainSettings
from labcoder.models.neural.attention import (
    Dropout,
    Turn,
    as_bias,
    attend,
    split_heads,
    turn_of,
    turned,
)
from labcoder.models.neural.device import Hardware
from labcoder.models.neural.packing import SHARED, Pack, pack
from labcoder.models.neural.pretrained import read_config, read_weights
from labcoder.models.shape import LLAMA_FAMILY

MAX_TOKENS = 2048
_ADAPTED = ("q_proj", "k_proj", "v_proj", "o_proj")

KeysAndValues = tuple[torch.Tensor, torch.Tensor]


def read_decoder(folder: Path, hardware: Hardware, four_bit: bool, writes: bool = False) -> Any:
    """Only a model that `writes` needs its layer from features to words."""
    config = read_config(folder)
    if config.model_type not in LLAMA_FAMILY:
        raise UserError(
            f"The model in {folder} is a {config.model_type} model. Choose one of the Llama family."
        )
    options: dict[str, Any] = {"dtype": hardware.dtype, "device_map": hardware.device.value}
    if four_bit:
        options["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=hardware.dtype
        )
    kind = transformers.AutoModelForCausalLM if writes else transformers.AutoModel
    return read_weights(folder, kind, **options).requires_grad_(False)


@dataclass(frozen=True)
class Memory:
    """What later tokens need of earlier ones, for each layer."""

    layers: Sequence[KeysAndValues]
    owners: torch.Tensor
    """One row for a shared prompt, else as many as the pack that follows."""


class Decoder(torch.nn.Module):
    shares_rows = True

    def __init__(self, model: Any, hardware: Hardware) -> None:
        super().__init__()
        self.model, self.hardware = model, hardware
        self.recompute = False
        """Gradient checkpointing: keep only each layer's input for the backward pass."""
        config = model.config
        self.width: int = config.hidden_size
        # Within its sliding window, a model that has one attends to everything.
        window = getattr(config, "sliding_window", None) or MAX_TOKENS
        self.limit: int = min(MAX_TOKENS, config.max_position_embeddings, window)
        self.prompt_length = 0
        self._prompt: Pack | None = None
        self._remembered: Memory | None = None
        hardware.speed_up(model)

    def add_adapters(self, settings: TrainSettings) -> None:
        import peft  # Slow to import, and few-shot coding does without.

        config = peft.LoraConfig(
            r=settings.lora_rank,
            lora_alpha=settings.lora_alpha,
            lora_dropout=settings.lora_dropout,
            target_modules=list(_ADAPTED),
        )
        peft.inject_adapter_in_model(config, self.model)
        for layer in self.model.layers:
            for name in _ADAPTED:
                getattr(layer.self_attn, name).lora_dropout["default"] = Dropout(
                    config.lora_dropout
                )
        for weights in self.matrices():
            weights.data = weights.data.float()

    def use_prompt(self, tokens: Sequence[int]) -> None:
        """They stand before every text."""
        alone = pack([tokens], self.hardware.device, share_rows=False)
        self._prompt = replace(alone, owners=torch.full_like(alone.owners, SHARED))
        self.prompt_length, self._remembered = len(tokens), None

    def matrices(self) -> list[torch.nn.Parameter]:
        """The learning weights that are used in the hardware's precision."""
        return [weights for weights in self.model.parameters() if weights.requires_grad]

    def learning(self, tokens: Iterable[int]) -> AbstractContextManager[None]:
        return nullcontext()

    def train(self, mode: bool = True) -> "Decoder":
        self._remembered = None
        return super().train(mode)

    def forward(self, texts: Pack, keep: torch.Tensor | None) -> torch.Tensor:
        """The features of the tokens in `keep`, or of all, with the rows laid end to end."""
        return self.read(self.after_prompt(texts), keep, self.prompt_memory())[0]

    def after_prompt(self, texts: Pack) -> Pack:
        return replace(texts, positions=texts.positions + self.prompt_length)

    def prompt_memory(self) -> Memory | None:
        """Computed once for all texts: in each pass while the weights change, else for good."""
        if self._remembered or not self._prompt:
            return self._remembered
        memory = self.read(self._prompt, self._prompt.positions[0, :1], None, remember=True)[1]
        self._remembered = None if self.training else memory
        return memory

    def read(
        self, texts: Pack, keep: torch.Tensor | None, memory: Memory | None, remember: bool = False
    ) -> tuple[torch.Tensor, Memory]:
        """Features, and if asked to `remember`, the memory with these texts added."""
        owners, positions = texts.owners, texts.positions
        visible = texts.together & (positions[:, :, None] >= positions[:, None])
        if memory:
            earlier = memory.owners.expand(len(owners), -1)
            seen = (owners[:, :, None] == earlier[:, None]) | (earlier[:, None] == SHARED)
            visible, owners = torch.cat([seen, visible], 2), torch.cat([earlier, owners], 1)
        bias = as_bias(visible, self.hardware.dtype)
        hidden = self.model.embed_tokens(texts.ids)
        turn = turn_of(*self.model.rotary_emb(hidden, positions))
        hidden, kept, layers = hidden.flatten(0, 1), [], self.model.layers
        for index, layer in enumerate(layers):
            past = memory.layers[index] if memory else None
            inputs = (layer, hidden, bias, turn, past, keep if layer is layers[-1] else None)
            if self.recompute and self.training:
                hidden, own = checkpoint(self._layer, *inputs, use_reentrant=False)
            else:
                hidden, own = self._layer(*inputs)
            kept += [own] if remember else []
        return self._normed(self.model.norm, hidden).float(), Memory(kept, owners)

    def _layer(
        self,
        layer: Any,
        hidden: torch.Tensor,
        bias: torch.Tensor,
        turn: Turn,
        past: KeysAndValues | None,
        keep: torch.Tensor | None,
    ) -> tuple[torch.Tensor, KeysAndValues]:
        own, normed = layer.self_attn, self._normed(layer.input_layernorm, hidden)
        query, key, value = (
            split_heads(project(normed), len(bias), own.head_dim)
            for project in (own.q_proj, own.k_proj, own.v_proj)
        )
        if hasattr(own, "q_norm"):
            query, key = own.q_norm(query), own.k_norm(key)
        query, key = turned(query, turn), turned(key, turn)
        if past:
            key, value = (
                torch.cat([before.expand(len(bias), -1, -1, -1), now], 2)
                for before, now in zip(past, (key, value), strict=True)
            )
        mixed = attend(query, key, value, bias, own.attention_dropout * self.training)
        if keep is not None:
            mixed, hidden = mixed.index_select(0, keep), hidden.index_select(0, keep)
        hidden = hidden + own.o_proj(mixed)
        change = layer.mlp(self._normed(layer.post_attention_layernorm, hidden))
        return hidden + change, (key, value)

    def _normed(self, norm: Any, hidden: torch.Tensor) -> torch.Tensor:
        if self.hardware.device is Device.CUDA:
            return rms_norm(hidden, (self.width,), norm.weight, norm.variance_epsilon)
        apply: Callable[..., torch.Tensor] = _FrozenNorm.apply
        return apply(hidden, norm.weight, norm.variance_epsilon)


class _FrozenNorm(torch.autograd.Function):
    """RMS norm with fixed weights. Off CUDA torch has no fused one, and takes thrice the steps."""

    @staticmethod
    def forward(ctx: Any, values: torch.Tensor, weight: torch.Tensor, eps: float) -> torch.Tensor:
        wide = values.to(torch.float32, copy=True)
        length = torch.linalg.vector_norm(wide, dim=-1, keepdim=True)
        scale = (length.square() / values.shape[-1] + eps).rsqrt()
        unit = wide.mul_(scale).to(values.dtype)
        ctx.save_for_backward(unit, weight, scale)
        return unit * weight

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        unit, weight, scale = ctx.saved_tensors
        gradient = gradient * weight
        along = (gradient * unit).sum(-1, keepdim=True)
        gradient.addcmul_(unit, along, value=-1 / unit.shape[-1])
        return gradient.mul_(scale.to(gradient.dtype)), None, None
