"""One run's answer to how often a code occurs, and the differences between its groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from labcoder.domain.questions import JOINT, Grouping, GroupKey, Measure
from labcoder.domain.runs import Run
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.groups import Difference, Group


@dataclass(frozen=True)
class RunPrevalence:
    measure: Measure
    grouping: Grouping
    evaluation: Evaluation
    """On the hold-out or the test folds; for a level, as a yes/no code."""
    groups: Mapping[GroupKey, Group]
    labels: Mapping[GroupKey, GroupKey]
    """Each group's values as the user wants them shown."""
    second_order: Sequence[str] = ()
    """The second attribute's labels in the user's order."""
    not_covered: int = 0
    """Documents that came after the run, and so have no outputs."""
    learned_from: float = 0
    """The share of the documents that a trial was trained on, on average."""
    imported: int = 0
    """Documents whose imported labels are taken for a random sample."""

    @property
    def run(self) -> Run:
        return self.evaluation.run

    def name(self, key: GroupKey) -> str:
        return JOINT.join(self.labels[key])

    def shown(self, value: float) -> float:
        """From 0 to 1 into the units of the measure."""
        low, high = self.measure.span
        return low + value * (high - low)

    def stretched(self, distance: float) -> float:
        return self.shown(distance) - self.shown(0)


@dataclass(frozen=True)
class Contrast:
    first: GroupKey
    second: GroupKey
    difference: Difference | None
    by_run: Sequence[tuple[Run, Difference | None]]
    """Under every run of this code."""

    @property
    def dissenting(self) -> list[Run]:
        """The runs under which a clear difference is not clear, or an unclear one is."""
        sign = self.difference.sign if self.difference else 0
        return [run for run, own in self.by_run if (own.sign if own else 0) != sign]
