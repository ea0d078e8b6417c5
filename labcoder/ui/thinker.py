"""Working out what a page shows, without holding the window up."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from labcoder.domain.errors import UserError
from labcoder.study.store import Study
from labcoder.study.twins import Reading

T = TypeVar("T")


@dataclass
class _Question:
    work: Callable[[Study], Any]
    then: Callable[[Any], object]
    refused: Callable[[str], object]
    reading: Reading
    answer: Future[Any]


class Thinker(QObject):
    """One question at a time: a new one replaces the last, whose answer nobody waits for."""

    patience: float | None = 0.015
    """Seconds for which `ask` waits, so that a quick answer does not flicker."""
    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._pool = study, ThreadPoolExecutor(1)
        self._question: _Question | None = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._look)

    @property
    def busy(self) -> bool:
        return self._question is not None

    def ask(
        self,
        work: Callable[[Study], T],
        then: Callable[[T], object],
        refused: Callable[[str], object],
    ) -> None:
        """`work` reads the study that it is given. `refused` gets a UserError's message."""
        self.drop()
        reading = Reading(self._study)
        answer = self._pool.submit(reading.read, work)
        self._question = _Question(work, then, refused, reading, answer)
        if wait([answer], self.patience).done:
            self._look()
        else:
            self._timer.start()
            self.changed.emit()

    def drop(self) -> None:
        question, self._question = self._question, None
        if question:
            self._timer.stop()
            question.answer.cancel()
            question.reading.interrupt()
            self.changed.emit()

    def shut_down(self) -> None:
        self.drop()
        self._pool.shutdown()

    def _look(self) -> None:
        question = self._question
        if not (question and question.answer.done()):
            return
        self.drop()
        if not question.reading.keep():
            self.ask(question.work, question.then, question.refused)
            return
        try:
            question.then(question.answer.result())
        except UserError as error:
            question.refused(str(error))
