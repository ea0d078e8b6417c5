from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks import interval_coverage
from labcoder.stats.groups import Group, Method, difference, needs
from labcoder.stats.powered import Sample, pooled_slope, powered
from tests.notes import sentences


def made_up(seed, total=120, coded=30, mean=0.5):
    """The first documents are the coded ones. Returns every true y too."""
    rng = np.random.default_rng(seed)
    y = rng.beta(10 * mean, 10 * (1 - mean), total)
    f, random = (0.1 + 0.7 * y + rng.normal(0, 0.05, total)).clip(0, 1), np.arange(total) < coded
    same, rates = np.zeros(total, int), np.full(total, coded / total)
    teams = np.arange(total) + 1000 * seed
    return Sample(np.where(random, y, np.nan), f, random, same, rates, same + 30, teams), y


def group(sample, slope=1.0):
    return Group(sample, np.arange(len(sample.y)), sample.f, slope, None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("slope", [0, 0.4, 1, 1.3])
def test_with_b_fixed_the_estimate_is_ppi_pythons(slope):
    from ppi_py import ppi_mean_pointestimate

    sample, y = made_up(1)
    # Its "unlabelled" outputs are here those of all documents.
    expected = ppi_mean_pointestimate(y[:30], sample.f[:30], sample.f, lam=slope)
    assert powered(sample, slope).value == pytest.approx(expected.item())


def test_slope_variance_and_interval_follow_the_formula():
    sample, y = made_up(2)
    y, f = y[:30], sample.f[:30]
    slope, _, _, _, error = stats.linregress(f, y)
    assert pooled_slope([sample]) == pytest.approx((slope, error**2))
    variance = np.var(y - slope * f, ddof=1) * (1 / 30 - 1 / 120) + np.var(y, ddof=1) / 120
    variance += (error * (sample.f.mean() - f.mean())) ** 2
    found = powered(sample, slope, error**2)
    assert found.variance == pytest.approx(variance)
    assert (found.low, found.high) == pytest.approx(
        stats.t.interval(0.95, 28, found.value, variance**0.5)
    )


def test_hand_coding_alone_and_its_difference_are_students_and_welchs():
    (first, a), (second, b) = made_up(3, coded=12), made_up(4, coded=25, mean=0.6)
    own = group(first).by_hand
    assert (own.low, own.high) == pytest.approx(stats.ttest_1samp(a[:12], 0).confidence_interval())
    expected = stats.ttest_ind(b[:25], a[:12], equal_var=False)
    for comparisons in (1, 10):
        found = difference(group(first, 0), group(second, 0), comparisons)
        assert (found.low, found.high) == pytest.approx(
            expected.confidence_interval(1 - 0.05 / comparisons)
        )
        assert found.p == pytest.approx(min(expected.pvalue * comparisons, 1))


def test_strata_count_by_their_share_of_the_documents():
    (large, a), (small, b) = made_up(5, 90, 9, 0.3), made_up(6, 30, 20, 0.7)
    both = Sample(
        *map(
            np.append, vars(large).values(), vars(replace(small, strata=small.strata + 1)).values()
        )
    )
    found = powered(both, 0)
    assert found.value == pytest.approx(0.75 * a[:9].mean() + 0.25 * b[:20].mean())
    assert found.variance == pytest.approx(
        0.75**2 * stats.sem(a[:9]) ** 2 + 0.25**2 * stats.sem(b[:20]) ** 2
    )


def test_documents_picked_by_hand_speak_only_for_themselves():
    sample, y = made_up(7)
    picked = np.arange(120) >= 100
    sample = replace(sample, y=np.where(picked, 1, sample.y), rates=np.where(picked, 0, 0.3))
    assert powered(sample, 0).value == pytest.approx((20 + 100 * y[:30].mean()) / 120)


def test_coded_documents_without_an_unseen_output_enter_with_their_own_value():
    sample, y = made_up(8)
    f = np.where(np.arange(120) < 20, np.nan, sample.f)
    rest = y[20:30].mean() + f[20:].mean() - f[20:30].mean()
    assert powered(replace(sample, f=f), 1).value == pytest.approx((y[:20].sum() + 10 * rest) / 30)


def test_a_rare_code_gets_wilsons_interval_and_no_positives_is_not_zero_width():
    total, coded = 10**5, 4000
    sample = replace(made_up(9, total, coded)[0], sentences=np.ones(total, int))
    for positives in (0, 6):
        y = np.where(sample.random, np.arange(total) < positives, np.nan)
        found = powered(replace(sample, y=y), 0)
        expected = proportion_confint(positives, coded, method="wilson")
        assert (found.low, found.high) == pytest.approx(expected, rel=0.25 if positives else 0.01)
        assert found.low <= expected[0] + 1e-9 < expected[1] <= found.high


def test_teams_in_both_groups_are_resampled_whole():
    first, a = made_up(10, 40, 40)
    b = a + 0.03 + np.random.default_rng(0).normal(0, 0.02, 40)
    found = difference(group(first), group(replace(first, y=b)))
    expected = stats.ttest_rel(b, a).confidence_interval()
    assert found.by_teams
    assert (found.low, found.high) == pytest.approx(expected, abs=2e-4)
    assert difference(group(first), group(replace(first, y=b, teams=first.teams + 40))).sign == 0


def test_coding_as_many_as_advised_gives_about_the_wanted_width():
    widths = []
    for seed in range(40):
        (need,) = needs([group(made_up(seed, 600, 15)[0])], 0.04)
        later = powered(made_up(seed, 600, need.documents)[0], 1)
        widths.append(later.high - later.low)
    assert np.median(widths) == pytest.approx(0.04, rel=0.1)


@given(
    st.integers(0, 999),
    st.integers(1, 40),
    st.integers(0, 40),
    st.floats(0.001, 0.999),
    st.floats(0, 3),
)
def test_an_interval_holds_its_estimate_and_stays_within_bounds(seed, total, coded, mean, slope):
    own = group(made_up(seed, total, min(coded, total), mean)[0], slope)
    assert (own.method is Method.NONE) == (coded < min(total, 5) or total == 1)
    if found := own.estimate:
        assert 0 <= found.low <= found.bounded <= found.high <= 1
        assert found.low < found.high


def test_simulated_studies_hold_the_truth():
    """The quick version of benchmarks/interval_coverage.py: the model sees 4 of 5 labels' cause."""
    rng, population = np.random.default_rng(0), []
    for number in range(400):
        texts = sentences(number, 6, every=1 + (number // 2) % (3 + 3 * (number % 2)))
        labels = np.array(["than" in text for text in texts]) & (rng.random(6) < 0.8)
        population.append(
            interval_coverage.Source(texts, labels.astype(int), number % 2, int(labels.sum() > 2))
        )
    scenario = interval_coverage.Scenario("", population, (15, 10))
    found = interval_coverage.summarise(
        scenario, [interval_coverage.simulate(scenario, seed) for seed in range(60)]
    )
    assert np.mean([found[name] for name in ("first", "second", "difference")]) >= 0.92
    assert found["width"] < 0.95


def test_a_quiet_model_does_not_shrink_the_interval_of_a_group_without_positives():
    sample = made_up(11, 100, 10)[0]
    sample = replace(sample, y=0 * sample.y, f=sample.f / 300)
    assert powered(sample, 1).high > 0.9 * powered(sample, 0).high


def test_picked_documents_give_no_hand_coded_estimate():
    sample = made_up(12, 100, 8)[0]
    assert group(replace(sample, random=sample.rates < 0, rates=0 * sample.rates)).by_hand is None


def test_groups_of_one_team_still_have_a_difference():
    first, second = (replace(made_up(n)[0], teams=np.zeros(120, int)) for n in (13, 14))
    found = difference(group(first), group(second))
    assert -0.2 < found.low < found.high < 0.2
