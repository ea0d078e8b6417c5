"""How well the coders agree."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import UNREAD, Code, CodeKind, item_levels
from labcoder.domain.codings import Coder
from labcoder.domain.sampling import Round
from labcoder.stats import agreement as kappa
from labcoder.stats.metrics import human_band, mean_of
from labcoder.stats.results import CodeAgreement, HumanBand, PairAgreement
from labcoder.study import codebook, codings
from labcoder.study.documents import layout
from labcoder.study.store import Change, Study, cached


@dataclass(frozen=True)
class Shared:
    """The blind labels of the coders who have used a code, unread outside what is compared."""

    code: Code
    coders: tuple[Coder, ...]
    labels: Ints
    """A row for each coder."""

    @property
    def twice(self) -> Flags:
        return np.asarray((self.labels != UNREAD).sum(axis=0) > 1)

    @property
    def disputed(self) -> Flags:
        highest = self.labels.max(axis=0, initial=UNREAD)
        return np.asarray(((self.labels != UNREAD) & (self.labels != highest)).any(axis=0))

    def pairs(self) -> Iterator[tuple[tuple[str, str], Ints, Ints, Flags]]:
        """For each two coders: their labels, and where both have one."""
        for (a, first), (b, second) in itertools.combinations(
            zip(self.coders, self.labels, strict=True), 2
        ):
            yield (a.name, b.name), first, second, (first != UNREAD) & (second != UNREAD)


@dataclass(frozen=True)
class ItemAgreement:
    code: Code
    item: str
    """Empty for answers that belong to no item."""
    coders: tuple[str, str]
    levels: tuple[str, ...]
    table: Ints

    @property
    def n(self) -> int:
        return int(self.table.sum())

    @property
    def qwk(self) -> float | None:
        return kappa.quadratic_kappa(self.table)

    @property
    def exact(self) -> float | None:
        return kappa.share_within(self.table, 0)

    @property
    def adjacent(self) -> float | None:
        """Exact agreement included."""
        return kappa.share_within(self.table, 1)


@cached(Change.ALL & ~Change.RUNS)
def agreement(study: Study) -> list[CodeAgreement]:
    return [code_agreement(study, shared(study, code)) for code in codebook.codes(study).values()]


def shared(study: Study, code: Code, rounds: Sequence[Round] = ()) -> Shared:
    """In some rounds, each with its own coders; else in the whole study."""
    rows, own = layout(study), {}
    for coder, labels in codings.independent_labels(study, code).items():
        assigned = (d for each in rounds if coder.id in each.coders for d in each.documents)
        kept = np.where(rows.within(assigned) if rounds else rows.counted, labels, UNREAD)
        if (kept != UNREAD).any():
            own[coder] = kept
    return Shared(code, tuple(own), np.array(list(own.values()), int).reshape(len(own), len(rows)))


def band(study: Study, code: Code) -> HumanBand | None:
    """From the two coders who share the most sentences. The primary coder plays the truth."""
    pairs = list(shared(study, code).pairs())
    if not pairs:
        return None
    names, first, second, both = max(pairs, key=lambda pair: pair[3].sum())
    owners = layout(study).documents[both]
    metrics = human_band(first[both], second[both], owners, len(code.levels))
    return HumanBand(names, len(np.unique(owners)), metrics) if metrics else None


def code_agreement(study: Study, own: Shared) -> CodeAgreement:
    code, pairs = own.code, []
    items = item_agreements(study, own)
    for names, first, second, both in own.pairs():
        a, b, owners = first[both], second[both], layout(study).documents[both]
        pair = _compare(names, a, b, owners, len(code.levels))
        if code.kind is CodeKind.CATEGORY:
            by_level = {
                level: _compare(names, (a == x).astype(int), (b == x).astype(int), owners, 2)
                for x, level in enumerate(code.levels)
            }
            pair = replace(pair, by_level=by_level)
        # The mean over items, since pooling them would give credit for easy and hard items.
        pairs.append(replace(pair, qwk=mean_of(item.qwk for item in items if item.coders == names)))
    still_open = own.disputed & (codings.settled_labels(study, code) == UNREAD)
    return CodeAgreement(code, pairs, int(still_open.sum()))


def item_agreements(study: Study, own: Shared) -> list[ItemAgreement]:
    """For a scale: each pair of coders on each item, on that item's declared levels."""
    code, found = own.code, []
    for item in [*codebook.items(study).values(), None] if code.kind is CodeKind.SCALE else []:
        answers = layout(study).items == (item.id if item else 0)
        for names, first, second, both in own.pairs():
            a, b = first[both & answers], second[both & answers]
            levels = np.union1d(item_levels(code, item), np.append(a, b))
            table = kappa.cross_table(levels.searchsorted(a), levels.searchsorted(b), len(levels))
            titles = tuple(code.levels[level] for level in levels)
            found.append(ItemAgreement(code, item.name if item else "", names, titles, table))
    return [each for each in found if each.n]


def _compare(names: tuple[str, str], a: Ints, b: Ints, owners: Ints, levels: int) -> PairAgreement:
    by_document = kappa.tables_by_document(a, b, owners, levels)
    value, interval = kappa.cohen_kappa(by_document.sum(axis=0)), kappa.kappa_interval(by_document)
    if not len(a):
        note = "Kappa is undefined: these two have not coded the same sentences yet."
    elif value is None:
        note = (
            "Kappa is undefined: both gave every shared sentence the same label, so their "
            "agreement cannot be told from chance."
        )
    elif value == 1:
        note = "They never disagree, so there is no spread from which to work out an interval."
    elif interval is None:
        note = "One of them gave every shared sentence the same label, which always makes kappa 0."
    else:
        note = ""
    return PairAgreement(names, by_document.sum(axis=0), len(by_document), value, interval, note)
