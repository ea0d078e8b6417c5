"""The published few-shot LLaMA: no training, a prompt with examples, and the model's reply."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import torch

from labcoder.domain.arrays import Floats
from labcoder.domain.codes import NO, YES
from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress
from labcoder.domain.prompts import DRAWN_EXAMPLES, Prompt, reply_words
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import Documents, Lesson, ModelFacts, OnStep, flatten
from labcoder.models.neural.backbone import Backbone
from labcoder.models.neural.decoder import Decoder
from labcoder.models.neural.network import Passes
from labcoder.models.neural.packing import FILLER, Pack, pack

REPLY_TOKENS = 12
_LONGEST_EXAMPLE = 400


class FewShot:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings = settings

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        prompt = lesson.prompt
        assert prompt
        self._open(prompt if prompt.examples else replace(prompt, examples=_draw(lesson)))

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        verdicts = map(self.prompt.verdict, self.replies(flatten(documents), on_progress))
        return np.array([[np.nan if label is None else label] for label in verdicts], float)

    @torch.no_grad()
    def replies(self, texts: Sequence[str], on_progress: OnProgress) -> list[str]:
        """The likeliest tokens in turn, for as long as they can change the verdict."""
        questions = self.backbone.framed(texts)
        distinct = sorted(set(questions))
        replies = self._passes.each(
            [len(question) for question in distinct],
            lambda rows: self._write([distinct[row] for row in rows]),
            on_progress,
        )
        reply_to = dict(zip(distinct, replies, strict=True))
        return [reply_to[question] for question in questions]

    def facts(self, documents: Documents) -> ModelFacts:
        return self.backbone.facts(flatten(documents))

    def save(self, folder: Path) -> None:
        self.backbone.save(folder)
        (folder / "prompt.json").write_text(to_json(self.prompt), "utf-8")

    def load(self, folder: Path) -> Self:
        self._open(from_json(Prompt, (folder / "prompt.json").read_bytes()), folder)
        return self

    def _open(self, prompt: Prompt, saved: Path | None = None) -> None:
        self.prompt, self.backbone = prompt, Backbone(self._settings, saved)
        self.backbone.use_prompt(prompt, REPLY_TOKENS)
        self._passes = Passes(self.backbone.body.eval())

    def _write(self, questions: Sequence[Sequence[int]]) -> list[str]:
        body, tokenizer = self.backbone.body, self.backbone.tokenizer.raw
        assert isinstance(body, Decoder)
        device, memory = body.hardware.device, body.prompt_memory()
        texts = body.after_prompt(pack(questions, device))
        rows, width = texts.ids.shape
        row_of = [start // width for start in texts.starts]
        last = [start + len(own) - 1 for start, own in zip(texts.starts, questions, strict=True)]
        written: list[list[int]] = [[] for _ in questions]
        replies, going = [""] * len(questions), list(range(len(questions)))
        for _ in range(REPLY_TOKENS):
            keep = torch.tensor(last, device=device.value)
            features, memory = body.read(texts, keep, memory, remember=True)
            scores = self.backbone.whole.lm_head(features.to(body.hardware.dtype))
            for text, token in zip(going, scores.argmax(1).tolist(), strict=True):
                written[text].append(token)
                replies[text] = tokenizer.decode(written[text], skip_special_tokens=True)
            going = [
                text
                for text in going
                if written[text][-1] != tokenizer.eos_token_id and not self._settled(replies[text])
            ]
            if not going:
                break
            # Each new token joins the row that holds the keys and values of its text.
            slots = [[text for text in going if row_of[text] == row] for row in range(rows)]
            width = max(map(len, slots))
            last = [row_of[text] * width + slots[row_of[text]].index(text) for text in going]
            table = np.zeros((3, rows * width), np.int64)
            table[2] = FILLER
            for text, place in zip(going, last, strict=True):
                position = body.prompt_length + len(questions[text]) + len(written[text]) - 1
                table[:, place] = written[text][-1], position, text
            ids, positions, owners = torch.from_numpy(table).view(3, rows, width).to(device.value)
            texts = Pack(ids, positions, owners, last)
        return replies

    def _settled(self, reply: str) -> bool:
        # The last word may still grow, as "No" into "Nobody".
        finished = re.sub(r"\w+\Z", "", reply)
        return self.prompt.verdict(finished) is not None or len(reply_words(finished)) >= 3


def _draw(lesson: Lesson) -> tuple[tuple[str, int], ...]:
    """As many with the code as without, in random order. Overlong sentences come last."""
    (texts, labels), rng = lesson.training.judged(0), np.random.default_rng(lesson.seed)
    order = sorted(rng.permutation(len(texts)), key=lambda row: len(texts[row]) > _LONGEST_EXAMPLE)
    drawn = [
        row
        for label in (YES, NO)
        for row in [row for row in order if labels[row] == label][: DRAWN_EXAMPLES // 2]
    ]
    return tuple((texts[row], int(labels[row])) for row in rng.permutation(drawn))
