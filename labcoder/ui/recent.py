"""The studies that were open last, and where the window was."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QWidget

from labcoder.study.folder import is_study

_MOST = 6


def recent_studies() -> list[Path]:
    paths = map(Path, str(_settings().value("recent", "")).splitlines())
    return [path for path in paths if is_study(path)]


def note_opened(folder: Path) -> None:
    paths = list(dict.fromkeys([folder, *recent_studies()]))[:_MOST]
    _settings().setValue("recent", "\n".join(map(str, paths)))


def note_place(window: QWidget) -> None:
    _settings().setValue("place", window.saveGeometry())


def show_in_place(window: QWidget) -> None:
    """Where it was last; at first, filling a screen that has no room to spare."""
    place, room = _settings().value("place"), window.screen().availableSize()
    if isinstance(place, QByteArray) and window.restoreGeometry(place):
        window.show()
    elif room.width() < window.width() + 20 or room.height() < window.height() + 40:
        window.resize(window.size().boundedTo(room))
        window.showMaximized()
    else:
        window.show()


def _settings() -> QSettings:
    file = user_config_path("labcoder", appauthor=False) / "window.ini"
    return QSettings(str(file), QSettings.Format.IniFormat)
