import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from labcoder.stats.agreement import IntervalMethod
from labcoder.stats.reliability import Coefficient, coefficients, figures

# Krippendorff's four observers and twelve units. The expected alphas are those of the Python
# package krippendorff 0.9.0, and the other figures those of the Python package irrCAC 0.4.4.
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
EXAMPLE = np.array([[-1 if x == "." else int(x) - 1 for x in own] for own in OBSERVERS])
complete = st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=2, max_size=30)


def test_the_published_example_with_missing_labels():
    expected = [0.8181818, 0.76117, 0.74342, 0.77544]
    assert list(coefficients(EXAMPLE, 5).values()) == pytest.approx(expected, abs=1e-5)
    interval_alpha = coefficients(EXAMPLE, 5, values=range(5))[Coefficient.ALPHA]
    assert interval_alpha == pytest.approx(0.8491071)
    uneven = coefficients(EXAMPLE, 5, values=[0, 0.25, 0.5, 1, 2])[Coefficient.ALPHA]
    assert uneven == pytest.approx(0.9246217)


@given(complete.filter(lambda rows: len(np.unique(rows)) > 1))
def test_fleiss_kappa_equals_statsmodels(rows):
    expected = fleiss_kappa(aggregate_raters(rows, 4)[0])
    assert coefficients(np.array(rows).T, 4)[Coefficient.FLEISS] == pytest.approx(
        expected, abs=1e-9
    )


@given(st.permutations(range(4)), st.permutations(range(12)))
def test_the_order_of_coders_and_sentences_does_not_matter(coders, sentences):
    assert coefficients(EXAMPLE[coders][:, sentences], 5) == pytest.approx(coefficients(EXAMPLE, 5))


def test_what_is_undefined_is_none_and_no_interval_has_zero_width():
    same = figures(np.zeros((3, 20), int), np.arange(20), 2)
    assert [own.value for own in same.values()] == [1, None, None, 1]
    assert not any(own.interval for own in same.values())
    nothing = figures(np.zeros((0, 0), int), np.zeros(0, int), 2)
    assert [own.value for own in nothing.values()] == [None] * 4


def test_the_intervals_hold_the_truth_when_documents_differ_in_difficulty():
    # Each coder errs on 2% of an easy document and 22% of a hard one. Half have the code.
    agreement = np.mean([1 - 2 * error * (1 - error) for error in (0.02, 0.22)])
    truths = dict.fromkeys(Coefficient, 2 * agreement - 1) | {Coefficient.PERCENT: agreement}
    rng, documents, held = np.random.default_rng(0), np.repeat(np.arange(40), 25), []
    for _ in range(100):
        errors = rng.random((3, 1000)) < rng.choice([0.02, 0.22], 40)[documents]
        labels = np.where(rng.random((3, 1000)) < 0.1, -1, rng.integers(2, size=1000) ^ errors)
        found = figures(labels, documents, 2)
        held.append(
            [found[c].interval.low <= x <= found[c].interval.high for c, x in truths.items()]
        )
    assert found[Coefficient.ALPHA].interval.method is IntervalMethod.DOCUMENTS
    assert np.sum(held, axis=0).min() >= 88
