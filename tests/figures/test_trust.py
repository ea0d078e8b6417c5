import pytest

from labcoder.figures.trust import good_enough
from labcoder.stats.metrics import Metric, Spread
from labcoder.stats.resampling import Bounded
from labcoder.stats.results import HumanBand


@pytest.mark.parametrize(
    ("model", "coders", "start"),
    [
        (0.78, 0.8, "Yes"),
        (0.72, 0.8, "Perhaps"),
        (0.5, 0.8, "It is not as good"),
        (0.5, 0.43, "It is about as good"),
    ],
)
def test_matching_coders_who_hardly_agree_is_not_called_good_enough(model, coders, start):
    band = HumanBand(("A", "B"), 10, {Metric.KAPPA: Spread(coders, 0.05)})
    said = good_enough(Bounded(model, (model - 0.1, model + 0.1)), band)
    assert said.startswith(start)
    assert ("agree too little" in said) == (coders < 0.6)


@pytest.mark.parametrize(
    ("kappa", "word"),
    [
        (-0.05, "poor"),
        (0, "slight"),
        (0.204, "slight"),
        (0.21, "fair"),
        (0.406, "moderate"),
        (0.603, "moderate"),
        (0.61, "substantial"),
        (0.804, "substantial"),
        (0.81, "almost perfect"),
    ],
)
def test_the_word_is_that_of_landis_and_koch_for_the_kappa_shown(kappa, word):
    assert f"is {word} (kappa {kappa:.2f})" in good_enough(Bounded(kappa, None), None)
