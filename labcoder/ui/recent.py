"""The studies that were open last."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

from labcoder.study.folder import is_study

_MOST = 6


def recent_studies() -> list[Path]:
    paths = map(Path, str(_settings().value("recent", "")).splitlines())
    return [path for path in paths if is_study(path)]


def note_opened(folder: Path) -> None:
    paths = list(dict.fromkeys([folder, *recent_studies()]))[:_MOST]
    _settings().setValue("recent", "\n".join(map(str, paths)))


def _settings() -> QSettings:
    file = user_config_path("labcoder", appauthor=False) / "window.ini"
    return QSettings(str(file), QSettings.Format.IniFormat)
