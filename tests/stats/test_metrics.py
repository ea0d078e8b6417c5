import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from labcoder.stats.metrics import Metric, as_chances, decide, human_band, operating_points, score


def scored(truth, outputs):
    chances = as_chances(outputs[:, None])
    return score(truth, chances, decide(chances))


outputs = st.sampled_from([0.0, 0.2, 0.5, 0.51, 0.8, 1.0])
rows = st.lists(st.tuples(st.integers(0, 1), outputs), min_size=2, max_size=50)


@given(rows.filter(lambda rows: len({truth for truth, _ in rows}) == 2))
def test_scores_equal_scikit_learns_with_ties(rows):
    truth, values = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    assert scored(truth, values) == pytest.approx(
        {
            Metric.AUC: reference.roc_auc_score(truth, values),
            Metric.ACCURACY: reference.accuracy_score(truth, values > 0.5),
            Metric.BALANCED_ACCURACY: reference.balanced_accuracy_score(truth, values > 0.5),
            Metric.KAPPA: reference.cohen_kappa_score(truth, values > 0.5),
            Metric.RECALL: reference.recall_score(truth, values > 0.5),
            Metric.PRECISION: truth[values > 0.5].mean() if (values > 0.5).any() else None,
        }
    )
    _, false, true, right = operating_points(truth, values).T
    expected = reference.roc_curve(truth, values, drop_intermediate=False)
    np.testing.assert_allclose([false, true], [own[1:] for own in expected[:2]])
    np.testing.assert_allclose(right, reference.precision_recall_curve(truth, values)[0][-2::-1])


def test_a_categorys_scores_are_scikit_learns_macro_averages():
    rng = np.random.default_rng(0)
    truth = rng.choice(4, 300, p=[0.5, 0.3, 0.1, 0.1])
    chances = rng.dirichlet([1] * 4, 300) * 0.8 + 0.2 * np.eye(4)[truth]
    said = chances.argmax(axis=1)
    assert score(truth, chances, decide(chances)) == pytest.approx(
        {
            Metric.AUC: reference.roc_auc_score(truth, chances, multi_class="ovr"),
            Metric.ACCURACY: reference.accuracy_score(truth, said),
            Metric.BALANCED_ACCURACY: reference.balanced_accuracy_score(truth, said),
            Metric.KAPPA: reference.cohen_kappa_score(truth, said),
            Metric.PRECISION: reference.precision_score(truth, said, average="macro"),
            Metric.RECALL: reference.recall_score(truth, said, average="macro"),
        }
    )


def test_with_one_class_only_accuracy_and_precision_are_defined():
    scores = scored(np.array([0, 0, 0, 0]), np.array([0.1, 0.2, 0.3, 0.9]))
    assert scores == dict.fromkeys(Metric) | {Metric.ACCURACY: 0.75, Metric.PRECISION: 0}


def test_the_human_band_matches_scoring_every_half_of_the_documents():
    rng = np.random.default_rng(1)
    documents = np.repeat(np.arange(7), 40)
    truth = rng.integers(2, size=280)
    other = truth ^ (rng.random(280) < documents / 20)
    halves = [np.isin(documents, half) for half in itertools.combinations(range(7), 3)]
    expected = [reference.balanced_accuracy_score(truth[half], other[half]) for half in halves]
    band = human_band(truth, other, documents)
    assert band[Metric.BALANCED_ACCURACY].mean == pytest.approx(np.mean(expected), abs=0.005)
    assert band[Metric.BALANCED_ACCURACY].sd == pytest.approx(np.std(expected), rel=0.1)
    assert Metric.AUC not in band


def test_one_shared_document_gives_no_band():
    assert human_band(np.array([0, 1]), np.array([0, 1]), np.array([5, 5])) == {}
