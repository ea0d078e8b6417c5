"""How well all coders agree together, in the whole study and from round to round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.codes import UNREAD, Code, CodeKind
from labcoder.domain.phrases import count, figure
from labcoder.domain.sampling import Round
from labcoder.domain.tables import Cell, Table
from labcoder.formats.scales import is_number, level_key
from labcoder.stats.agreement import IntervalMethod
from labcoder.stats.reliability import Coefficient, Figure, figures
from labcoder.stats.results import CodeAgreement, PairAgreement
from labcoder.study import codebook, samples
from labcoder.study.documents import layout
from labcoder.study.store import Change, Study, kept
from labcoder.workflows.agreement import (
    ItemAgreement,
    Shared,
    code_agreement,
    item_agreements,
    shared,
)

_FEW, _RARE, _VERY_RARE = 30, 0.2, 0.05


@dataclass(frozen=True)
class Reliability:
    """One code, over the sentences that at least two coders judged blind."""

    coders: tuple[str, ...]
    sentences: int
    documents: int
    figures: Mapping[Coefficient, Figure]
    by_pair: CodeAgreement
    by_item: Sequence[ItemAgreement]
    caution: str
    unit: str
    """What was coded: “sentence” or “answer”."""

    @property
    def code(self) -> Code:
        return self.by_pair.code

    @property
    def kappa(self) -> Figure:
        """Cohen's for two coders, and Fleiss' for more."""
        pairs = [pair for pair in self.by_pair.pairs if pair.n]
        if len(pairs) == 1:
            return Figure(pairs[0].kappa, pairs[0].interval)
        return self.figures[Coefficient.FLEISS]

    def adjacent(self, pair: PairAgreement) -> float | None:
        """The share of a pair's scores that are at most one level apart on their item's scale."""
        items = [own for own in self.by_item if own.coders == pair.coders]
        return sum((own.adjacent or 0) * own.n for own in items) / pair.n if items else None

    @property
    def interval_note(self) -> str:
        methods = {own.interval.method for own in self.figures.values() if own.interval}
        if IntervalMethod.SENTENCES in methods:
            return (
                "With fewer than ten shared documents the intervals come from resampling "
                f"{self.unit}s, and tend to be too narrow."
            )
        return "The 95% intervals come from resampling documents." if methods else ""


ByRound = list[tuple[Round, list[Reliability]]]


def reliability(study: Study, rounds: Sequence[Round] = ()) -> list[Reliability]:
    """For each code: in some rounds, or else in everything that was coded twice."""
    codes = codebook.codes(study).values()
    return kept(
        study,
        Change.ALL & ~Change.RUNS,
        ("reliability", *(each.id for each in rounds)),
        lambda: [_reliability(study, shared(study, code, rounds)) for code in codes],
    )


def by_round(study: Study) -> ByRound:
    return [(each, reliability(study, [each])) for each in samples.rounds(study)]


def shared_title(results: Sequence[Reliability]) -> str:
    return f"Shared {results[0].unit if results else 'sentence'}s"


def reliability_table(results: Sequence[Reliability]) -> Table:
    names = [name[0].upper() + name[1:] for name in Coefficient]
    rows: list[list[Cell]] = [
        [
            *(own.code.name, len(own.coders)),
            f"{own.sentences:,} in {count(own.documents, 'document')}",
            *(
                with_interval(own.figures[name], name is Coefficient.PERCENT)
                for name in Coefficient
            ),
        ]
        for own in results
        if own.sentences
    ]
    return Table(["Code", "Coders", shared_title(results), *names], rows)


def item_table(results: Sequence[Reliability]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(own.code.name, own.item or "–", " and ".join(own.coders), own.n),
            *(figure(own.qwk), f"{own.exact:.1%}", f"{own.adjacent:.1%}"),
        ]
        for result in results
        for own in result.by_item
    ]
    header = ["Scale", "Item", "Coders", "Shared answers", "QWK", "Same score", "Within one level"]
    return Table(header, rows)


def with_interval(own: Figure, percent: bool = False) -> str:
    def shown(value: float | None) -> str:
        return f"{value:.1%}" if percent and value is not None else figure(value)

    ends = f" ({shown(own.interval.low)} to {shown(own.interval.high)})" if own.interval else ""
    return shown(own.value) + ends


def _reliability(study: Study, own: Shared) -> Reliability:
    twice, code = own.twice, own.code
    labels, owners = own.labels[:, twice], layout(study).documents[twice]
    unit = layout(study).unit
    taking_part = zip(own.coders, (labels != UNREAD).any(axis=1), strict=True)
    return Reliability(
        tuple(coder.name for coder, takes_part in taking_part if takes_part),
        len(owners),
        len(np.unique(owners)),
        figures(labels, owners, len(code.levels), _values(code)),
        code_agreement(study, own),
        item_agreements(study, own),
        _caution(own, unit),
        unit,
    )


def _values(code: Code) -> list[float]:
    """A scale's numbers, which can be unevenly spaced, or else its levels' places."""
    if code.kind is not CodeKind.SCALE:
        return []
    numbered = all(map(is_number, code.levels))
    return [float(level_key(level) if numbered else n) for n, level in enumerate(code.levels)]


def _caution(own: Shared, unit: str) -> str:
    labels = own.labels[:, own.twice]
    usual = int(np.bincount(labels[labels != UNREAD], minlength=1).argmax())
    rest, total = int(((labels != UNREAD) & (labels != usual)).any(axis=0).sum()), labels.shape[1]
    if not rest or rest >= total * (_RARE if rest < _FEW else _VERY_RARE):
        return ""
    return (
        f"{own.code.name}: anyone said other than “{own.code.levels[usual]}” in only {rest:,} of "
        f"{total:,} shared {unit}s. Kappa and alpha rest on those few, so they are unstable and "
        "can be low although the coders nearly always agree. AC1 is steadier, but is high even if "
        "they seldom agree on the rare label. Report both, and code more documents twice."
    )
