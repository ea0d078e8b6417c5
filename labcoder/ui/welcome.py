"""What the window shows while no study is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from labcoder.ui import theme
from labcoder.ui.recent import recent_studies
from labcoder.ui.widgets import button, column, label, panel, row, tip

if TYPE_CHECKING:
    from labcoder.ui.window import Window


class Welcome(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.new = button("New study…", window.new_study, "plus", "primary")
        self.open = button("Open a study…", window.choose_study, "folder-open-outline")
        self.sample = button("Try the sample study", window.open_sample, "flask-outline")
        self.tutorial = button(
            "Read the tutorial", lambda: window.show_help("tutorial.md"), role="link"
        )
        self.packet = button(
            "Open a coding packet from a colleague…", window.open_packet, role="link"
        )
        picture = label()
        picture.setPixmap(theme.program_icon().pixmap(48, 48))
        layout = column(
            row(picture, label("labcoder", "display"), None),
            label(
                "Code part of your students’ writing by hand, let a model code the rest, and "
                "publish the result with its error bars. The writing stays on this computer."
            ),
            row(self.new, self.open, self.sample, None),
            label(
                "The sample study is invented and model-labelled. It needs no download.", "muted"
            ),
            row(self.tutorial, self.packet, None),
        )
        layout.setSpacing(14)
        self.recent = []
        if recent := recent_studies():
            links = column(label("Recent studies", "heading"))
            links.setSpacing(2)
            for folder in recent:
                link = button(folder.name, partial(window.open_study, folder), role="link")
                link.setToolTip(tip(str(folder)))
                links.addWidget(link)
                self.recent.append(link)
            layout.addSpacing(10)
            layout.addLayout(links)
        middle = panel(layout)
        middle.setFixedWidth(560)
        self.setLayout(column(None, row(None, middle, None), None))
