"""What training the chosen models would take, worked out before anything is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.runs import ModelKind, TrainSettings
from labcoder.models.computer import Computer
from labcoder.study.store import Study
from labcoder.workflows.forecast import TooLarge, check_disk, together
from labcoder.workflows.orders import Plan, place_order, plan_all
from labcoder.workflows.planning import Division, Examples


@dataclass(frozen=True)
class Wish:
    """One model for some codes."""

    settings: Mapping[bool, TrainSettings]
    """For codes of sentences under False, and for scorers under True."""
    examples: Sequence[Examples]

    @property
    def codes(self) -> list[Code]:
        """Those that this model can learn; else all, so that planning says why it cannot."""
        able = [own for own in self.examples if not own.problem_for(self.settings[own.scored])]
        return [own.code for own in able or self.examples]

    def plans(self, study: Study, computer: Computer | None, division: Division) -> list[Plan]:
        return plan_all(study, self.settings.__getitem__, self.codes, computer, division)


@dataclass
class Outlook:
    costs: dict[ModelKind, str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    """For each run."""
    notices: list[str] = field(default_factory=list)
    refusal: str = ""
    instead: str = ""
    """A listed model that fits, where the chosen one does not."""


def outlook(
    study: Study, wishes: Mapping[ModelKind, Wish], computer: Computer | None, division: Division
) -> Outlook:
    found, disk = Outlook(), 0
    for kind, wish in wishes.items():
        try:
            plans = wish.plans(study, computer, division)
            cost = together([each.order.forecast for each in plans])
            found.costs[kind] = cost.summary
            for each in plans:
                found.seconds.append(each.order.forecast.seconds)
                skipped = (own.problem_for(each.order.settings) for own in wish.examples)
                found.notices += [*each.notices, *skipped]
            check_disk(study, disk := disk + cost.disk)
        except UserError as error:
            found.refusal = str(error)
            found.instead = (isinstance(error, TooLarge) and error.instead) or ""
    return found


def place_orders(
    study: Study, wishes: Sequence[Wish], computer: Computer | None, division: Division
) -> list[Path]:
    plans = [own for wish in wishes for own in wish.plans(study, computer, division)]
    return [place_order(study, planned) for planned in plans]
