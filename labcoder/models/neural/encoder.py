"""A pretrained encoder with the published classification head."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device
from labcoder.models.neural.batching import by_length, pad
from labcoder.models.neural.device import Hardware

HIDDEN_UNITS = 50
MAX_TOKENS = 512
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class EncoderNetwork(torch.nn.Module):
    """The first token's features, a 50-unit layer, ReLU, and two outputs."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__()
        self.hardware = hardware
        self.tokenizer, self.encoder = _read_pretrained(folder)
        config = self.encoder.config
        self.limit: int = min(
            MAX_TOKENS, self.tokenizer.model_max_length, config.max_position_embeddings
        )
        self.head = torch.nn.Sequential(
            torch.nn.Linear(config.hidden_size, HIDDEN_UNITS),
            torch.nn.ReLU(),
            torch.nn.Linear(HIDDEN_UNITS, 2),
        )
        self.to(hardware.device.value).eval()

    def tokenise(self, texts: Sequence[str]) -> tuple[list[list[int]], int]:
        """Each text's token ids, and the number of texts that were cut at the limit."""
        if not texts:
            return [], 0
        # A student's "[SEP]" is text, not an instruction to the model.
        encoded = self.tokenizer(list(texts), verbose=False, split_special_tokens=True)
        whole: list[list[int]] = encoded["input_ids"]
        kept = [ids[: self.limit - 1] + ids[-1:] if len(ids) > self.limit else ids for ids in whole]
        return kept, sum(len(ids) > self.limit for ids in whole)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        with self.hardware.autocast():
            first = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state[:, 0]
        logits: torch.Tensor = self.head(first.float())
        return logits

    def passes(
        self, sentences: Sequence[Sequence[int]]
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Run sentences of similar length together; yield their positions and logits."""
        # Padding costs a CPU as much as text does, while a GPU loses more by an extra pass.
        tokens, padding = (1024, 128) if self.hardware.device is Device.CPU else (4096, 4096)
        device = self.hardware.device.value
        for rows in by_length([len(sentence) for sentence in sentences], tokens, padding):
            group = [sentences[row] for row in rows]
            ids, mask = pad(group, self.tokenizer.pad_token_id, self.limit)
            yield rows, self(ids.to(device), mask.to(device))

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / "head.safetensors")

    def load_head(self, folder: Path) -> None:
        self.head.load_state_dict(load_file(folder / "head.safetensors"))


def _read_pretrained(
    folder: Path,
) -> tuple[transformers.PreTrainedTokenizerBase, transformers.PreTrainedModel]:
    transformers.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
        if (
            type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING
            or config.is_encoder_decoder
        ):
            raise UserError(
                f"The model in {folder} is a {config.model_type} model. Choose a BERT-like one."
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
        encoder, loading = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **_LOCAL
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(
            f"The model in {folder} could not be read ({error}). Download or copy it again."
        ) from error
    # transformers fills missing weights with random ones, which would train without complaint.
    if any(not key.startswith("pooler.") for key in loading["missing_keys"]):
        raise UserError(f"The model in {folder} lacks some of its weights. Copy it again.")
    return tokenizer, encoder
