"""Continued masked-language training of an encoder on students' own writing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from labcoder.domain.arrays import Ints
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import OnStep
from labcoder.models.neural.device import choose_hardware
from labcoder.models.neural.encoder import Encoder, check_encoder
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.pretrained import Tokenizer, read_weights
from labcoder.models.neural.steps import Course
from labcoder.models.neural.training import shuffled_batches, train

MASKED_SHARE = 0.15
_AS_MASK, _AS_RANDOM = 0.8, 0.1
"""Of the chosen tokens, after Devlin et al. (2019). The rest stay as they are."""

Text = tuple[str, str]
"""A task, which may be empty, and what a student wrote."""


class Adapter:
    def __init__(self, settings: TrainSettings) -> None:
        self._settings, base = settings, Path(settings.base)
        hardware = choose_hardware(settings.device, settings.precision)
        hardware.prepare()
        check_encoder(base)
        torch.manual_seed(settings.seed)
        kind = transformers.AutoModelForMaskedLM
        self._whole = read_weights(base, kind, head_may_be_new=True, dtype=torch.float32)
        self._tokenizer = Tokenizer(base)
        self._body = Encoder(self._whole.base_model, hardware, all_words_learn=True)
        self._network = Network(self._body, _WordHead(self._whole))
        self._limit = min(self._body.limit, self._tokenizer.raw.model_max_length)

    def loss(self, texts: Sequence[Text]) -> float:
        """The mean cross-entropy of masked tokens. Each call masks the same ones."""
        passages, labels = self._masked(texts, np.random.default_rng(0))

        @torch.no_grad()
        def run(rows: list[int]) -> list[float]:
            logs = self._network([passages[row] for row in rows]).log_softmax(1).cpu().numpy()
            truth = np.concatenate([labels[row] for row in rows])
            ends = np.cumsum([len(labels[row]) for row in rows])[:-1]
            return [-own.sum() for own in np.split(np.take_along_axis(logs, truth, 1), ends)]

        # Training must start from the exact weights.
        exact = [(weights, weights.data) for weights in self._body.matrices()]
        self._network.narrow()
        sums = self._network.passes.each([len(own.ids) for own in passages], run, ignore_progress)
        for weights, values in exact:
            weights.data = values
        return float(sum(sums) / sum(map(len, labels)))

    def learn(self, texts: Sequence[Text], on_step: OnStep) -> None:
        """Each epoch masks other tokens."""
        settings, rng = self._settings, np.random.default_rng(self._settings.seed)
        assert settings.epochs
        epochs = [self._masked(texts, rng) for _ in range(settings.epochs)]
        size = len(epochs[0][0])
        batches = shuffled_batches([1] * size, settings, settings.seed)
        each = len(batches) // settings.epochs
        course = Course(
            [passage for passages, _ in epochs for passage in passages],
            [own for _, labels in epochs for own in labels],
            [self._whole.config.vocab_size],
            [batch + step // each * size for step, batch in enumerate(batches)],
            settings.seed,
        )
        train(self._network, course, settings, on_step)

    def save(self, folder: Path) -> None:
        setattr(self._whole, self._whole.base_model_prefix, self._body.model)
        self._whole.float().save_pretrained(folder)
        self._tokenizer.raw.save_pretrained(folder)

    def _masked(
        self, texts: Sequence[Text], rng: np.random.Generator
    ) -> tuple[list[Passage], list[Ints]]:
        """“task [SEP] answer”. Only the student's tokens are masked: the task is the same in
        every text, and would soon be known by heart."""
        tokenizer, passages, labels = self._tokenizer, [], []
        tasks, written = (tokenizer.encode(part) for part in zip(*texts, strict=True))
        for task, answer in zip(tasks, written, strict=True):
            before = tokenizer.opening + (task and task[: self._limit // 2] + tokenizer.closing)
            room = self._limit - len(before) - len(tokenizer.closing)
            for start in range(0, len(answer), room):
                ids = np.array(before + answer[start : start + room] + tokenizer.closing)
                own = len(ids) - len(before) - len(tokenizer.closing)
                number = max(rng.binomial(own, MASKED_SHARE), 1)
                places = len(before) + np.sort(rng.choice(own, number, replace=False))
                labels.append(ids[places, None])
                fate, other = rng.random(number), rng.integers(len(tokenizer.raw), size=number)
                ids[places] = np.select(
                    [fate < _AS_MASK, fate < _AS_MASK + _AS_RANDOM],
                    [tokenizer.raw.mask_token_id, other],
                    ids[places],
                )
                spans = tuple((place, place + 1) for place in places.tolist())
                passages.append(Passage(tuple(ids.tolist()), spans))
        if not passages:
            raise UserError("The chosen texts hold no words to learn from.")
        return passages, labels


class _WordHead(torch.nn.Module):
    """A masked-language model's own head, of whatever architecture, on given features."""

    def __init__(self, whole: Any) -> None:
        super().__init__()
        setattr(whole, whole.base_model_prefix, _Given())
        self.whole = whole

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.whole(inputs_embeds=features[None]).logits[0]
        return logits


class _Given(torch.nn.Module):
    """Takes the body's place before the head, and hands its input on."""

    def forward(self, *_: Any, inputs_embeds: Any, **__: Any) -> Any:
        return BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)
