"""Times the window on a study the size of the lab-notes paper's: python benchmarks/large_study.py

The text is the sample study's, repeated. The window is drawn off screen.
"""

import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.codings import View
from labcoder.domain.documents import Language
from labcoder.domain.imports import Batch, NewCode, NewDocument, NewLabel, NewSegment
from labcoder.figures.prevalence import Way
from labcoder.formats.writing import write_table
from labcoder.study.codebook import codes
from labcoder.study.codings import labels
from labcoder.study.documents import texts
from labcoder.study.folder import open_study
from labcoder.ui.application import prepare
from labcoder.ui.desk import Step
from labcoder.ui.window import Window
from labcoder.workflows.importing import store_batches
from labcoder.workflows.sample_study import create_sample
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.studies import create_study

DOCUMENTS, CODED, SENTENCES = 873, 205, 67


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    QApplication.processEvents()
    print(f"{name:44}{time.perf_counter() - start:8.2f} s")


def invent(folder: Path) -> Batch:
    with open_study(create_sample(folder)) as sample:
        words, book = texts(sample), list(codes(sample).values())
        levels = {code.name: labels(sample, code, View.FINAL) for code in book}
    rng, documents = random.Random(0), []
    for number in range(DOCUMENTS):
        segments = []
        for position, row in enumerate(rng.sample(range(len(words)), SENTENCES)):
            given = [(name, own[row]) for name, own in levels.items() if number < CODED]
            own_labels = (NewLabel(name, None, PRESENCE_LEVELS[int(x > 0)]) for name, x in given)
            text = f"{words[row]} ({number})"
            segments.append(NewSegment(text, position // 5, labels=tuple(own_labels)))
        name = f"note {number}"
        documents.append(NewDocument(name, name, tuple(segments), {"lab": f"Lab {number % 5}"}))
    return Batch(tuple(documents), tuple(NewCode(c.name, c.kind, c.levels) for c in book))


def keystrokes(name: str, target: object) -> None:
    seconds = []
    for key in [Qt.Key.Key_1, Qt.Key.Key_Space, Qt.Key.Key_Space] * 70:
        start = time.perf_counter()
        QTest.keyClick(target, key)
        QApplication.processEvents()
        seconds.append(time.perf_counter() - start)
    print(f"{name:44}{1000 * np.quantile(seconds, 0.95):8.0f} ms")


def main(scratch: Path) -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(scratch))
    app = QApplication()
    prepare(app)
    batch = invent(scratch / "sample")
    with create_study(scratch / "large", Language.ENGLISH) as study, timed("store the import"):
        store_batches(study, [batch])
    window = Window()
    window.show()
    with timed("open the study"):
        window.open_study(scratch / "large")
    view = window.view
    view.go(Step.CODE)
    keystrokes("keystroke, 95th percentile", view.code.text)
    with timed("bag of words, 2 codes, 5 trials, applied"):
        view.go(Step.TRAIN)
        view.train.train.click()
        view.go(Step.CODE)
        keystrokes("keystroke while training, 95th percentile", view.code.text)
        while view.busy:
            app.processEvents()
            time.sleep(0.02)
    for step in Step:
        with timed(f"show {step.title}"):
            view.go(step)
    for way in Way:
        with timed(f"redraw Results: {way.value}"):
            view.results.ways.buttons[way].click()
    for index in (1, 2):
        with timed(view.results.tabs.tabText(index)):
            view.results.tabs.setCurrentIndex(index)
    print(f"{'memory of the window':44}{psutil.Process().memory_info().rss / 1e6:8.0f} MB")
    with timed("export every sentence as xlsx"):
        write_table(scratch / "all.xlsx", sentence_table(view.study))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
