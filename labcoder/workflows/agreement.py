"""How well the coders agree."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.codes import UNREAD, Code, CodeKind
from labcoder.stats import agreement as kappa
from labcoder.stats.metrics import human_band
from labcoder.stats.results import CodeAgreement, HumanBand, PairAgreement
from labcoder.study import codebook, codings
from labcoder.study.documents import layout
from labcoder.study.store import Change, Study, cached


@cached(Change.ALL & ~Change.RUNS)
def agreement(study: Study) -> list[CodeAgreement]:
    return [_code_agreement(study, code) for code in codebook.codes(study).values()]


def band(study: Study, code: Code) -> HumanBand | None:
    """From the two coders who share the most sentences. The primary coder plays the truth."""
    pairs = list(_pairs(study, code))
    if not pairs:
        return None
    names, first, second, shared = max(pairs, key=lambda pair: pair[3].sum())
    owners = layout(study).documents[shared]
    metrics = human_band(first[shared], second[shared], owners, len(code.levels))
    return HumanBand(names, len(np.unique(owners)), metrics) if metrics else None


def _pairs(study: Study, code: Code) -> Iterator[tuple[tuple[str, str], Ints, Ints, Flags]]:
    """For each two coders who have used the code: their labels, and where both have one."""
    own = {
        c.name: x
        for c, x in codings.independent_labels(study, code).items()
        if x.max(initial=UNREAD) != UNREAD
    }
    for a, b in itertools.combinations(own, 2):
        yield (
            (a, b),
            own[a],
            own[b],
            layout(study).counted & (own[a] != UNREAD) & (own[b] != UNREAD),
        )


def _code_agreement(study: Study, code: Code) -> CodeAgreement:
    rows = layout(study)
    disputed = np.zeros(len(rows), bool)
    pairs = []
    for names, first, second, shared in _pairs(study, code):
        disputed |= shared & (first != second)
        a, b, owners = first[shared], second[shared], rows.documents[shared]
        pair = _compare(names, a, b, owners, len(code.levels))
        if code.kind is CodeKind.CATEGORY:
            by_level = {
                level: _compare(names, (a == x).astype(int), (b == x).astype(int), owners, 2)
                for x, level in enumerate(code.levels)
            }
            pair = replace(pair, by_level=by_level)
        elif code.kind is CodeKind.SCALE:
            qwk = kappa.mean_quadratic_kappa(a, b, rows.items[shared], len(code.levels))
            pair = replace(pair, qwk=qwk)
        pairs.append(pair)
    still_open = disputed & (codings.settled_labels(study, code) == UNREAD)
    return CodeAgreement(code, pairs, int(still_open.sum()))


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
