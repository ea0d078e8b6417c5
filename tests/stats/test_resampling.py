from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as reference

from labcoder.stats.calibration import best_threshold, calibrate
from labcoder.stats.evaluation import Judged
from labcoder.stats.metrics import Metric, as_chances, decide
from labcoder.stats.resampling import metric_intervals, paired_differences


def judged(noise, documents=30, each=25):
    """Documents differ in how hard they are."""
    rng, owners = np.random.default_rng(0), np.repeat(np.arange(documents), each)
    truth = (rng.random(len(owners)) < 0.3).astype(int)
    error = rng.normal(size=len(owners)) * rng.uniform(0.2, 2, documents)[owners] * noise
    chances = as_chances(expit(2 * truth - 1 + error)[:, None])
    return Judged(np.arange(len(owners)), owners, 0 * owners, truth, chances, decide(chances))


def test_intervals_match_a_plain_bootstrap_of_documents():
    first, second, rng = judged(1), judged(0.8), np.random.default_rng(1)
    plain = []
    for _ in range(600):
        rows = (25 * rng.integers(30, size=30)[:, None] + np.arange(25)).ravel()
        truth = first.truth[rows]
        before, after = ((own.decisions[rows] == truth).mean() for own in (first, second))
        kappa = reference.cohen_kappa_score(truth, first.decisions[rows])
        plain.append(
            [reference.roc_auc_score(truth, first.chances[rows, 1]), kappa, after - before]
        )
    own, paired = metric_intervals([first], True), paired_differences(first, second, True)
    found = [own[Metric.AUC].interval, own[Metric.KAPPA].interval, paired[Metric.ACCURACY].interval]
    np.testing.assert_allclose(found, np.quantile(plain, [0.025, 0.975], axis=0).T, atol=0.012)


def test_thousands_of_one_answer_documents_give_the_binomial_interval():
    own = metric_intervals([judged(1, 5000, 1)], False)[Metric.ACCURACY]
    margin = 1.96 * np.sqrt(own.value * (1 - own.value) / 5000)
    assert np.diff(own.interval) == pytest.approx(2 * margin, rel=0.12)


def test_a_few_documents_give_no_interval():
    own = judged(1)
    assert (
        metric_intervals([replace(own, documents=own.documents % 4)], True)[Metric.AUC].interval
        is None
    )


def test_calibration_finds_the_true_chances_and_ignores_a_useless_model():
    rng = np.random.default_rng(0)
    odds, useless = rng.normal(-2, 2, 20_000), rng.normal(size=20_000)
    truth = (rng.random(20_000) < expit(odds)).astype(int)
    scores = [np.column_stack([0 * own, own]) for own in (3 * odds + 4, useless)]
    found = calibrate(scores, truth)
    assert found.weights == pytest.approx((1 / 3, 0), abs=0.03)
    chances = found.probabilities(scores)[:, 1]
    np.testing.assert_allclose(chances, expit(odds), atol=0.03)
    best = max(reference.cohen_kappa_score(truth, chances > t) for t in np.arange(0.1, 0.7, 0.02))
    assert (
        reference.cohen_kappa_score(truth, chances > best_threshold(truth, chances)) > best - 0.005
    )
