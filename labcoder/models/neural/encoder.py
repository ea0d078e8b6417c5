"""A BERT-like model, run on packed rows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.checkpoint import checkpoint

from labcoder.domain.errors import UserError
from labcoder.models.neural.attention import as_bias, attend, dropout, split_heads
from labcoder.models.neural.device import Hardware
from labcoder.models.neural.modern_bert import Layer, modern_layers
from labcoder.models.neural.packing import FILLER, Pack
from labcoder.models.neural.pretrained import read_config, read_weights
from labcoder.models.shape import PACKED

MAX_TOKENS = 512


def check_encoder(folder: Path) -> None:
    config = read_config(folder)
    if type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING or config.is_encoder_decoder:
        raise UserError(
            f"The model in {folder} is a {config.model_type} model. Choose a BERT-like one."
        )


def read_encoder(folder: Path) -> Any:
    check_encoder(folder)
    return read_weights(folder, transformers.AutoModel, dtype=torch.float32)


class Encoder(torch.nn.Module):
    def __init__(self, model: Any, hardware: Hardware, all_words_learn: bool = False) -> None:
        super().__init__()
        self._all_words_learn = all_words_learn
        self._vectors: torch.Tensor | None = None
        self.model, self.hardware = model.to(hardware.device.value), hardware
        self.recompute = False
        """Gradient checkpointing: keep only each layer's input for the backward pass."""
        config = model.config
        self.width: int = config.hidden_size
        self.shares_rows = config.model_type in PACKED
        self._is_modern = config.model_type == "modernbert"
        # RoBERTa and its kin count positions from after their padding token.
        padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
        self._first_position = 0 if padding is None else padding + 1
        self.limit: int = min(MAX_TOKENS, config.max_position_embeddings - self._first_position)
        if getattr(model, "pooler", None):
            model.pooler.requires_grad_(False)
        if self.shares_rows:
            hardware.speed_up(model)

    def matrices(self) -> list[torch.nn.Parameter]:
        """The weights that are used in the hardware's precision."""
        if not self.shares_rows:
            return []
        modules = (self.model.layers if self._is_modern else self.model.encoder).modules()
        return [p for m in modules if isinstance(m, torch.nn.Linear) for p in m.parameters()]

    def add_vectors(self, vectors: torch.Tensor) -> list[int]:
        """Returns ids, all negative, that stand for these vectors in place of a word's."""
        size = self.model.get_input_embeddings().embedding_dim
        new = torch.nn.functional.adaptive_avg_pool1d(vectors, size).to(self.hardware.device.value)
        self._vectors = new if self._vectors is None else torch.cat([new, self._vectors])
        return list(range(-len(self._vectors), len(new) - len(self._vectors)))

    @contextmanager
    def learning(self, tokens: Iterable[int]) -> Iterator[None]:
        """Words that never occur have no gradient, so the optimiser need not visit them."""
        if self._all_words_learn or not self.shares_rows:
            yield
            return
        used = _UsedWords(self.model.get_input_embeddings(), (t for t in tokens if t >= 0))
        self.model.set_input_embeddings(used)
        try:
            yield
        finally:
            self.model.set_input_embeddings(used.whole())

    def forward(self, pack: Pack, keep: torch.Tensor | None) -> torch.Tensor:
        """The features of the tokens in `keep`, or of all, with the rows laid end to end."""
        hidden: torch.Tensor
        if not self.shares_rows:
            hidden = self._padded(pack)
            return hidden if keep is None else hidden[keep]
        inputs = self._inputs(pack.ids)
        if self._is_modern:
            layers = modern_layers(self.model, pack, self.hardware.dtype)
        else:
            layers = self._layers(pack)
            inputs["token_type_ids"] = torch.zeros_like(pack.ids)
            inputs["position_ids"] = pack.positions + self._first_position
        hidden = self.model.embeddings(**inputs).flatten(0, 1)
        for layer in layers:
            kept = keep if layer is layers[-1] else None
            if self.recompute and self.training:
                hidden = checkpoint(layer, hidden, kept, use_reentrant=False)
            else:
                hidden = layer(hidden, kept)
        return self.model.final_norm(hidden) if self._is_modern else hidden

    def _layers(self, pack: Pack) -> list[Layer]:
        bias = as_bias(pack.together, self.hardware.dtype)
        if self.model.config.model_type == "mpnet":
            # It goes by the distance between tokens, which packing leaves as it is. The model's own
            # compute_position_bias cannot be recorded in transformers 5.17.
            encoder, places = self.model.encoder, torch.arange(bias.shape[-1], device=bias.device)
            buckets = encoder.relative_position_bucket(places - places[:, None])
            bias = bias + encoder.relative_attention_bias(buckets).permute(2, 0, 1).to(bias.dtype)
        return [partial(self._layer, layer, bias) for layer in self.model.encoder.layer]

    def _inputs(self, ids: torch.Tensor) -> dict[str, torch.Tensor]:
        if self._vectors is None:
            return {"input_ids": ids}
        words = self.model.get_input_embeddings()(ids.clamp(min=0))
        added = self._vectors[ids.clamp(max=-1)]
        return {"inputs_embeds": torch.where(ids[..., None] < 0, added, words)}

    def _layer(
        self, layer: Any, bias: torch.Tensor, hidden: torch.Tensor, keep: torch.Tensor | None
    ) -> torch.Tensor:
        if self.model.config.model_type == "mpnet":
            own, merge = layer.attention.attn, layer.attention
            projections, dense = (own.q, own.k, own.v), own.o
        else:
            own, merge = layer.attention.self, layer.attention.output
            projections, dense = (own.query, own.key, own.value), merge.dense
        drop, dtype = merge.dropout.p * self.training, self.hardware.dtype
        narrow = hidden.to(dtype)
        query, key, value = (
            split_heads(project(narrow), len(bias), own.attention_head_size)
            for project in projections
        )
        mixed = attend(query, key, value, bias, own.dropout.p * self.training)
        if keep is not None:
            mixed, hidden = mixed.index_select(0, keep), hidden.index_select(0, keep)
        hidden = merge.LayerNorm(hidden + dropout(dense(mixed), drop))
        change = layer.output.dense(layer.intermediate(hidden.to(dtype)))
        result: torch.Tensor = layer.output.LayerNorm(hidden + dropout(change, drop))
        return result

    def _padded(self, pack: Pack) -> torch.Tensor:
        real, dtype = pack.owners != FILLER, self.hardware.dtype
        ids = torch.where(real, pack.ids, self.model.config.pad_token_id or 0)
        with torch.autocast(self.hardware.device, torch.bfloat16, dtype is torch.bfloat16):
            output = self.model(**self._inputs(ids), attention_mask=real.long())
        hidden: torch.Tensor = output.last_hidden_state
        return hidden.flatten(0, 1).float()


class _UsedWords(torch.nn.Module):
    """A table of word vectors of which only some rows learn."""

    def __init__(self, table: torch.nn.Embedding, tokens: Iterable[int]) -> None:
        super().__init__()
        self.table = table.requires_grad_(False)
        device = table.weight.device
        self.tokens = torch.tensor(sorted(set(tokens)), device=device)
        self.row_of = torch.full((table.num_embeddings,), -1, device=device)
        self.row_of[self.tokens] = torch.arange(len(self.tokens), device=device)
        self.rows = torch.nn.Parameter(table.weight[self.tokens])

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        rows = self.row_of[ids]
        learning = torch.nn.functional.embedding(rows.clamp(min=0), self.rows)
        return torch.where(rows[..., None] >= 0, learning, self.table(ids))

    def whole(self) -> torch.nn.Embedding:
        self.table.weight[self.tokens] = self.rows.detach()
        return self.table.requires_grad_(True)
