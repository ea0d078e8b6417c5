import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.runs import ModelKind, Recipe, Resources, Run, preset
from labcoder.stats.evaluation import Evaluation, Judged, Part
from labcoder.stats.grading import Grading, blend_share
from labcoder.stats.scoring import (
    RaterPairs,
    group_standing,
    paired_test,
    review_curve,
    score_card,
    trend,
)

# QWK in thousandths for 27 items, from Table 2 of Latif et al. (2024).
BASE = """
    761 683 757 837 702 633 817 782 636 816 840 859 947 835 970 756 896 813 749 777 721 818
    728 651 853 748 562
"""
ADAPTED = """
    852 825 893 953 802 850 826 898 845 924 868 943 977 846 970 841 906 840 844 882 909 923
    827 851 940 857 829
"""
SETTINGS = preset(ModelKind.BAG_OF_WORDS, Recipe.RECOMMENDED, scorer=True)
RUN = Run(1, "bow-1", "", SETTINGS, {}, (), (), 0, "", Resources(0, 0, "cpu", 0, {}))


def evaluation(truth, said, items=None, scales=None, sure=None, levels=5):
    truth, said, ids = np.array(truth), np.array(said), np.arange(len(truth))
    items = np.ones(len(truth), int) if items is None else np.array(items)
    chances = (
        np.eye(levels)[said] * (np.ones(len(ids)) if sure is None else np.array(sure))[:, None]
    )
    judged = Judged(ids, ids, items, truth, chances, said)
    scales = scales or dict.fromkeys(items.tolist(), tuple(range(levels)))
    return Evaluation(RUN, Part.TEST, tuple("abcde"[:levels]), [judged], "", judged, None, scales)


def qwk(truth, said, labels=range(5)):
    return cohen_kappa_score(truth, said, labels=list(labels), weights="quadratic")


def noisy(seed, size=200, shift=0.0, noise=0.7):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 5, size)
    return truth, np.rint(truth + shift + rng.normal(0, noise, size)).clip(0, 4).astype(int)


def test_the_t_test_on_the_papers_table_equals_scipys():
    first, second = (np.array(text.split(), int) / 1000 for text in (BASE, ADAPTED))
    ours, theirs = paired_test(first, second), stats.ttest_rel(second, first)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))
    assert (ours.items, round(ours.t, 2)) == (27, 7.69)


def test_there_is_no_t_test_for_one_item_or_equal_differences():
    assert paired_test([0.5], [0.7]).p is None
    assert paired_test([0.5, 0.6], [0.6, 0.7]).p is None


@given(st.integers(0, 10**6), st.integers(3, 30))
def test_a_trend_equals_scipys_regression(seed, size):
    x, y = np.random.default_rng(seed).random((2, size))
    ours, theirs = trend(x, y), stats.linregress(x, y)
    assert (ours.slope, ours.r, ours.p) == pytest.approx(
        (theirs.slope, theirs.rvalue, theirs.pvalue)
    )
    assert ours.f == pytest.approx((theirs.slope / theirs.stderr) ** 2)


@given(st.integers(0, 10**6), st.integers(0, 4))
def test_qwk_equals_scikit_learns_also_when_a_declared_level_is_unused(seed, unused):
    truth, said = noisy(seed, 60)
    kept = (truth != unused) & (said != unused)
    card = score_card(evaluation(truth[kept], said[kept]), {1: "Q"}, {})
    assert card.overall.qwk == pytest.approx(qwk(truth[kept], said[kept]))


def test_each_item_is_weighed_on_its_own_scale_and_counts_once():
    (a, b), narrow = noisy(0), [0, 1, 4]
    c, d = [0, 0, 1, 1, 4, 4, 4, 0], [0, 1, 1, 4, 4, 1, 4, 0]
    items, scales = [1] * len(a) + [2] * len(c), {1: tuple(range(5)), 2: tuple(narrow)}
    card = score_card(evaluation([*a, *c], [*b, *d], items, scales), {2: "two", 1: "one"}, {})
    assert [own.name for own in card.items.values()] == ["two", "one"]
    assert card.items[2].qwk == pytest.approx(qwk(c, d, narrow))
    assert (card.items[2].exact, card.items[2].adjacent) == (5 / 8, 1)
    assert card.overall.qwk == pytest.approx((qwk(a, b) + qwk(c, d, narrow)) / 2)


