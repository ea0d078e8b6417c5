import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem

from labcoder.stats.agreement import tables_by_document
from labcoder.stats.correction import CorrectionLine, correction_line, sampling_check
from labcoder.stats.metrics import Confusion
from labcoder.stats.prevalence import corrected_interval, prevalence


@given(st.floats(0, 1), st.floats(0.55, 1), st.floats(0, 0.45))
def test_the_correction_undoes_a_models_errors(true, p1, p2):
    line, measured = CorrectionLine(p1, p2), true * p1 + (1 - true) * p2
    assert line.corrected(measured) == pytest.approx(true, abs=1e-9)
    assert line.intercept + line.slope * measured == pytest.approx(measured - true, abs=1e-9)


@pytest.mark.parametrize(
    "counts", [(0, 0, 5, 95), (0, 20, 0, 80), (10, 10, 40, 40), (2, 18, 40, 40), (2, 2, 20, 60)]
)
def test_there_is_no_correction_unless_the_model_clearly_separates(counts):
    assert correction_line(Confusion(*counts)) is None


@pytest.mark.parametrize(
    ("positives", "bank", "repeats"), [(130, 200, False), (64, 100, False), (20, 100, True)]
)
def test_the_samples_scatter_around_the_closed_form_line(positives, bank, repeats):
    # P1 = 0.75 and P2 = 0.1, so at prevalence h a model finds 0.1 + 0.65 h.
    truth = np.repeat([1, 0], [positives, 1000])
    decisions = np.append(np.arange(positives) % 4 > 0, np.arange(1000) % 10 == 0).astype(int)
    check = sampling_check(truth, decisions)
    assert (check.bank, check.repeats, len(check.measured)) == (bank, repeats, 300)
    for share in (0.1, 0.6):
        own = check.prevalence == share
        assert check.measured[own].mean() == pytest.approx(0.1 + 0.65 * share, abs=0.06)
        assert (check.measured - check.systematic)[own].mean() == pytest.approx(share, abs=0.02)


@given(st.lists(st.integers(0, 20), min_size=2, max_size=30).filter(lambda x: len(set(x)) > 1))
def test_the_standard_error_is_scipys(counts):
    fractions = np.array(counts) / 20
    assert prevalence(fractions, None).standard_error == pytest.approx(sem(fractions))


def test_a_correction_below_zero_is_flagged_and_bounded():
    value = prevalence(np.array([0.05]), CorrectionLine(0.6, 0.1))
    assert value.corrected == pytest.approx(-0.1)
    assert (value.bounded, value.out_of_bounds, value.standard_error) == (0, True, None)


def test_the_corrected_interval_holds_the_truth_when_the_model_errs_alike_everywhere():
    rng = np.random.default_rng(0)

    def notes(number):
        truth = (rng.random((number, 40)) < rng.uniform(0.1, 0.3, (number, 1))).astype(int)
        return truth, (rng.random(truth.shape) < np.where(truth, 0.7, 0.08)).astype(int)

    held = 0
    for _ in range(200):
        truth, decisions = notes(25)
        tables = tables_by_document(truth.ravel(), decisions.ravel(), np.repeat(range(25), 40), 2)
        low, high = corrected_interval(notes(60)[1].mean(axis=1), tables)
        held += low <= 0.2 <= high
    assert held >= 180
