"""Redraws docs/images from the sample study: python docs/screenshots.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labcoder.study.documents import documents
from labcoder.ui.application import prepare
from labcoder.ui.desk import Step
from labcoder.ui.window import Window
from labcoder.workflows.sample_study import create_sample


def main(scratch: Path) -> None:
    os.environ["XDG_CONFIG_HOME"] = str(scratch)
    app = QApplication()
    prepare(app)
    window = Window()
    window.show()
    window.open_study(create_sample(scratch / "Sample study"))
    view = window.view
    view.train.train.click()
    while view.busy:
        QTest.qWait(100)
    session = view.desk.session
    session.go_to_document(next(d.id for d in documents(view.study).values() if d.name == "L2-01"))
    for _ in range(14):
        session.step(1)
    window.statusBar().clearMessage()
    for step in (Step.CODE, Step.RESULTS):
        view.go(step)
        QTest.qWait(300)
        window.grab().save(str(Path(__file__).parent / "images" / f"{step.title.lower()}.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
