"""Redraws docs/images from the sample study: python docs/screenshots.py"""

import os
import tempfile
from pathlib import Path

from labcoder.study.documents import documents
from labcoder.ui import theme
from labcoder.ui.application import prepare
from labcoder.ui.desk import Step
from labcoder.ui.study_view import StudyView
from labcoder.ui.window import Window
from labcoder.workflows.sample_study import create_sample

# isort: split
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication


def settle(view: StudyView) -> None:
    loop, timer = QEventLoop(), QTimer(interval=400)
    timer.timeout.connect(lambda: view.busy or view.loading or loop.quit())
    timer.start()
    loop.exec()


def main(scratch: Path) -> None:
    os.environ["XDG_CONFIG_HOME"] = str(scratch)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication()
    prepare(app)
    theme.apply(app, theme.LIGHT)
    window = Window()
    window.show()
    window.open_study(create_sample(scratch / "Sample study"))
    view = window.view
    assert view
    session = view.desk.session
    session.go_to_document(next(d.id for d in documents(view.study).values() if d.name == "L2-01"))
    for _ in range(14):
        session.step(1)
    for step in Step:
        view.go(step)
        settle(view)
        if step is Step.TRAIN:
            view.train.train.click()
            settle(view)
        window.statusBar().clearMessage()
        window.grab().save(str(Path(__file__).parent / "images" / f"{step.title.lower()}.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
