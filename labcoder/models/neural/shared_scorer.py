"""The recommended scorer: one network for all items, blended with the bag of words."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from scipy.special import expit, logit

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import TrainSettings, Tuning
from labcoder.models.classifier import ModelFacts, OnStep
from labcoder.models.neural.backbone import Backbone
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.steps import Course
from labcoder.models.neural.training import WARM_UP, shuffled_batches, train
from labcoder.models.scoring.letters import LetterScorer
from labcoder.models.scoring.scorer import Answers, Scores, ScoringLesson
from labcoder.stats.grading import Grading, blend_share

_HEAD_PACE = 4
"""The head starts from nothing, and must move faster than the pretrained layers."""


@dataclass(frozen=True)
class _Saved:
    linear_share: float


class _OrderedHead(torch.nn.Module):
    """For each border of each item's scale, two logits: is the answer above it?

    An answer has one value for its item, which all the item's borders share. That is how the
    order of the levels is learned.
    """

    def __init__(self, width: int, borders: Sequence[int]) -> None:
        super().__init__()
        self.values = torch.nn.Linear(width, len(borders), bias=False)
        torch.nn.init.zeros_(self.values.weight)
        self.borders = torch.nn.Parameter(torch.zeros(sum(borders)))
        self.item_of: torch.Tensor
        owners = torch.eye(len(borders)).repeat_interleave(torch.tensor(borders), dim=1)
        self.register_buffer("item_of", owners, persistent=False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        above = _HEAD_PACE * self.values(features) @ self.item_of + self.borders
        return torch.stack([torch.zeros_like(above), above], -1).flatten(1)


class SharedNetwork:
    def __init__(self, settings: TrainSettings) -> None:
        self._settings, self._linear = settings, LetterScorer(settings)

    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        self._linear.fit(lesson, lambda *_: None)
        torch.manual_seed(lesson.seed)
        self._open()
        train(self.network, self._course(lesson), self._settings, on_step, checkpoint)
        self.checked = self._scores(lesson.validation.answers, ignore_progress)
        truth, linear = lesson.validation.levels, self._linear.checked
        self._share = blend_share(
            *(
                np.concatenate([part[item] / len(own) for item, own in self._borders.items()])
                for part in (linear, self.checked, truth)
            )
        )
        found = {}
        for item, question in lesson.questions.items():
            blend = self._share * linear[item] + (1 - self._share) * self.checked[item]
            known = lesson.together(item)[1]
            grading = Grading.learn(blend, truth[item], len(question.levels), known)
            self._linear.gradings[item], found[item] = grading, Scores.graded(grading, blend)
        return found

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]:
        found = {}
        for item, neural in self._scores(answers, on_progress).items():
            linear = self._linear.regressions[item].scores(answers[item])
            blend = self._share * linear + (1 - self._share) * neural
            found[item] = Scores.graded(self._linear.gradings[item], blend)
        return found

    def facts(self, answers: Answers) -> ModelFacts:
        facts = self.backbone.facts([], self.network.head)
        return replace(facts, tunings=(Tuning(linear_share=self._share),))

    def save(self, folder: Path) -> None:
        self._linear.save(folder)
        self.backbone.save(folder / "network", self.network)
        (folder / "blend.json").write_text(to_json(_Saved(self._share)), "utf-8")

    def load(self, folder: Path) -> Self:
        self._linear.load(folder)
        self._share = from_json(_Saved, (folder / "blend.json").read_bytes()).linear_share
        self._open(folder / "network")
        self.backbone.restore(folder / "network", self.network)
        return self

    def _open(self, saved: Path | None = None) -> None:
        sizes = [own.top for own in self._linear.regressions.values()]
        ends = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        self._borders = dict(
            zip(self._linear.regressions, itertools.starmap(range, ends), strict=True)
        )
        self.backbone = Backbone(self._settings, saved)
        self._head = _OrderedHead(self.backbone.body.width, sizes)
        self.network = Network(self.backbone.body, self._head)

    def _course(self, lesson: ScoringLesson) -> Course:
        passages: list[Passage] = []
        labels: list[Ints] = []
        width = len(self._head.borders)
        for item, borders in self._borders.items():
            above = lesson.training.levels[item][:, None] > np.arange(len(borders))
            start = logit((above.sum(axis=0) + 0.5) / (len(above) + 1))
            self._head.borders.data[borders.start : borders.stop] = torch.tensor(start)
            for pieces, own in zip(self._pieces(lesson.training.answers[item]), above, strict=True):
                row = np.full((1, width), UNREAD)
                row[0, borders] = own
                passages += pieces
                labels += [row] * len(pieces)
        batches = shuffled_batches([1] * len(passages), self._settings, lesson.seed)
        return Course(passages, labels, [2] * width, batches, lesson.seed, WARM_UP)

    def _pieces(self, texts: Sequence[str]) -> list[list[Passage]]:
        """An answer that is too long is read in equal pieces. Each stands by its tokens' mean."""
        backbone, found = self.backbone, []
        room, stop = backbone.room - 1, backbone.separator
        for ids in backbone.tokens(texts):
            pieces = np.array_split(np.array(ids, int), max(-(-len(ids) // room), 1))
            framed = [(*backbone.opening, *piece.tolist(), *stop) for piece in pieces]
            found.append([Passage(own, ((len(backbone.opening), len(own)),)) for own in framed])
        return found

    def _scores(self, answers: Answers, on_progress: OnProgress) -> dict[int, Floats]:
        """The expected level, which is the sum of the chances of being above each border."""
        pieces = {item: self._pieces(texts) for item, texts in answers.items()}
        passages = [passage for own in pieces.values() for each in own for passage in each]
        logits = self.network.logits(passages, on_progress) if passages else np.empty((0, 0))
        above = iter(expit(logits[:, 1::2]))
        return {
            item: np.array(
                [np.mean([next(above)[self._borders[item]].sum() for _ in each]) for each in own]
            )
            for item, own in pieces.items()
        }
