import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from labcoder.stats.metrics import Metric, human_band, score

outputs = st.sampled_from([0.0, 0.2, 0.5, 0.51, 0.8, 1.0])
rows = st.lists(st.tuples(st.integers(0, 1), outputs), min_size=2, max_size=50)


@given(rows.filter(lambda rows: len({truth for truth, _ in rows}) == 2))
def test_scores_equal_scikit_learns_with_ties(rows):
    truth, values = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    assert score(truth, values) == pytest.approx(
        {
            Metric.AUC: reference.roc_auc_score(truth, values),
            Metric.ACCURACY: reference.accuracy_score(truth, values > 0.5),
            Metric.BALANCED_ACCURACY: reference.balanced_accuracy_score(truth, values > 0.5),
            Metric.KAPPA: reference.cohen_kappa_score(truth, values > 0.5),
        }
    )


def test_with_one_class_only_accuracy_is_defined():
    scores = score(np.array([0, 0, 0, 0]), np.array([0.1, 0.2, 0.3, 0.9]))
    assert scores == dict.fromkeys(Metric) | {Metric.ACCURACY: 0.75}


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
