"""Reading a pretrained model from a folder, without the network and without running its code."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from labcoder.domain.errors import UserError
from labcoder.models.shape import model_type

_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


def read_config(folder: Path) -> Any:
    with _explained(folder):
        values = json.loads((folder / "config.json").read_bytes())
        return transformers.CONFIG_MAPPING[model_type(values)].from_pretrained(folder, **_LOCAL)


def read_weights(folder: Path, kind: Any, head_may_be_new: bool = False, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes."""
    options["config"] = read_config(folder)
    with _explained(folder):
        model, loading = kind.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **options, **_LOCAL
        )
    # transformers fills missing weights with random ones, which would train without complaint.
    body = f"{model.base_model_prefix}." if head_may_be_new else ""
    if any(key.startswith(body) and "pooler." not in key for key in loading["missing_keys"]):
        raise UserError(f"The model in {folder} lacks some of its weights. Copy it again.")
    return model


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        options = {"config": read_config(folder), **_LOCAL}
        with _explained(folder):
            self.raw: Any = transformers.AutoTokenizer.from_pretrained(folder, **options)
        (bare,), framed = self.encode(["a"]), self.raw("a")["input_ids"]
        start = framed.index(bare[0])
        self.opening: list[int] = framed[:start]
        """The special tokens that the model expects before a text."""
        self.closing: list[int] = framed[start + len(bare) :]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        # A student's "[SEP]" is text, not an instruction to the model.
        options = {"verbose": False, "split_special_tokens": True, "add_special_tokens": False}
        return self.raw(list(texts), **options)["input_ids"] if texts else []


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(
            f"The model in {folder} could not be read ({error}). Download or copy it again."
        ) from error
