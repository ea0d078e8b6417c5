"""The findings that workflows compute and that charts show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import Code
from labcoder.stats.agreement import Interval
from labcoder.stats.metrics import Metric, Spread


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
class CurvePoint:
    repeat: int
    share: float
    """Of the trial's training documents."""
    documents: int
    sentences: int
    kappa: float


@dataclass(frozen=True)
class LearningCurve:
    model: str
    points: tuple[CurvePoint, ...]
