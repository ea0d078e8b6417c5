"""The size of a pretrained model, from its configuration alone."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Family

LLAMA_FAMILY = ("llama", "mistral", "qwen2", "qwen3")
PACKED = ("bert", "roberta", "xlm-roberta", "camembert", "mpnet", "modernbert")
"""Tests show both to give the same outputs packed as padded. Others get a row for each text."""


@dataclass(frozen=True)
class Shape:
    family: Family
    layers: int
    width: int
    inner: int
    heads: int
    key_heads: int
    vocabulary: int
    shares_rows: bool = True

    @property
    def layer_parameters(self) -> int:
        attention = 2 * self.width**2 * (self.heads + self.key_heads) // self.heads
        return attention + self.width * self.inner * (3 if self.family is Family.LLAMA else 2)

    @property
    def word_parameters(self) -> int:
        return self.vocabulary * self.width

    @property
    def parameters(self) -> int:
        return self.layers * self.layer_parameters + self.word_parameters

    def adapter_parameters(self, rank: int) -> int:
        return self.layers * rank * self.width * (6 * self.heads + 2 * self.key_heads) // self.heads


def model_type(config: Mapping[str, Any]) -> str:
    """Early BERTs, deepset's among them, name only their architecture."""
    early = config.get("architectures") == ["BertForMaskedLM"] and "model_type" not in config
    return "bert" if early else str(config["model_type"])


def read_shape(folder: Path) -> Shape:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        kind, built_for = model_type(config), " ".join(config.get("architectures") or ())
        writes = "CausalLM" in built_for or "LMHead" in built_for
        if kind not in LLAMA_FAMILY and (writes or config.get("is_encoder_decoder")):
            raise UserError(
                f"The model in {folder} is a {kind} model. Choose a BERT-like one, or one of the "
                "Llama family (Llama, SmolLM2, Mistral, Qwen2, Qwen3)."
            )
        # The second names are DistilBERT's.
        heads = int(config.get("num_attention_heads") or config["n_heads"])
        inner = int(config.get("intermediate_size") or config["hidden_dim"])
        return Shape(
            Family.LLAMA if kind in LLAMA_FAMILY else Family.BERT,
            int(config.get("num_hidden_layers") or config["n_layers"]),
            int(config.get("hidden_size") or config["dim"]),
            # ModernBERT's gate is a third matrix, where other encoders have two.
            inner * 3 // 2 if kind == "modernbert" else inner,
            heads,
            int(config.get("num_key_value_heads") or heads),
            int(config["vocab_size"]),
            kind in (*PACKED, *LLAMA_FAMILY),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"The config.json in {folder} does not describe a BERT-like or Llama-family model."
        ) from error
