"""The fits of a job that codes sentences."""

import itertools
import sys
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Floats
from labcoder.domain.runs import ModelKind, TrainSettings
from labcoder.jobs import folders
from labcoder.jobs.folders import Fit
from labcoder.jobs.work import Work
from labcoder.models.bag_of_words import BagOfWords
from labcoder.models.classifier import Classifier, Documents, ModelFacts, columns, in_pieces
from labcoder.models.context_bag import ContextBag

SEGMENTS_AT_ONCE = 2000
"""A network's outputs are saved after each so many, since coding a study can take hours."""


def classifier_type(settings: TrainSettings) -> type[Classifier]:
    # Imported only now, so that bag of words starts without waiting for torch.
    if not settings.model.family:
        return ContextBag if settings.recommended else BagOfWords
    from labcoder.models.neural.few_shot import FewShot
    from labcoder.models.neural.published import SentenceNetwork
    from labcoder.models.neural.recommended import ContextNetwork

    if settings.model is ModelKind.FEW_SHOT:
        return FewShot
    return ContextNetwork if settings.recommended else SentenceNetwork


class CodingWork(Work):
    def expected(self, fit: Fit) -> tuple[float, float]:
        return self.job.seconds

    def do(self, fit: Fit, may_fit: bool) -> ModelFacts:
        job = self.job
        codes = ", ".join(job.codes[code].name for code in fit.codes)
        subject = codes if len(fit.codes) < 3 else f"{len(fit.codes)} codes"
        model = classifier_type(job.settings)(job.settings, job.language)
        if may_fit and not folders.weights_folder(self.run, fit).exists():
            model.fit(job.lesson(fit), self.learning(subject), self.checkpoint(fit))
            self.note_time(fitting=True)
            self.keep(fit, model.save)
            self.checkpoint(fit).unlink(missing_ok=True)
        else:
            self.restore(fit, model.load)
        total, coded = sum(map(len, self._documents)), 0

        def on_prediction(before: int, size: int, share: float) -> None:
            self.applying("Coding every sentence", subject, (before + share * size) / total)

        for path, documents in self._pieces(fit):
            size = sum(map(len, documents))
            if not path.exists():
                outputs = model.predict(documents, partial(on_prediction, coded, size))
                folders.write_array(path, outputs)
            coded += size
        return model.facts(self._documents)

    def gather(self) -> Floats:
        job = self.job
        ends = [0, *itertools.accumulate(columns(code.levels) for code in job.codes)]
        outputs = np.empty((ends[-1], len(job.trials), sum(map(len, self._documents))))
        for fit in job.fits:
            saved = np.concatenate([folders.read_array(path) for path, _ in self._pieces(fit)])
            outputs[ends[fit.codes[0]] : ends[fit.codes[-1] + 1], fit.trial] = saved.T
        return outputs

    def results(self, facts: list[ModelFacts], outputs: Floats) -> folders.Results:
        replies = zip(self.job.codes, outputs, strict=False)
        notices = [
            f"{unclear:,} of {own.size:,} replies about “{code.name}” were neither yes nor "
            "no, and count as no."
            for code, own in (replies if self.job.settings.model is ModelKind.FEW_SHOT else ())
            if (unclear := int(np.isnan(own).sum()))
        ]
        tunings = tuple(zip(*(own.tunings for own in facts), strict=True))
        return folders.Results(self.resources(facts, *notices), tunings)

    @cached_property
    def _documents(self) -> Documents:
        return [document.texts for document in self.job.documents]

    def _pieces(self, fit: Fit) -> list[tuple[Path, Documents]]:
        at_once = SEGMENTS_AT_ONCE if self.job.settings.model.family else sys.maxsize
        return [
            (self.parts / f"{fit.name}-{number}.npy", documents)
            for number, documents in in_pieces(self._documents, at_once)
        ]