def test_the_three_flags():
    def flags(raters=None, **errors):
        pairs = {1: RaterPairs(np.arange(200), *raters, 5)} if raters else {}
        return score_card(evaluation(*noisy(1, **errors)), {1: "Q"}, pairs).items[1].flags

    assert flags() == []
    assert flags(noise=1.7) == ["QWK under 0.70"]
    assert flags(shift=0.4) == ["scores too high"]
    assert flags(noisy(2, noise=0.1), noise=0.9) == ["more than 0.10 below the raters"]


def test_a_bias_against_one_group_shows_though_the_whole_is_fair():
    (a, b), (c, d) = noisy(3, shift=0.45), noisy(4, shift=-0.45)
    whole = evaluation([*a, *c], [*b, *d])
    assert not score_card(whole, {1: "Q"}, {}).overall.flags
    group = group_standing("second", whole, np.arange(200, 400), {})
    spread = np.sqrt((np.var([*a, *c], ddof=1) + np.var([*b, *d], ddof=1)) / 2)
    assert (group.qwk, group.smd) == pytest.approx((qwk(c, d), (d.mean() - c.mean()) / spread))
    assert group.flags == ["scores too low"]
    assert not group_standing("few", whole, np.arange(200, 210), {}).flags


def test_qwk_intervals_hold_the_truth_about_as_often_as_they_say():
    true = qwk(*noisy(0, 400_000))
    cards = (score_card(evaluation(*noisy(seed)), {}, {}) for seed in range(1, 201))
    held = [card.overall.interval[0] < true < card.overall.interval[1] for card in cards]
    assert 0.9 <= np.mean(held) <= 0.99


def test_reviewing_takes_the_least_sure_answers_first():
    truth, said = [0, 1, 2, 3, 4, 0, 1, 2, 3, 4], [4, 1, 2, 3, 4, 0, 1, 2, 3, 0]
    curve = review_curve(evaluation(truth, said, sure=[0.1, *[0.9] * 8, 0.2]))
    assert curve.exact[[0, 10, 20]].tolist() == [0.8, 0.9, 1]
    assert curve.qwk[10] == pytest.approx(qwk(truth, [0, *said[1:]]))
    assert curve.qwk_at_random[20] < curve.qwk[20] == 1


@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(0, 80))
def test_a_grading_gives_chances_and_rises_with_the_score(seed, levels, size):
    rng = np.random.default_rng(seed)
    truth = rng.choice(rng.integers(0, levels, 3), size)
    grading = Grading.learn(truth + rng.normal(0, 1, size), truth, levels, np.append(truth, 0))
    scores = np.linspace(-2, levels + 1, 50)
    assert (np.diff(grading.decide(scores)) >= 0).all()
    assert grading.chances(scores).min() >= 0
    assert grading.chances(scores).sum(axis=1) == pytest.approx(1)


def test_chances_match_those_that_made_the_data():
    rng, steps = np.random.default_rng(0), np.array([0.3, 1.6, 2.4])
    scores = rng.uniform(0, 3, 20_000)
    truth = (scores[:, None] + rng.logistic(0, 1 / 3, (20_000, 1)) > steps).sum(axis=1)
    grading = Grading.learn(scores, truth, 4, truth)
    assert (grading.slope, *grading.steps) == pytest.approx((3, *steps), abs=0.08)


def test_a_level_that_raters_do_not_use_is_not_given():
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 2, 3], 300)
    grading = Grading.learn(truth + rng.normal(0, 0.7, 300), truth, 5, truth)
    assert set(grading.decide(np.linspace(-1, 9, 500))) == {0, 2, 3}


def test_a_blend_leans_to_the_better_model():
    truth, good, bad = np.random.default_rng(0).normal(0, 1, (3, 5000))
    assert blend_share(truth + good, truth + 2 * bad, truth) == pytest.approx(0.8, abs=0.03)
