"""The window's colours and icons, light or dark as the system is."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    rail: str
    border: str
    text: str
    muted: str
    accent: str
    link: str
    tint: str
    caution: str


LIGHT = Colours(
    window="#F5F6F8",
    surface="#FFFFFF",
    rail="#EAEDF1",
    border="#D3D8DF",
    text="#1B2028",
    muted="#626B78",
    accent="#0B6BB0",
    link="#0B6BB0",
    tint="#D6E8F7",
    caution="#FCF1D6",
)
DARK = Colours(
    window="#1B1E23",
    surface="#25292F",
    rail="#15171B",
    border="#3D434C",
    text="#E8EAED",
    muted="#9CA5B1",
    accent="#1F74B8",
    link="#72B8F0",
    tint="#23425E",
    caution="#453A1C",
)
_ICON = "#77828F"
"""Reads on both themes, so icons need no repainting when the system switches."""


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def colours() -> Colours:
    return DARK if is_dark() else LIGHT


def icon(name: str, colour: str = _ICON) -> QIcon:
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour)
    return made


def program_icon() -> QIcon:
    return QIcon(str(files("labcoder") / "resources" / "icon.svg"))


def follow_system(app: QApplication) -> None:
    def update() -> None:
        apply(app, DARK if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)

    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(update)
    update()


def apply(app: QApplication, theme: Colours) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in {
        theme.text: (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        theme.surface: (role.Base, role.Button, role.ToolTipBase),
        theme.window: (role.AlternateBase,),
        theme.accent: (role.Highlight, role.Accent),
        "#FFFFFF": (role.HighlightedText,),
        theme.muted: (role.PlaceholderText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    app.setPalette(palette)
    sheet = files("labcoder.ui").joinpath("style.qss").read_text(encoding="utf-8")
    tick = Path(str(files("labcoder") / "resources" / "tick.svg")).as_posix()
    app.setStyleSheet(Template(sheet).substitute(asdict(theme), tick=tick))
