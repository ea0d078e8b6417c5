"""The published BERT, LLaMA and prompted LLaMA: one yes/no code, and each sentence alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from scipy.special import softmax

from labcoder.domain.arrays import Floats
from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress
from labcoder.domain.prompts import Prompt
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import ModelKind, TrainSettings
from labcoder.models.classifier import Documents, Lesson, ModelFacts, OnStep, flatten
from labcoder.models.neural.backbone import Backbone
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.steps import Course
from labcoder.models.neural.training import balanced_batches, train

HIDDEN_UNITS = 50
_PART = "000"


class SentenceNetwork:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings = settings

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        settings, (texts, labels) = self._settings, lesson.training.judged(0)
        assert settings.epochs
        assert list(lesson.levels) == [2]
        torch.manual_seed(lesson.seed)
        self._open(lesson.prompt)
        rng = np.random.default_rng(lesson.seed)
        batches = [
            batch
            for _ in range(settings.epochs)
            for batch in balanced_batches(labels, settings.batch_size, rng)
        ]
        course = Course(
            self.passages(texts), list(labels[:, None, None]), [2], batches, lesson.seed
        )
        train(self.network, course, settings, on_step, checkpoint)

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        logits = self.network.logits(self.passages(flatten(documents)), on_progress)
        return np.asarray(softmax(logits, axis=1)[:, 1:])

    def facts(self, documents: Documents) -> ModelFacts:
        return self.backbone.facts(flatten(documents), self.network.head)

    def save(self, folder: Path) -> None:
        self.backbone.save(folder / _PART, self.network)
        if self._prompt:
            (folder / "prompt.json").write_text(to_json(self._prompt), "utf-8")

    def load(self, folder: Path) -> Self:
        prompt = None
        if self._settings.model is ModelKind.PROMPTED:
            prompt = from_json(Prompt, (folder / "prompt.json").read_bytes())
        self._open(prompt, folder / _PART)
        self.backbone.restore(folder / _PART, self.network)
        return self

    def passages(self, texts: Sequence[str]) -> list[Passage]:
        """BERT's first token stands for a sentence, and LLaMA's last."""
        first = self._settings.model is ModelKind.BERT
        return [
            Passage(ids, ((0, 1) if first else (len(ids) - 1, len(ids)),))
            for ids in self.backbone.framed(texts)
        ]

    def _open(self, prompt: Prompt | None, saved: Path | None = None) -> None:
        self.backbone, self._prompt = Backbone(self._settings, saved), prompt
        if prompt:
            self.backbone.use_prompt(prompt)
        width = self.backbone.body.width
        head: torch.nn.Module
        if self._settings.model is ModelKind.BERT:
            hidden = torch.nn.Linear(width, HIDDEN_UNITS)
            head = torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Linear(HIDDEN_UNITS, 2))
        else:
            head = torch.nn.Linear(width, 2, bias=False)
        self.network = Network(self.backbone.body, head)
