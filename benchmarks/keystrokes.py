"""From a key to the stored label and the next sentence drawn: python -m benchmarks.keystrokes

The study has 58,369 sentences (see large_study.py). The window is drawn off screen unless
QT_QPA_PLATFORM says otherwise. A key comes every 50 ms, far faster than anyone reads, and its time
runs from when it was due, so it includes whatever else kept the window busy.
"""

import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pydantic.fields  # noqa: F401
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.large_study import write_study
from labcoder.ui.application import prepare
from labcoder.ui.desk import Step
from labcoder.ui.window import Window

KEYS, PAUSE = [Qt.Key.Key_1, Qt.Key.Key_Space, Qt.Key.Key_Space] * 100, 0.05


def idle(until) -> None:
    while not until():
        QApplication.processEvents()
        time.sleep(0.001)


def press(name: str, page, going_on=lambda: True) -> None:
    walls, cpus = [], []
    for key in KEYS:
        due = time.perf_counter() + PAUSE
        idle(lambda due=due: time.perf_counter() >= due)
        cpu = time.thread_time()
        QTest.keyClick(page.text, key)
        QApplication.processEvents()
        walls.append(time.perf_counter() - due)
        cpus.append(time.thread_time() - cpu)
        if not going_on():
            break
    cells = [*np.quantile(walls, [0.5, 0.95, 1]), np.quantile(cpus, 0.95)]
    print(
        f"{name:34}{len(walls):6}",
        *(f"{1000 * x:8.0f}" for x in cells),
        f"{os.getloadavg()[0]:7.1f}",
    )


def bare_commits(path: Path) -> None:
    """What this disk takes for the smallest safe write, of which every keystroke needs one."""
    walls = []
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE one (number)")
        for _ in range(100):
            time.sleep(PAUSE)
            start = time.perf_counter()
            connection.execute("INSERT INTO one VALUES (1)")
            walls.append(time.perf_counter() - start)
    cells = (f"{1000 * x:8.0f}" for x in np.quantile(walls, [0.5, 0.95, 1]))
    print(f"{'a bare SQLite commit':34}{len(walls):6}", *cells)


def main(scratch: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_CONFIG_HOME"] = str(scratch)
    write_study(scratch / "large", 1)
    app = QApplication()
    prepare(app)
    window = Window()
    window.show()
    window.open_study(scratch / "large")
    view = window.view
    view.go(Step.CODE)
    page, session = view.code, view.desk.session
    print(f"{'ms':34}  keys   median      95%  slowest  95% CPU    load")
    bare_commits(scratch / "bare.sqlite")
    press("coding", page)
    started = time.perf_counter()
    page.model.open()
    page.model.menu.actions()[0].trigger()
    page.model.menu.close()
    idle(lambda: session.queue)
    ready = time.perf_counter()
    page.model.help.suggest(True)
    press("Find more examples, suggestions on", page)
    page.model.help.stop()
    session.set_filter(session.filter)
    view.go(Step.TRAIN)
    idle(view.train.train.isEnabled)
    view.train.train.click()
    view.go(Step.CODE)
    idle(lambda: view.busy)
    press("while a bag of words trains", page, lambda: view.busy)
    idle(lambda: not view.busy)
    print(f"The first sentence of Find more examples came after {ready - started:.1f} s.")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
