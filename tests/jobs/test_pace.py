import pytest

from labcoder.jobs.pace import Pace, Phase


def test_time_left_uses_each_phases_own_rate():
    pace = Pace({Phase.FIT: 100, Phase.PREDICT: 400}, iter([0, 10, 11]).__next__)
    assert pace.estimate() == (0, None)
    pace.advance(Phase.FIT, 50)
    pace.advance(Phase.PREDICT, 200)
    assert pace.estimate() == pytest.approx((0.5, 11))
