"""The fits of a job that scores answers.

Only the first trial's scorers are kept, and only they score every answer. The other trials score
the answers that they are evaluated on, and take the first trial's outputs for the rest.
"""

import itertools
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from labcoder.domain.arrays import Flags, Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.documents import Language
from labcoder.domain.runs import TrainSettings
from labcoder.domain.scoring import Question
from labcoder.jobs import folders
from labcoder.jobs.folders import Fit
from labcoder.jobs.work import Work
from labcoder.models.classifier import ModelFacts
from labcoder.models.scoring.letters import LetterScorer
from labcoder.models.scoring.scorer import Marked, Scorer, Scores, ScoringLesson
from labcoder.models.scoring.spelled import Spelled
from labcoder.models.scoring.words import WordScorer

_BASE_FILES = (".json", ".txt", ".model", ".safetensors")
Rows = dict[int, Ints]
"""By item."""


def new_scorer(settings: TrainSettings, language: Language, kept: Sequence[str] = ()) -> Scorer:
    inner: Scorer
    if not settings.model.family:
        inner = LetterScorer(settings) if settings.recommended else WordScorer(settings, language)
    else:
        # Imported only now, so that bag of words starts without waiting for torch.
        from labcoder.models.neural.published_scorer import ItemNetwork
        from labcoder.models.neural.shared_scorer import SharedNetwork

        inner = SharedNetwork(settings) if settings.recommended else ItemNetwork(settings, language)
    return Spelled(inner, settings, language, kept)


class ScoringWork(Work):
    def expected(self, fit: Fit) -> tuple[float, float]:
        learning, scoring = self.job.seconds
        fits = len(self.job.fits) / len(self.job.trials)
        return learning / fits, scoring / fits / (len(self.job.trials) if fit.trial else 1)

    def do(self, fit: Fit, may_fit: bool) -> ModelFacts:
        job, questions = self.job, self._questions(fit)
        settings, subject = job.settings, job.codes[fit.codes[0]].name
        if fit.item is not None and questions[fit.item].name:
            subject += f" for {questions[fit.item].name}"
        frozen = self.run / "weights" / "base"
        if settings.keeps_its_base and not may_fit:
            settings = replace(settings, base=str(frozen))
        scorer = new_scorer(settings, job.language, job.kept_words)
        outputs = np.full((len(self._items), job.codes[fit.codes[0]].levels + 1), np.nan)
        if may_fit:
            trial = job.trials[fit.trial]
            taught, checked = (self._marked(fit, d) for d in (trial.training, trial.validation))
            lesson = ScoringLesson(questions, taught[1], checked[1], trial.seed)
            found = scorer.fit(lesson, self.learning(subject), self.checkpoint(fit))
            self.note_time(fitting=True)
            _enter(outputs, checked[0], found, questions)
        else:
            self.restore(fit, scorer.load)
        rows = self._by_item(fit, self._wanted(fit) & np.isnan(outputs[:, -1]))
        answers = {item: [self._texts[row] for row in own] for item, own in rows.items()}
        found = scorer.score(answers, partial(self.applying, "Scoring answers", subject))
        _enter(outputs, rows, found, questions)
        folders.write_array(self.parts / f"{fit.name}.npy", outputs[self._wanted(fit)])
        if may_fit and not fit.trial:
            self.keep(fit, scorer.save)
        if may_fit and settings.keeps_its_base and fit == job.fits[0]:
            shutil.copytree(settings.base, frozen, ignore=_not_the_model, dirs_exist_ok=True)
        self.checkpoint(fit).unlink(missing_ok=True)
        return scorer.facts(answers)

    def gather(self) -> Floats:
        """Each code has a column for each level, and one for the decision."""
        job = self.job
        ends = [0, *itertools.accumulate(code.levels + 1 for code in job.codes)]
        outputs = np.zeros((ends[-1], len(job.trials), len(self._items)))
        outputs[np.array(ends[1:]) - 1] = UNREAD
        for fit in sorted(job.fits, key=lambda fit: fit.trial):
            own = outputs[ends[fit.codes[0]] : ends[fit.codes[0] + 1]]
            trials = slice(fit.trial, fit.trial + 1) if fit.trial else slice(None)
            saved = folders.read_array(self.parts / f"{fit.name}.npy")
            own[:, trials, self._wanted(fit)] = saved.T[:, None]
        return outputs

    def results(self, facts: list[ModelFacts], outputs: Floats) -> folders.Results:
        pairs = list(zip(self.job.fits, facts, strict=True))
        tunings = (
            tuple(tuning for fit, own in pairs if code in fit.codes for tuning in own.tunings)
            for code in range(len(self.job.codes))
        )
        spelled = (sum(own.corrects_spelling for own in facts), len(facts))
        return folders.Results(self.resources(facts), tuple(filter(None, tunings)), spelled)

    @cached_property
    def _texts(self) -> list[str]:
        return [text for document in self.job.documents for text in document.texts]

    @cached_property
    def _items(self) -> Ints:
        return np.array([item for own in self.job.documents for item in own.items], np.int64)

    @cached_property
    def _owners(self) -> Ints:
        return np.array([own.id for own in self.job.documents for _ in own.texts], np.int64)

    @cached_property
    def _labels(self) -> Ints:
        unread = [[UNREAD] * len(self.job.codes)]
        rows = (own.labels or unread * len(own.texts) for own in self.job.documents)
        return np.array(list(itertools.chain(*rows)), np.int64)

    def _questions(self, fit: Fit) -> dict[int, Question]:
        questions = self.job.codes[fit.codes[0]].questions
        return {item: own for item, own in questions.items() if fit.item in (None, item)}

    def _within(self, documents: Iterable[int]) -> Flags:
        return np.isin(self._owners, np.fromiter(documents, np.int64))

    def _wanted(self, fit: Fit) -> Flags:
        job, trial = self.job, self.job.trials[fit.trial]
        tested = trial.test + trial.validation + (() if job.settings.folds else job.hold_out)
        own = np.isin(self._items, list(self._questions(fit)))
        return own & self._within(tested) if fit.trial else own

    def _by_item(self, fit: Fit, chosen: Flags) -> Rows:
        return {i: np.flatnonzero(chosen & (self._items == i)) for i in self._questions(fit)}

    def _marked(self, fit: Fit, documents: Iterable[int]) -> tuple[Rows, Marked]:
        labels, rows, levels = self._labels[:, fit.codes[0]], {}, {}
        for item, own in self._by_item(fit, self._within(documents)).items():
            on_scale = labels[own, None] == np.array(self._questions(fit)[item].places)
            rows[item], levels[item] = own[on_scale.any(axis=1)], on_scale.nonzero()[1]
        answers = {item: [self._texts[row] for row in own] for item, own in rows.items()}
        return rows, Marked(answers, levels)


def _enter(
    outputs: Floats, rows: Rows, found: dict[int, Scores], questions: dict[int, Question]
) -> None:
    """From each item's own scale to the code's levels."""
    for item, own in rows.items():
        places = np.array(questions[item].places)
        outputs[own] = 0
        outputs[own[:, None], places] = found[item].chances
        outputs[own, -1] = places[found[item].decisions]


def _not_the_model(_folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not name.endswith(_BASE_FILES)]
