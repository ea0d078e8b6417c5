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
