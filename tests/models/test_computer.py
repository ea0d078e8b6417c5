"""The remembered measurement of this computer."""

import labcoder
from labcoder.models.computer import known_computer


def test_another_version_does_not_trust_the_measurement(computer, monkeypatch):
    assert known_computer() == computer
    monkeypatch.setattr(labcoder, "__version__", "99.0.0")
    assert known_computer() is None
