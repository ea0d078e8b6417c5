"""What a researcher asks of her results."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from labcoder.domain.arrays import Floats
from labcoder.domain.codes import PRESENCE_LEVELS, YES, Code, CodeKind
from labcoder.domain.runs import Run

JOINT = " · "
GroupKey = tuple[str, ...]
"""A value for each attribute that the groups are made by."""


@dataclass(frozen=True)
class Measure:
    """The share of one level of a code, or the mean of a scale."""

    code: Code
    level: str | None

    @property
    def name(self) -> str:
        if self.code.kind is CodeKind.PRESENCE:
            return self.code.name
        return (
            f"mean of {self.code.name}"
            if self.level is None
            else f"{self.code.name} = {self.level}"
        )

    @property
    def span(self) -> tuple[float, float]:
        """What the values 0 and 1 stand for."""
        values = self._values()
        return float(values.min()), float(values.max())

    def is_known_to(self, run: Run) -> bool:
        """A level can be newer than a run."""
        return self.level is None or self.level in run.levels.get(self.code.id, PRESENCE_LEVELS)

    def worth(self, levels: tuple[str, ...]) -> Floats:
        """What each of these levels counts for, from 0 to 1."""
        low, high = self.span
        own = dict(zip(self.code.levels, (self._values() - low) / (high - low), strict=True))
        return np.array([own.get(level, 0.0) for level in levels])

    def _values(self) -> Floats:
        """A scale's levels count as the numbers that they are, else as 1, 2, 3 and so on."""
        levels = self.code.levels
        if self.level is not None:
            return np.array([level == self.level for level in levels], float)
        try:
            numbers = np.array([float(level.replace(",", ".")) for level in levels])
        except ValueError:
            numbers = np.zeros(1)
        usable = np.isfinite(numbers).all() and np.ptp(numbers) > 0
        return numbers if usable else np.arange(1.0, len(levels) + 1)


def measures(code: Code) -> list[Measure]:
    if code.kind is CodeKind.PRESENCE:
        return [Measure(code, PRESENCE_LEVELS[YES])]
    mean = [Measure(code, None)] if code.kind is CodeKind.SCALE else []
    return [*mean, *(Measure(code, level) for level in code.levels)]


@dataclass(frozen=True)
class Grouping:
    by: tuple[str, ...] = ()
    """At most two attributes."""
    only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For some attributes, the values to keep."""

    @property
    def title(self) -> str:
        return " and ".join(self.by)

    @property
    def limits(self) -> str:
        kept = (f"{name} is {' or '.join(values)}" for name, values in self.only.items())
        return f"Only where {' and '.join(kept)}. " if self.only else ""


@dataclass(frozen=True)
class GroupLook:
    """One value of an attribute as figures show it. Their order is the groups'."""

    value: str
    label: str = ""
