"""The published bag of words for answers: a yes/no regression for each level of one item."""

from pathlib import Path
from typing import Self

import numpy as np

from labcoder.domain.documents import Language
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import TrainSettings
from labcoder.models.bag_of_words import BagOfWords
from labcoder.models.classifier import Examples, Lesson, ModelFacts, OnStep
from labcoder.models.scoring.scorer import Answers, Scores, ScoringLesson


class WordScorer:
    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._bag = BagOfWords(settings, language)
        self._taught: list[bool] = []
        """For each level, whether any training answer has it."""

    def fit(
        self, lesson: ScoringLesson, on_step: OnStep, checkpoint: Path | None = None
    ) -> dict[int, Scores]:
        ((item, question),) = lesson.questions.items()
        has = lesson.training.levels[item][:, None] == np.arange(len(question.levels))
        self._taught = has.any(axis=0).tolist()
        examples = Examples([lesson.training.answers[item]], has[:, self._taught].astype(np.int64))
        taught, losses = Lesson(examples, examples, [2] * sum(self._taught), lesson.seed), []
        self._bag.fit(taught, lambda _, loss: losses.append(loss))
        on_step(1, float(np.mean(losses)))
        return self.score(lesson.validation.answers, ignore_progress)

    def score(self, answers: Answers, on_progress: OnProgress) -> dict[int, Scores]:
        ((item, texts),) = answers.items()
        chances = np.zeros((len(texts), len(self._taught)))
        if texts:
            chances[:, self._taught] = self._bag.predict([texts], on_progress) + 1e-12
        return {item: Scores.likeliest(chances / chances.sum(axis=1, keepdims=True))}

    def facts(self, answers: Answers) -> ModelFacts:
        return self._bag.facts([])

    def save(self, folder: Path) -> None:
        self._bag.save(folder)
        (folder / "levels.json").write_text(to_json(self._taught), "utf-8")

    def load(self, folder: Path) -> Self:
        self._bag.load(folder)
        self._taught = from_json(list[bool], (folder / "levels.json").read_bytes())
        return self
