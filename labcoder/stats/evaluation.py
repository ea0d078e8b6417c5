"""A run's outputs beside the labels that it did not learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np

from labcoder.domain.arrays import Flags, Floats, Ints
from labcoder.domain.phrases import count
from labcoder.domain.runs import ModelKind, Run
from labcoder.stats.agreement import cross_table, quadratic_kappa, tables_by_document
from labcoder.stats.correction import CorrectionLine, SamplingCheck, correction_line, sampling_check
from labcoder.stats.metrics import Confusion, Metric, Spread, mean_of, score, spread

FEW_POSITIVES = 20
FEW_ANSWERS = 30


class Part(Enum):
    VALIDATION = "validation"
    TEST = "test"
    """The hold-out; in cross-validation, the test folds."""

    def name_in(self, run: Run) -> str:
        if self is Part.VALIDATION:
            return "validation data"
        return "test folds" if run.settings.folds else "hold-out"


@dataclass(frozen=True)
class Judged:
    """Segments that both a coder and a model have judged, a row for each."""

    segments: Ints
    documents: Ints
    items: Ints
    truth: Ints
    chances: Floats
    """A column for each level."""
    decisions: Ints

    @property
    def levels(self) -> int:
        return int(self.chances.shape[1])

    @property
    def table(self) -> Ints:
        """The coder's level is the row."""
        return cross_table(self.truth, self.decisions, self.levels)

    def where(self, chosen: Flags) -> "Judged":
        return Judged(*(values[chosen] for values in vars(self).values()))

    def of_item(self, item: int, places: Sequence[int] | None = None) -> "Judged":
        """Its answers, on its own scale if it has one."""
        own = self.where(self.items == item)
        if not places:
            return own
        index = np.zeros(self.levels, np.int64)
        index[list(places)] = range(len(places))
        chances = own.chances[:, list(places)]
        return replace(own, truth=index[own.truth], chances=chances, decisions=index[own.decisions])

    def of_level(self, level: int) -> "Judged":
        """As a yes/no code: this level against all the others."""
        own = self.chances[:, level]
        truth, said = ((x == level).astype(np.int64) for x in (self.truth, self.decisions))
        return replace(self, truth=truth, chances=np.column_stack([1 - own, own]), decisions=said)


@dataclass(frozen=True)
class Evaluation:
    """One run's models for one code, on one part of the documents."""

    run: Run
    part: Part
    levels: tuple[str, ...]
    trials: Sequence[Judged]
    predictor: str
    """What `pooled` describes: one trial, or the mean of the trials' outputs."""
    pooled: Judged
    threshold: float | None
    """The predictor's. None where the likeliest level wins, or the model only says yes or no."""
    scales: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """A scorer's, by item: where the item's levels stand among the code's."""

    def of_level(self, level: int) -> "Evaluation":
        if len(self.levels) == 2 and level == 1:
            return self
        trials, pooled = [own.of_level(level) for own in self.trials], self.pooled.of_level(level)
        levels = ("other", self.levels[level])
        return replace(self, levels=levels, trials=trials, pooled=pooled, threshold=None, scales={})

    def of_item(self, item: int) -> "Evaluation":
        places = self.scales.get(item, tuple(range(len(self.levels))))
        trials = [own.of_item(item, places) for own in self.trials]
        levels, pooled = tuple(self.levels[x] for x in places), self.pooled.of_item(item, places)
        return replace(self, levels=levels, trials=trials, pooled=pooled, scales={})

    @property
    def graded(self) -> bool:
        return self.run.settings.model is not ModelKind.FEW_SHOT

    @property
    def place(self) -> str:
        return self.part.name_in(self.run)

    @cached_property
    def scores(self) -> list[dict[Metric, float | None]]:
        """For each trial; a scorer's are means over its items."""
        found = []
        for trial in self.trials:
            parts = self.by_item(trial).values() if self.scales else [trial]
            each = [score(own.truth, own.chances, own.decisions, self.graded) for own in parts]
            found.append({metric: mean_of(own[metric] for own in each) for metric in Metric})
        return found

    def by_item(self, judged: Judged) -> dict[int, Judged]:
        items = dict.fromkeys(judged.items.tolist())
        return {item: judged.of_item(item, self.scales.get(item)) for item in items}

    def item_kappas(self) -> dict[int, Spread | None]:
        """Each item's quadratic weighted kappa over the trials."""
        each = [self.by_item(trial) for trial in self.trials]
        return {
            item: spread(quadratic_kappa(own[item].table) for own in each if item in own)
            for item in dict.fromkeys(item for own in each for item in own)
        }

    def summary(self, metric: Metric) -> Spread | None:
        return spread(own[metric] for own in self.scores)

    def mean(self, metric: Metric) -> float | None:
        return mean_of(own[metric] for own in self.scores)

    @property
    def quadratic_kappa(self) -> float | None:
        """The mean over items, since pooling them would give credit for easy and hard items."""
        return mean_of(own.mean for own in self.item_kappas().values() if own)

    @property
    def confusion(self) -> Confusion:
        """This and the next three are for two levels."""
        return Confusion.of_table(self.pooled.table)

    @property
    def by_document(self) -> Ints:
        return tables_by_document(
            self.pooled.truth, self.pooled.decisions, self.pooled.documents, 2
        )

    @cached_property
    def line(self) -> CorrectionLine | None:
        return correction_line(self.confusion)

    @cached_property
    def check(self) -> SamplingCheck | None:
        return sampling_check(self.pooled.truth, self.pooled.decisions)

    @property
    def notes(self) -> list[str]:
        """What is missing or shaky, and why."""
        counts, place = self.pooled.table.sum(axis=1), self.place
        if not counts.any():
            return [f"No sentence in the {place} is coded, so the model is untested. Code more."]
        if self.scales:
            few = sum(len(own.truth) < FEW_ANSWERS for own in self.by_item(self.pooled).values())
            note = (
                f"{count(few, 'item')} with under {FEW_ANSWERS} scored answers in the {place}: "
                "those figures are rough."
            )
            return [note] if few else []
        if len(counts) > 2:
            rare = [f"“{x}”" for x, n in zip(self.levels, counts, strict=True) if n < FEW_POSITIVES]
            note = f"Under {FEW_POSITIVES} sentences in the {place} have {', '.join(rare)}."
            return [note] if rare else []
        if not counts.all():
            return [
                f"{'Every' if counts[1] else 'No'} sentence in the {place} has this code, so AUC, "
                "balanced accuracy, kappa and the correction are undefined. Code more documents."
            ]
        notes = []
        if counts[1] < FEW_POSITIVES:
            notes.append(
                f"With only {count(counts[1], 'sentence')} with this code in the {place}, these "
                "figures are rough. Code more documents to firm them up."
            )
        if self.line is None:
            notes.append(
                "There is no correction: the model does not clearly say yes more often to "
                "sentences with the code (P1) than to sentences without it (P2)."
            )
        return notes
