"""For large_study.py: starts the window as `labcoder` does, works it, and prints the timings."""

import json
import resource
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from labcoder.ui.application import QApplication, QTimer, start  # isort: skip

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from labcoder.study.coders import coders
from labcoder.ui.places import Step


class Stopwatch:
    """A timer beats while the window is free. A gap between two beats is a block."""

    def __init__(self):
        self.steps = {}
        self._timer = QTimer(interval=5)
        self._timer.timeout.connect(self._beat)
        self._last, self._longest = self._now(), (0, 0)
        self._timer.start()

    @contextmanager
    def step(self, name):
        began, used = time.perf_counter(), processor_seconds()
        self._last, self._longest = self._now(), (0, 0)
        yield
        pause(0)
        self._beat()
        blocks = [1000 * seconds for seconds in self._longest]
        self.steps[name] = [
            time.perf_counter() - began,
            processor_seconds() - used,
            *blocks,
            peak(),
        ]

    def _now(self):
        return time.perf_counter(), time.thread_time()

    def _beat(self):
        before, self._last = self._last, self._now()
        gaps = (b - a for a, b in zip(before, self._last, strict=True))
        self._longest = tuple(map(max, self._longest, gaps))


def processor_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak():
    """In MB. getrusage would count the peak of the process that started this one."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def finish(view):
    pause(0)
    while view.loading or view.desk.background.busy or view.train.progress.busy:
        pause(10)


def keystrokes(view):
    for key in [Qt.Key.Key_1, Qt.Key.Key_Space, Qt.Key.Key_Space] * 50:
        QTest.keyClick(view.code.text, key)
        pause(5)


def browse(watch, view):
    """The other tabs, and the dialogs that read the study."""
    documents, agreement, models = view.documents, view.agreement, view.models
    steps = [
        (page, page.tabs.tabText(index), partial(page.tabs.setCurrentIndex, index))
        for page in (agreement, models)
        for index in range(1, page.tabs.count())
        if page.tabs.isTabVisible(index) and page.tabs.widget(index) is not models.more
    ]
    steps += [
        (models, "back to the closer look", partial(models.tabs.setCurrentWidget, models.closer)),
        (models, "list a cell's sentences", partial(models.closer.sentences.show_cell, 0, 0)),
        *((models, look.value, own.click) for look, own in models.closer.looks.buttons.items()),
        (agreement, "back to settling", partial(agreement.tabs.setCurrentWidget, agreement.settle)),
        (agreement, "show the disagreements", agreement.settle.look.click),
        (agreement, "settle one", partial(QTest.keyClicks, agreement.settle.text, "1\r")),
    ]
    for page, button in (
        *(
            (documents, own)
            for own in (documents.attributes, documents.protect, documents.withdraw)
        ),
        (agreement, agreement.start),
        (view.results, view.results.groups),
        (view.results, view.results.view.export),
    ):
        steps.append((page, button.text(), button.click))
    for page, name, action in steps:
        view.go(page.step)
        finish(view)
        with watch.step(f"{page.step.title}: {name}"[:34]):
            action()
            finish(view)
        if dialog := QApplication.activeModalWidget():
            dialog.reject()


def edit(watch, view):
    """The steps after which the window reads part of the study again."""
    study, session, text = view.study, view.desk.session, view.code.text

    def search():
        view.code.filters.search.setText("uncertainty")
        view.code.filters.apply()

    def rename():
        view.codebook.name.setText("Another name")
        view.codebook.name.textEdited.emit("")
        view.codebook.wrap_up()

    def draw():
        view.documents.draw.click()
        pause(0)
        QApplication.activeModalWidget().ok.click()

    from labcoder.ui.dialogs.study import switch_coder  # Not before the launch is timed.

    other = next(coder for coder in coders(study).values() if coder != session.coder)
    steps = {
        "undo a label": (Step.CODE, view.undo),
        "flag a sentence": (Step.CODE, lambda: QTest.keyClick(text, Qt.Key.Key_F)),
        "join two sentences": (Step.CODE, lambda: QTest.keyClick(text, Qt.Key.Key_J)),
        "undo that": (Step.CODE, view.undo),
        "search the text": (Step.CODE, search),
        "switch coder": (Step.CODE, lambda: switch_coder(view, study, other)),
        "rename a code": (Step.CODEBOOK, rename),
        "type an attribute": (Step.DOCUMENTS, lambda: type_into(view.documents.table, "Lab 9")),
        "draw a sample": (Step.DOCUMENTS, draw),
        "import 50 files": (Step.DOCUMENTS, lambda: view.documents.import_paths([notes(study)])),
        "list possible names": (Step.DOCUMENTS, view.documents.names.button.click),
    }
    for name, (page, action) in steps.items():
        view.go(page)
        finish(view)
        with watch.step(name):
            action()
            finish(view)
    QApplication.activeModalWidget().reject()


def type_into(table, value):
    model = table.model()
    model.setData(model.index(0, model.columnCount() - 1), value)


def notes(study):
    return study.folder.with_name("notes")


def main(study, launched):
    app = QApplication()
    window = start(app, None)
    window.showNormal()
    window.resize(1280, 720)
    watch = Stopwatch()
    watch.steps["launch"] = [time.time() - launched, processor_seconds(), 0, 0, peak()]
    with watch.step("(a second on the welcome page)"):
        pause(1000)
    with watch.step("open the study"):
        window.open_study(study)
    with watch.step("fill its first page"):
        finish(view := window.view)
    for step in (Step.CODE, Step.TRAIN):
        with watch.step(f"first {step.title}"):
            view.go(step)
            finish(view)
    with watch.step("train bag of words, 5 trials"):
        view.train.train.click()
        finish(view)
    assert view.train.progress.queue.finished
    for step in Step:
        with watch.step(f"show {step.title}"):
            view.go(step)
            finish(view)
    for way, button in view.results.ways.buttons.items():
        with watch.step(f"Results: {way.value}"):
            button.click()
            finish(view)
    for index in (2, 3, 1):
        with watch.step(f"Results: {view.results.tabs.tabText(index)}"[:34]):
            view.results.tabs.setCurrentIndex(index)
            finish(view)
    with watch.step("150 keystrokes"):
        view.go(Step.CODE)
        finish(view)
        keystrokes(view)
    for suffix in ("csv", "xlsx"):
        target = study.with_suffix(f".{suffix}")
        QFileDialog.getSaveFileName = lambda *_, target=target: (str(target), "")
        with watch.step(f"export every sentence as {suffix}"):
            view.results.export_sentences()
            finish(view)
        assert target.exists()
    browse(watch, view)
    edit(watch, view)
    with watch.step("close, with a backup"):
        window.close()
    print(json.dumps(watch.steps))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
