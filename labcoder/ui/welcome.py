"""What the window shows while no study is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labcoder.ui.recent import recent_studies
from labcoder.ui.widgets import button, column, label, panel, row, tip


class Welcome(QWidget):
    def __init__(
        self,
        new: Callable[[], None],
        choose: Callable[[], None],
        sample: Callable[[], None],
        reopen: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self.new = button("New study…", new, "plus", "primary")
        self.open = button("Open a study…", choose, "folder-open-outline")
        self.sample = button("Try the sample study", sample, "flask-outline")
        layout = column(
            label("labcoder", "display"),
            label(
                "Code part of your students’ writing by hand, let a model code the rest, and "
                "publish the result with its error bars. The writing never leaves this computer."
            ),
            row(self.new, self.open, self.sample, None),
            label(
                "The sample study is invented and model-labelled. It needs no download.", "muted"
            ),
        )
        layout.setSpacing(14)
        self.recent = []
        if recent := recent_studies():
            links = column(label("Recent studies", "heading"))
            links.setSpacing(2)
            for folder in recent:
                link = button(folder.name, partial(reopen, folder), role="link")
                link.setToolTip(tip(str(folder)))
                links.addWidget(link)
                self.recent.append(link)
            layout.addSpacing(10)
            layout.addLayout(links)
        middle = panel(layout)
        middle.setFixedWidth(560)
        self.setLayout(column(None, row(None, middle, None), None))
