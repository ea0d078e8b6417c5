"""How many more documents to code in which groups, and drawing them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Flags
from labcoder.domain.errors import UserError
from labcoder.domain.questions import GroupKey
from labcoder.domain.runs import check_seed
from labcoder.domain.sampling import Draw
from labcoder.domain.tables import Cell, Table
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.groups import Group, Need, needs
from labcoder.stats.powered import MIN_RANDOM
from labcoder.stats.splits import in_turns
from labcoder.study.samples import sample
from labcoder.study.store import Study, new_id
from labcoder.workflows.sampling import drawable, store_draw


@dataclass(frozen=True)
class Advice:
    group: GroupKey
    waiting: int
    """Drawn already, and not yet coded."""
    pools: Sequence[tuple[tuple[int, ...], int]]
    """Documents, and how many to draw from among them."""
    width: float
    """To expect then, in the measure's units."""

    @property
    def more(self) -> int:
        return sum(number for _, number in self.pools)


def advise(study: Study, result: RunPrevalence, width: float) -> list[Advice]:
    """For 95% intervals of at most this width, from end to end."""
    if not 0 < width < math.inf:
        raise UserError("The width must be a number above 0.")
    free, drawn = set(drawable(study, _attributes(result))), set(sample(study))
    wanted = needs(list(result.groups.values()), width / result.stretched(1))
    advice = []
    for (key, group), need in zip(result.groups.items(), wanted, strict=True):
        waiting = np.isin(group.documents, list(drawn)) & np.isnan(group.sample.y)
        pools = _pools(group, need, waiting, free)
        advice.append(Advice(key, int(waiting.sum()), pools, result.stretched(need.width)))
    return advice


def advice_table(result: RunPrevalence, advice: Sequence[Advice]) -> Table:
    rows: list[list[Cell]] = []
    for own in advice:
        group = result.groups[own.group]
        now = group.estimate
        rows.append(
            [
                *(result.name(own.group), len(group.documents), group.random, group.unchecked),
                result.stretched(now.high - now.low) if now and not group.unchecked else None,
                *(own.waiting, own.more, own.width),
            ]
        )
    header = [result.grouping.title or "Group", "Documents", "Coded at random", "Unchecked"]
    return Table([*header, "Width now", "Drawn, not coded", "More to draw", "Width then"], rows)


def draw_advised(study: Study, result: RunPrevalence, advice: Sequence[Advice], seed: int) -> Draw:
    check_seed(seed)
    by, rng = _attributes(result), np.random.default_rng(seed)
    everything, pools = drawable(study, by), [pool for own in advice for pool in own.pools]
    if not any(number for _, number in pools):
        raise UserError("No document needs to be drawn for this width.")
    # A group's other documents stay in the frame, or they would part from its earlier sample.
    asked = (documents for own in advice if own.more for documents, _ in own.pools)
    strata = {document: everything[document] for documents in asked for document in documents}
    chosen = [rng.permutation(documents)[:number].tolist() for documents, number in pools]
    return store_draw(study, Draw(new_id(), seed, tuple(by), strata, in_turns(chosen)))


def _pools(
    group: Group, need: Need, waiting: Flags, free: set[int]
) -> list[tuple[tuple[int, ...], int]]:
    """Unchecked documents get their share of the sample, whatever the others have."""
    unchecked = group.sample.unchecked
    share = max(math.ceil(need.documents * unchecked.mean()), MIN_RANDOM) if unchecked.any() else 0
    pools = []
    for rows, wanted in (
        (unchecked, share),
        (~unchecked, need.documents - min(share, unchecked.sum())),
    ):
        documents = tuple(d for d in group.documents[rows].tolist() if d in free)
        have = int((group.sample.random | waiting)[rows].sum())
        pools.append((documents, int(min(max(wanted - have, 0), len(documents)))))
    return pools


def _attributes(result: RunPrevalence) -> list[str]:
    return list(dict.fromkeys([*result.grouping.by, *result.grouping.only]))
