"""Random choices of documents. None of them looks at a hold-out label."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from labcoder.domain.arrays import Ints

HOLD_OUT_SHARE = 0.12
VALIDATION_SHARE = 50 / 184
MIN_UNITS = 3
"""One each to train, to validate and to hold out."""
_TRIES = 100

Unit = tuple[int, ...]
"""Documents that must stay on one side of every split."""


def link_units(ties: Mapping[int, Iterable[Hashable]]) -> list[Unit]:
    """Join documents that share any tie, such as a text or a team, also through one another."""
    leader = {document: document for document in ties}

    def top(document: int) -> int:
        while leader[document] != document:
            leader[document] = leader[leader[document]]
            document = leader[document]
        return document

    first_with: dict[Hashable, int] = {}
    for document, its_ties in ties.items():
        for tie in its_ties:
            leader[top(document)] = top(first_with.setdefault(tie, document))
    units = defaultdict(list)
    for document in ties:
        units[top(document)].append(document)
    return [tuple(unit) for unit in units.values()]


def stratified_sample(strata: Mapping[int, str], each: int, seed: int) -> list[int]:
    """Up to `each` documents from every stratum, taking the strata in turn.

    In that order, the documents coded so far are a balanced random sample at any moment.
    """
    taken: dict[str, int] = defaultdict(int)
    turns = {}
    documents = list(strata)
    for index in np.random.default_rng(seed).permutation(len(documents)):
        document = documents[index]
        turns[document] = taken[strata[document]]
        taken[strata[document]] += 1
    return sorted(
        (document for document, turn in turns.items() if turn < each), key=turns.__getitem__
    )


def in_turns(lists: Iterable[Sequence[int]]) -> tuple[int, ...]:
    """The first of each, then the second of each, and so on."""
    turns = itertools.zip_longest(*lists)
    return tuple(document for turn in turns for document in turn if document is not None)


def choose_hold_out(
    strata: Mapping[Unit, tuple[str, ...]], seed: int, at_least_one: bool
) -> list[Unit]:
    """About 12% of the documents, spread over the strata by systematic sampling.

    Units are lined up stratum by stratum and picked at even steps from a random start. A stratum
    is a value for each of several attributes, and even steps alone can miss a lab in every
    semester, so of several such samples the one closest to 12% of each value is kept.
    """
    rng = np.random.default_rng(seed)
    wanted = HOLD_OUT_SHARE * sum(map(len, strata))
    # A unit can chain most of a study together, and would leave little to learn from.
    largest = max(2 * wanted, min(map(len, strata), default=0))
    units = [unit for unit in strata if len(unit) <= largest]
    if not units:
        return []
    sizes = np.array([len(unit) for unit in units])
    expected = wanted / sizes.mean()
    # Plain rounding would never add to the hold-out of a study that grows a few notes at a time.
    number = round(expected) if expected >= 1 else int(rng.random() < expected)
    number = min(max(number, int(at_least_one and len(strata) >= MIN_UNITS)), len(units))
    values = np.array([("", *strata[unit]) for unit in units])
    cells = np.unique(values, axis=0, return_inverse=True)[1]
    attributes = [np.unique(column, return_inverse=True)[1] for column in values.T]

    def sample() -> Ints:
        order = np.lexsort((rng.random(len(units)), rng.permutation(len(units))[cells]))
        steps = (rng.random() + np.arange(number)) * len(units) / max(number, 1)
        return np.asarray(order[steps.astype(int)])

    def imbalance(picks: Ints) -> float:
        excess = -sizes * wanted / sizes.sum()
        excess[picks] += sizes[picks]
        return round(sum(float((np.bincount(own, excess) ** 2).sum()) for own in attributes), 6)

    return [units[index] for index in min((sample() for _ in range(_TRIES)), key=imbalance)]


def deal_folds(units: Sequence[Unit], folds: int, rng: np.random.Generator) -> list[list[Unit]]:
    """At random, the largest units first and each to the fold with the fewest documents."""
    dealt: list[list[Unit]] = [[] for _ in range(folds)]
    sizes = np.zeros(folds)
    for unit in sorted((units[i] for i in rng.permutation(len(units))), key=len, reverse=True):
        dealt[fold := int(sizes.argmin())].append(unit)
        sizes[fold] += len(unit)
    return dealt


def deal_stratified(
    strata: Mapping[Unit, Hashable], folds: int, rng: np.random.Generator, spared: int = 0
) -> list[list[Unit]]:
    """Each stratum is spread evenly over the folds. The first `spared` get no stratum's largest
    unit, if there are enough folds."""
    spared = min(spared, folds - 1)
    groups: dict[Hashable, list[Unit]] = defaultdict(list)
    for unit, stratum in strata.items():
        groups[stratum].append(unit)
    dealt: list[list[Unit]] = [[] for _ in range(folds)]
    for turn, units in enumerate(groups.values()):
        for fold, own in enumerate(deal_folds(units, folds, rng)):
            dealt[(fold + spared + turn % (folds - spared)) % folds] += own
    return dealt


def choose_validation(
    units: Sequence[Unit], rng: np.random.Generator, share: float = VALIDATION_SHARE
) -> set[int]:
    """In whole units; by default about 27% of the documents, the published 50 of 184."""
    wanted = share * sum(map(len, units))
    shuffled = [units[index] for index in rng.permutation(len(units))]
    chosen: set[int] = set()
    for unit in shuffled:
        if len(chosen) + len(unit) / 2 < wanted:
            chosen.update(unit)
    return chosen or set(min(shuffled, key=len))
