"""A pretrained body with its tokenizer: how it is opened, fed, saved and opened again."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.domain.prompts import Prompt, one_line
from labcoder.domain.runs import Family, ModelKind, Switch, TrainSettings
from labcoder.models.classifier import ModelFacts
from labcoder.models.neural.decoder import Decoder, read_decoder
from labcoder.models.neural.device import choose_hardware
from labcoder.models.neural.encoder import Encoder, read_encoder
from labcoder.models.neural.network import Body, Network
from labcoder.models.neural.pretrained import Tokenizer

_ROOM_FOR_A_SENTENCE = 32
_ANCHOR = "A:"


class Backbone:
    """`settings.base` is the pretrained model's folder. An encoder is saved whole, so a `saved`
    one needs no base; of a decoder only the adapters are saved."""

    def __init__(self, settings: TrainSettings, saved: Path | None = None) -> None:
        self.hardware = hardware = choose_hardware(settings.device, settings.precision)
        hardware.prepare()
        self._base, self._four_bit = Path(settings.base), settings.four_bit is Switch.ON
        self.body: Body
        if settings.model.family is Family.BERT:
            self.body = Encoder(read_encoder(saved or self._base), hardware)
            self.tokenizer = Tokenizer(saved or self._base)
        else:
            if saved and (saved / "base.txt").read_text() != _fingerprint(self._base):
                raise UserError(f"{self._base} is no longer the model that this run started from.")
            writes = settings.model is ModelKind.FEW_SHOT
            self.whole = read_decoder(self._base, hardware, self._four_bit, writes)
            self.body = Decoder(self.whole.base_model, hardware)
            self.tokenizer = Tokenizer(self._base)
            if not writes:
                self.body.add_adapters(settings)
        self.body.recompute = settings.gradient_checkpointing is Switch.ON
        self.opening, self.closing = self.tokenizer.opening, self.tokenizer.closing
        self.limit = min(self.body.limit, self.tokenizer.raw.model_max_length)
        self._prompted = False

    @property
    def room(self) -> int:
        """How many of a sentence's own tokens the model reads."""
        return int(self.limit - len(self.opening) - len(self.closing))

    @property
    def separator(self) -> list[int]:
        """What ends one text before the next."""
        return self.closing or self.continuing(["\n"])[0] or [self.tokenizer.raw.eos_token_id]

    def use_prompt(self, prompt: Prompt, reply_tokens: int = 0) -> None:
        """From now on every text follows the prompt, in training and in prediction alike."""
        assert isinstance(self.body, Decoder)
        self.body.use_prompt(self.opening + self.tokenizer.encode([prompt.before])[0])
        self.opening, self._prompted = [], True
        self.closing = self.continuing([prompt.after])[0] if reply_tokens else []
        whole, self.limit = self.limit, self.limit - self.body.prompt_length - reply_tokens
        if self.room < _ROOM_FOR_A_SENTENCE:
            raise UserError(
                f"The prompt has {self.body.prompt_length:,} tokens and the model reads {whole:,}, "
                "which leaves no room for the sentence. Shorten the prompt or its examples."
            )

    def continuing(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokens of texts as they are within a longer one."""
        skip = len(self.tokenizer.encode([_ANCHOR])[0])
        return [ids[skip:] for ids in self.tokenizer.encode([_ANCHOR + text for text in texts])]

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Whole, and without special tokens."""
        if self._prompted:
            return self.continuing([f" {one_line(text)}" for text in texts])
        return self.tokenizer.encode(texts)

    def framed(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        """Each text as the model reads it alone. Even an empty one needs a token."""
        return [
            (*self.opening, *ids[: self.room], *self.closing) or (self.tokenizer.raw.eos_token_id,)
            for ids in self.tokens(texts)
        ]

    def facts(
        self, texts: Sequence[str], *more: torch.nn.Module, noun: str = "sentence"
    ) -> ModelFacts:
        cut = sum(len(ids) > self.room for ids in self.tokens(texts))
        notice = (
            f"The model reads the first {self.room:,} tokens of each {noun}, "
            f"so it missed the end of {count(cut, noun)}."
        )
        heads = sum(weights.numel() for part in more for weights in part.parameters())
        return ModelFacts(
            self.body.model.num_parameters() + heads,
            self.hardware.description + (", 4-bit" if self._four_bit else ""),
            self.hardware.peak_memory,
            (notice,) if cut else (),
        )

    def save(self, folder: Path, network: Network | None = None) -> None:
        folder.mkdir(parents=True)
        if isinstance(self.body, Encoder):
            self.body.model.save_pretrained(folder)
            self.tokenizer.raw.save_pretrained(folder)
        else:
            (folder / "base.txt").write_text(_fingerprint(self._base))
            save_file(self._adapters(), folder / "adapters.safetensors")
        if network:
            save_file(network.head.state_dict(), folder / "head.safetensors")

    def restore(self, folder: Path, network: Network) -> None:
        network.head.load_state_dict(load_file(folder / "head.safetensors"))
        if isinstance(self.body, Decoder):
            saved = load_file(folder / "adapters.safetensors")
            for name, weights in self._adapters().items():
                weights.copy_(saved[name])
        network.narrow()

    def _adapters(self) -> dict[str, torch.Tensor]:
        return {n: p.detach() for n, p in self.body.model.named_parameters() if p.requires_grad}


def _fingerprint(folder: Path) -> str:
    """Of the last megabyte of each weights file: quick, and any further training changes it."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 2**20, 0))
            digest.update(file.read())
    return digest.hexdigest()
