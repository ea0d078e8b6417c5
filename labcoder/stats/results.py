"""The findings that workflows compute and that charts show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import Code
from labcoder.domain.phrases import count, figure
from labcoder.domain.runs import Run
from labcoder.stats.agreement import Interval
from labcoder.stats.correction import CorrectionLine, SamplingCheck
from labcoder.stats.metrics import Confusion, Metric, Spread, spread
from labcoder.stats.prevalence import Prevalence

FEW_POSITIVES = 20

Scores = Mapping[Metric, float | None]


@dataclass(frozen=True)
class PairAgreement:
    coders: tuple[str, str]
    table: Ints
    """The first coder's level is the row."""
    documents: int
    kappa: float | None
    interval: Interval | None
    note: str
    """Why kappa or its interval is missing."""
    qwk: float | None = None
    by_level: Mapping[str, "PairAgreement"] = field(default_factory=dict)
    """For a category: each level against all the others."""

    @property
    def n(self) -> int:
        return int(self.table.sum())


@dataclass(frozen=True)
class CodeAgreement:
    code: Code
    pairs: Sequence[PairAgreement]
    open_disagreements: int


@dataclass(frozen=True)
class HumanBand:
    coders: tuple[str, str]
    """The one who plays the truth, and the one who plays the model."""
    documents: int
    metrics: Mapping[Metric, Spread]


@dataclass(frozen=True)
class Evaluation:
    """One run's models for one code."""

    run: Run
    hold_out: Sequence[Scores]
    """One for each trial."""
    validation: Sequence[Scores]
    predictor: str
    """What the fields below describe: one trial, or the mean of the trials' outputs."""
    confusion: Confusion
    by_document: Ints
    line: CorrectionLine | None
    check: SamplingCheck | None

    def summary(self, metric: Metric, validation: bool = False) -> Spread | None:
        return spread(s[metric] for s in (self.validation if validation else self.hold_out))

    @property
    def headline(self) -> str:
        means = {metric: self.summary(metric) for metric in Metric}
        return "  ·  ".join(f"{m.label} {figure(s.mean if s else None)}" for m, s in means.items())

    @property
    def notes(self) -> list[str]:
        """What is missing or shaky, and why."""
        yes, no = self.confusion.tp + self.confusion.fn, self.confusion.fp + self.confusion.tn
        if not yes + no:
            return ["The hold-out has no coded sentence, so the model is untested. Code more."]
        if not (yes and no):
            return [
                f"{'Every' if yes else 'No'} hold-out sentence has this code, so AUC, balanced "
                "accuracy, kappa and the correction are undefined. Code more documents."
            ]
        notes = []
        if yes < FEW_POSITIVES:
            notes.append(
                f"The hold-out has only {count(yes, 'sentence')} with this code, so its figures "
                "are rough. Code more documents to firm them up."
            )
        if self.line is None:
            notes.append(
                "There is no correction: the model does not clearly say yes more often to "
                "sentences with the code (P1) than to sentences without it (P2)."
            )
        return notes


@dataclass(frozen=True)
class GroupPrevalence:
    value: Prevalence
    hand_coded: int
    interval: tuple[float, float] | None
    """For the corrected value."""


@dataclass(frozen=True)
class RunPrevalence:
    evaluation: Evaluation
    groups: Mapping[str, GroupPrevalence]
    not_covered: int
    """Documents that came after the run, and so have no outputs."""
    learned_from: float
    """The share of the documents that a trial was trained on, on average."""
