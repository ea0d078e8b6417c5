"""ModernBERT's layers on packed rows. They differ from BERT's in nearly every step."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from labcoder.models.neural.attention import (
    Turn,
    as_bias,
    attend,
    dropout,
    split_heads,
    turn_of,
    turned,
)
from labcoder.models.neural.packing import Pack

Layer = Callable[[torch.Tensor, torch.Tensor | None], torch.Tensor]
"""From every token's features to those of the tokens that are kept, or of all."""


def modern_layers(model: Any, pack: Pack, dtype: torch.dtype) -> list[Layer]:
    own = pack.together
    columns = torch.arange(own.shape[1], device=own.device)
    near = (columns[:, None] - columns).abs() <= model.config.sliding_window
    visible = {"full_attention": own, "sliding_attention": own & near}
    like = torch.empty(0, dtype=dtype, device=own.device)
    views = {
        kind: (
            as_bias(visible[kind], dtype),
            turn_of(*model.rotary_emb(like, pack.positions, kind)),
        )
        for kind in set(model.config.layer_types)
    }
    return [partial(_layer, layer, *views[layer.attention_type]) for layer in model.layers]


def _layer(
    layer: Any, bias: torch.Tensor, turn: Turn, hidden: torch.Tensor, keep: torch.Tensor | None
) -> torch.Tensor:
    own, drop = layer.attn, layer.attn.attention_dropout * layer.training
    projected = own.Wqkv(layer.attn_norm(hidden).to(bias.dtype))
    query, key, value = split_heads(projected, len(bias), own.head_dim).chunk(3, 1)
    mixed = attend(turned(query, turn), turned(key, turn), value, bias, drop)
    if keep is not None:
        mixed, hidden = mixed.index_select(0, keep), hidden.index_select(0, keep)
    hidden = hidden + dropout(own.Wo(mixed), drop)
    result: torch.Tensor = hidden + layer.mlp(layer.mlp_norm(hidden).to(bias.dtype))
    return result
