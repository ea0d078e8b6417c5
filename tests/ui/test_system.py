import sys

import pytest

from labcoder.domain.errors import UserError
from labcoder.ui import system

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs these checks")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_a_missing_library_is_named_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":99")
    monkeypatch.setattr(system, "_loads", lambda name: name != "libxcb-cursor.so.0")
    monkeypatch.setattr(system.shutil, "which", lambda name: name == "apt-get")
    with pytest.raises(UserError, match=r"sudo apt-get install -y libxcb-cursor0$"):
        system.check_system()


def test_no_display_is_explained():
    with pytest.raises(UserError, match="no display"):
        system.check_system()
