import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa

from labcoder.stats.agreement import (
    IntervalMethod,
    cohen_kappa,
    cross_table,
    kappa_interval,
    quadratic_kappa,
    tables_by_document,
)

pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=60)


@given(pairs.filter(lambda rows: len(np.unique(rows)) > 1))
def test_both_kappas_equal_scikit_learns_even_with_unused_levels(rows):
    first, second = np.array(rows).T
    table = cross_table(first, second, 5)
    assert cohen_kappa(table) == pytest.approx(cohen_kappa_score(first, second, labels=range(5)))
    assert quadratic_kappa(table) == pytest.approx(
        cohen_kappa_score(first, second, labels=range(5), weights="quadratic")
    )


@pytest.mark.parametrize("table", [[[0, 0], [0, 0]], [[12, 0], [0, 0]]])
def test_kappa_is_undefined_without_sentences_or_with_one_shared_level(table):
    assert cohen_kappa(np.array(table)) is None
    assert kappa_interval(np.array([table])) is None


@pytest.mark.parametrize("table", [[[9, 0], [0, 3]], [[9, 3], [0, 0]]])
def test_no_interval_has_zero_width(table):
    assert kappa_interval(np.array([table] * 12)) is None


@pytest.mark.parametrize("table", [[[40, 6], [9, 25]], [[30, 4, 1], [7, 22, 5], [0, 3, 18]]])
def test_with_few_documents_the_interval_is_statsmodels(table):
    interval, expected = kappa_interval(np.array([table])), cohens_kappa(np.array(table))
    assert interval.method is IntervalMethod.FORMULA
    assert (interval.low, interval.high) == pytest.approx((expected.kappa_low, expected.kappa_upp))


def test_the_interval_holds_the_true_kappa_when_documents_differ_in_difficulty():
    # Half the sentences have the code and the second coder errs on 15%, so kappa is 0.7.
    rng = np.random.default_rng(0)
    documents = np.repeat(np.arange(40), 30)
    held = 0
    for _ in range(200):
        first = rng.integers(2, size=len(documents))
        second = first ^ (rng.random(len(documents)) < rng.choice([0.02, 0.28], 40)[documents])
        interval = kappa_interval(tables_by_document(first, second, documents, 2))
        held += interval.low <= 0.7 <= interval.high
    assert interval.method is IntervalMethod.DOCUMENTS
    assert held >= 180
