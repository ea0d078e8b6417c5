"""The published scorer of one item: one token's features, a linear layer and a softmax."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from scipy.special import softmax

from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Switch, TrainSettings
from labcoder.models.classifier import ModelFacts, OnStep
from labcoder.models.neural.backbone import Backbone
from labcoder.models.neural.encoder import Encoder
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.steps import Course
from labcoder.models.neural.training import shuffled_batches, train
from labcoder.models.scoring.scorer import Answers, Scores, ScoringLesson

_WORDS = {
    Language.ENGLISH: ("Give the answer one of these scores:", "Question:", "Scored {}:"),
    Language.GERMAN: ("Gib der Antwort eine dieser Bewertungen:", "Frage:", "Bewertet mit {}:"),
}


@dataclass(frozen=True)
class _Saved:
    levels: int
    briefing: str


class ItemNetwork:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings, self._language = settings, language

    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        settings, ((item, question),) = self._settings, lesson.questions.items()
        assert settings.epochs
        briefed = settings.task_in_input is Switch.ON
        torch.manual_seed(lesson.seed)
        self._open(_Saved(len(question.levels), self._briefing(lesson, item) if briefed else ""))
        passages, levels = (
            self.passages(lesson.training.answers[item]),
            lesson.training.levels[item],
        )
        batches = shuffled_batches([1] * len(levels), settings, lesson.seed)
        labels = list(levels[:, None, None])
        course = Course(passages, labels, [len(question.levels)], batches, lesson.seed)
        train(self.network, course, settings, on_step, checkpoint)
        return self.score(lesson.validation.answers, ignore_progress)

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]:
        ((item, texts),) = answers.items()
        none = np.empty((0, self._saved.levels))
        logits = self.network.logits(self.passages(texts), on_progress) if texts else none
        return {item: Scores.likeliest(softmax(logits, axis=1))}

    def facts(self, answers: Answers) -> ModelFacts:
        reads_all = isinstance(self.backbone.body, Encoder)
        texts = [] if reads_all else list(itertools.chain(*answers.values()))
        return self.backbone.facts(texts, self.network.head, noun="answer")

    def save(self, folder: Path) -> None:
        self.backbone.save(folder / "network", self.network)
        (folder / "item.json").write_text(to_json(self._saved), "utf-8")

    def load(self, folder: Path) -> Self:
        self._open(from_json(_Saved, (folder / "item.json").read_bytes()), folder / "network")
        self.backbone.restore(folder / "network", self.network)
        return self

    def passages(self, texts: Sequence[str]) -> list[Passage]:
        """BERT's first token stands for an answer, and LLaMA's last."""
        backbone, body = self.backbone, self.backbone.body
        if not isinstance(body, Encoder):
            return [Passage(ids, ((len(ids) - 1, len(ids)),)) for ids in backbone.framed(texts)]
        answers, room = backbone.tokens(texts), backbone.room
        # Each further piece costs one position, in which its vector stands.
        pieces = [min(-(-max(len(ids) - room, 0) // (room - 1)), room // 2) for ids in answers]
        rests = [
            own.tolist()
            for ids, number in zip(answers, pieces, strict=True)
            for own in np.array_split(np.array(ids[room - number :], int), number or 1)[:number]
        ]
        stand_ins = iter(body.add_vectors(self._frozen_vectors(rests)) if rests else ())
        return [
            Passage(
                (
                    *backbone.opening,
                    *ids[: room - number],
                    *itertools.islice(stand_ins, number),
                    *backbone.closing,
                ),
                ((0, 1),),
            )
            for ids, number in zip(answers, pieces, strict=True)
        ]

    def _frozen_vectors(self, pieces: Sequence[Sequence[int]]) -> torch.Tensor:
        """The first token's features, from the base as it was before any training."""
        frozen = Backbone(self._settings)
        network = Network(frozen.body, torch.nn.Identity())
        network.narrow()
        framed = [(*frozen.opening, *own[: frozen.room], *frozen.closing) for own in pieces]
        found = network.logits([Passage(ids, ((0, 1),)) for ids in framed], ignore_progress)
        return torch.tensor(found, dtype=torch.float32)

    def _briefing(self, lesson: ScoringLesson, item: int) -> str:
        """An instruction with the levels, the task, and a training answer of each level."""
        question, (instruction, task, scored) = lesson.questions[item], _WORDS[self._language]
        texts, levels = lesson.training.answers[item], lesson.training.levels[item]
        parts = [f"{instruction} {', '.join(question.levels)}.", f"{task} {question.task}"]
        for level in np.unique(levels):
            own = sorted((texts[row] for row in np.flatnonzero(levels == level).tolist()), key=len)
            parts.append(f"{scored.format(question.levels[level])} {own[len(own) // 3]}")
        return "\n".join(parts)

    def _open(self, saved: _Saved, folder: Path | None = None) -> None:
        self._saved, self.backbone = saved, Backbone(self._settings, folder)
        backbone = self.backbone
        if saved.briefing:
            # At least half of the room stays the answer's.
            ids = backbone.tokens([saved.briefing])[0][: backbone.room // 2]
            backbone.opening = [*backbone.opening, *ids, *backbone.separator]
        self.network = Network(backbone.body, torch.nn.Linear(backbone.body.width, saved.levels))
