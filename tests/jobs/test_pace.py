import pytest

from labcoder.jobs.pace import Pace


def test_time_left_starts_at_the_forecast_and_follows_the_real_pace():
    pace = Pace(2000, iter([0, 2985]).__next__)
    assert pace.at(0) == (0, 2000)
    assert pace.at(985) == pytest.approx((0.4925, 3 * 1015))


def test_work_from_before_a_resume_sets_no_pace():
    assert Pace(1000, iter([7]).__next__).at(600) == (0.6, 400)
