"""Random choices of documents. None of them looks at a hold-out label."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

HOLD_OUT_SHARE = 0.12
VALIDATION_SHARE = 50 / 184
MIN_UNITS = 3
"""One each to train, to validate and to hold out."""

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


def choose_hold_out(
    strata: Mapping[Unit, tuple[str, ...]], seed: int, at_least_one: bool
) -> list[Unit]:
    """About 12% of the units, spread over the strata by systematic sampling.

    Units are shuffled, sorted by stratum, and picked at even steps from a random start, so each
    has the same chance however small its stratum is.
    """
    rng = np.random.default_rng(seed)
    units = list(strata)
    units = sorted((units[index] for index in rng.permutation(len(units))), key=strata.__getitem__)
    expected = HOLD_OUT_SHARE * len(units)
    # Plain rounding would never add to the hold-out of a study that grows a few notes at a time.
    number = round(expected) if expected >= 1 else int(rng.random() < expected)
    if at_least_one and len(units) >= MIN_UNITS:
        number = max(number, 1)
    start = rng.random()
    return [units[int((start + step) * len(units) / number)] for step in range(number)]


def choose_validation(units: Sequence[Unit], rng: np.random.Generator) -> set[int]:
    """The documents of 27% of the units, the published 50 of 184; at least one unit is left."""
    number = min(max(1, round(VALIDATION_SHARE * len(units))), len(units) - 1)
    return {document for index in rng.permutation(len(units))[:number] for document in units[index]}
