"""The recommended BERT and LLaMA: all codes at once, in context, blended with the bag of words."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import TrainSettings
from labcoder.models.classifier import Documents, Examples, Lesson, ModelFacts, OnStep, flatten
from labcoder.models.context_bag import ContextBag
from labcoder.models.neural.backbone import Backbone
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.steps import Course
from labcoder.models.neural.training import WARM_UP, EarlyStopping, shuffled_batches, train
from labcoder.models.tuned import Tuned
from labcoder.models.workload import validation_checks
from labcoder.stats.calibration import calibrate


@dataclass(frozen=True)
class _Saved:
    tuned: list[Tuned]


class ContextNetwork:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings = settings
        self._linear = ContextBag(settings, language)

    def fit(self, lesson: Lesson, on_step: OnStep, checkpoint: Path | None = None) -> None:
        settings, validation = self._settings, lesson.validation
        assert settings.epochs
        self._linear.fit(lesson, lambda *_: None)
        torch.manual_seed(lesson.seed)
        self._open()
        self._start_at_base_rates(lesson.training)
        passages, labels = self._labelled(lesson.training)
        sizes = [int((own != UNREAD).any(axis=1).sum()) for own in labels]
        batches = shuffled_batches(sizes, settings, lesson.seed)
        checked = self.passages(validation.documents)
        rows = [validation.read(code) for code in range(len(lesson.levels))]
        truths = [validation.labels[own, code] for code, own in enumerate(rows)]
        scores_at: dict[float, list[Floats]] = {}

        def validation_loss() -> float:
            # After calibration, since a network that is merely too sure still ranks well.
            scores = self._scores(checked, ignore_progress)
            parts = zip(scores, rows, truths, strict=True)
            loss = sum(calibrate([own[read]], truth).loss for own, read, truth in parts)
            scores_at[loss] = scores
            return loss

        checks = validation_checks(settings.epochs)
        steps = [math.ceil(share * len(batches)) for share in checks]
        stopping = EarlyStopping(validation_loss, steps) if any(map(len, rows)) else None
        course = Course(passages, labels, lesson.levels, batches, lesson.seed, WARM_UP)
        best = train(self.network, course, settings, on_step, checkpoint, stopping)
        neural = scores_at[best] if best in scores_at else self._scores(checked, ignore_progress)
        both = zip(self._linear.scores(validation.documents), neural, strict=True)
        self._tuned = [
            Tuned.on([own[read] for own in scores], truth, self._in_context)
            for scores, read, truth in zip(both, rows, truths, strict=True)
        ]

    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        neural = self._scores(self.passages(documents), on_progress)
        parts = zip(self._tuned, self._linear.scores(documents), neural, strict=True)
        return np.hstack([tuned.outputs(scores) for tuned, *scores in parts])

    def facts(self, documents: Documents) -> ModelFacts:
        facts = self.backbone.facts(flatten(documents), self.network.head)
        return replace(facts, tunings=tuple(each.tuning for each in self._tuned))

    def save(self, folder: Path) -> None:
        self._linear.save(folder)
        self.backbone.save(folder / "network", self.network)
        (folder / "blend.json").write_text(to_json(_Saved(self._tuned)), "utf-8")

    def load(self, folder: Path) -> Self:
        self._linear.load(folder)
        self._tuned = from_json(_Saved, (folder / "blend.json").read_bytes()).tuned
        self._open(folder / "network")
        self.backbone.restore(folder / "network", self.network)
        return self

    def passages(self, documents: Documents) -> list[Passage]:
        """Windows of whole sentences, each sentence standing for itself by its tokens' mean."""
        backbone = self.backbone
        opening, stop = backbone.opening, backbone.separator
        room = min(self._settings.window_tokens, backbone.room) if self._in_context else 0
        pieces = (ids[: backbone.room] + stop for ids in backbone.tokens(flatten(documents)))
        passages = []
        for document in documents:
            for window in _windows(list(itertools.islice(pieces, len(document))), room):
                ends = itertools.accumulate(map(len, window), initial=len(opening))
                ids = (*opening, *itertools.chain(*window))
                passages.append(Passage(ids, tuple(itertools.pairwise(ends))))
        return passages

    def _open(self, saved: Path | None = None) -> None:
        self._levels = [len(each.calibration.bias) for each in self._linear.tuned]
        # The quick model has tried both on validation data.
        self._in_context = any(each.tuning.context for each in self._linear.tuned)
        self.backbone = Backbone(self._settings, saved)
        self._head = torch.nn.Linear(self.backbone.body.width, sum(self._levels))
        self.network = Network(self.backbone.body, self._head)

    @torch.no_grad()
    def _start_at_base_rates(self, training: Examples) -> None:
        counts = [
            1 + np.bincount(training.labels[training.read(code), code], minlength=levels)
            for code, levels in enumerate(self._levels)
        ]
        self._head.bias.copy_(torch.tensor(np.log(np.hstack([c / c.sum() for c in counts]))))

    def _labelled(self, examples: Examples) -> tuple[list[Passage], list[Ints]]:
        passages = self.passages(examples.documents)
        labels = np.split(examples.labels, np.cumsum([len(each.spans) for each in passages])[:-1])
        kept = [index for index, own in enumerate(labels) if (own != UNREAD).any()]
        return [passages[index] for index in kept], [labels[index] for index in kept]

    def _scores(self, passages: Sequence[Passage], on_progress: OnProgress) -> list[Floats]:
        none = np.empty((0, sum(self._levels)))
        logits = self.network.logits(passages, on_progress) if passages else none
        return np.split(logits, np.cumsum(self._levels)[:-1], axis=1)


def _windows(sentences: Sequence[list[int]], room: int) -> list[list[list[int]]]:
    """Runs of sentences of about equal length, so that the last is not left without context."""
    total = sum(map(len, sentences))
    even = total / max(math.ceil(total / max(room, 1)), 1)
    windows: list[list[list[int]]] = []
    used = 0
    for sentence in sentences:
        if not windows or used >= even or used + len(sentence) > room:
            windows.append([])
            used = 0
        windows[-1].append(sentence)
        used += len(sentence)
    return windows
