"""Keeping the quick model's queue and suggestions up to date while a coder works."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import numpy as np
from numpy.typing import NDArray

from labcoder.domain.arrays import Ints
from labcoder.domain.assistance import MIN_EXAMPLES, Aim, Answer, Question
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.errors import UserError
from labcoder.jobs.assistant import Assistant
from labcoder.workflows import assistance
from labcoder.workflows.coding import CodingSession

RETRAIN_AFTER = 10
"""Sentences coded."""


class Help:
    """Call `poll` now and then. Nothing here waits for the model."""

    def __init__(self, session: CodingSession) -> None:
        self._session, self._study = session, session.study
        self._assistant: Assistant | None = None
        self._asked: tuple[Future[list[Answer]], Callable[[list[Answer]], object]] | None = None
        self._coder = session.coder.id
        self.waiting = ""
        """What she has asked for and not yet got."""
        self.suggesting = False
        self._finding: Code | None = None
        self._known: dict[int, Ints] = {}
        """Everyone's labels, as they were when her own were `_then`."""
        self._loaded: object = None
        self._then = session.labels
        self._taught: NDArray[np.int16] | None = None

    @property
    def active(self) -> bool:
        return bool(self._asked or self.suggesting or self._finding)

    def find_more(self, code: Code) -> None:
        assistance.set_hold_out_aside(self._study)
        self._session.sync()
        question = assistance.teaching_question(self._study, code, self._labels(code))
        self._ask([question], partial(self._open, code, question), assistance.FIND)

    def check(self, code: Code) -> None:
        assistance.set_hold_out_aside(self._study)
        self._session.sync()
        question = assistance.checking_question(self._study, code, self._session.coder)
        self._ask([question], partial(self._open, code, question), assistance.CHECK)

    def suggest(self, wanted: bool) -> None:
        self.suggesting = False
        self._session.suggest(None, {})
        if wanted:
            assistance.set_hold_out_aside(self._study)
            self._session.sync()
            if not any(
                assistance.can_learn(self._study, self._labels(c)) for c in self._session.codes
            ):
                raise UserError(
                    f"Suggestions need at least {MIN_EXAMPLES} sentences with each of two labels, "
                    "outside the hold-out. Code a few more first."
                )
            self.suggesting = True
            self._retrain("Suggestions")

    def poll(self) -> bool:
        """Whether the model has answered."""
        session = self._session
        if session.coder.id != self._coder:
            self._coder = session.coder.id
            self.stop()
        finding, queue = self._finding, session.queue
        if finding and not (queue and queue.title == assistance.title(Aim.TEACH, finding)):
            self._finding = None
        if finding and finding not in session.codes:
            self._finding = None
        if self._asked and self._asked[0].done():
            (future, then), self._asked, self.waiting = self._asked, None, ""
            if future.exception():
                self.stop()
            then(future.result())
            return True
        if not self._asked and (self.suggesting or self._finding) and self._is_due():
            self._retrain()
        return False

    def stop(self) -> None:
        if self._assistant:
            self._assistant.stop()
        self._assistant = self._asked = self._finding = None
        self.waiting = ""
        self.suggest(False)

    def _is_due(self) -> bool:
        own = self._session.labels
        if own is not self._loaded or self._taught is None:
            return True
        return int((own != self._taught).any(axis=1).sum()) >= RETRAIN_AFTER

    def _labels(self, code: Code) -> Ints:
        """Her new labels are laid over the stored ones, which spares a query in mid-coding."""
        session, rows = self._session, assistance.pool(self._study).rows
        if self._loaded is not session.labels:
            self._loaded, self._then, self._known = session.labels, session.labels.copy("F"), {}
            self._taught = None
        if code.id not in self._known:
            self._known[code.id] = assistance.known_labels(self._study, code)
        column = session.codes.index(code)
        now = session.labels[rows, column]
        return np.where(now == self._then[rows, column], self._known[code.id], now)

    def _retrain(self, title: str = "") -> None:
        study, finding = self._study, self._finding
        if self._loaded is not self._session.labels:
            assistance.set_hold_out_aside(study)
            self._session.sync()
        codes = list(self._session.codes) if self.suggesting else []
        questions = [assistance.suggesting_question(study, c, self._labels(c)) for c in codes]
        if finding:
            try:
                questions.append(
                    assistance.teaching_question(study, finding, self._labels(finding))
                )
            except UserError:  # She has come to the end of what there is to find.
                self._finding = None
        self._ask(questions, partial(self._renew, codes, finding), title)

    def _ask(
        self,
        questions: Sequence[Question],
        then: Callable[[assistance.Pool, list[Answer]], object],
        title: str,
    ) -> None:
        own = assistance.pool(self._study)
        self._assistant = self._assistant or Assistant()
        self._asked = (self._assistant.ask(own.corpus, questions), partial(then, own))
        self._taught, self.waiting = self._session.labels.copy("F"), title

    def _open(
        self, code: Code, question: Question, own: assistance.Pool, answers: list[Answer]
    ) -> None:
        queue, teaching = (
            assistance.work_queue(own, code, question, answers[0]),
            question.checked is None,
        )
        if own is not assistance.pool(self._study) or code not in self._session.codes:
            raise UserError("The study changed while the model was learning. Ask it again.")
        if not queue.segments and not teaching:
            raise UserError(f"The model doubts none of your labels for “{code.name}”.")
        self._session.work_through(queue)
        self._finding = code if teaching else None

    def _renew(
        self, codes: list[Code], finding: Code | None, own: assistance.Pool, answers: list[Answer]
    ) -> None:
        if own is not assistance.pool(self._study):
            return
        if self.suggesting:
            levels = {code.id: np.full(len(own.rows), UNREAD) for code in codes}
            for code, answer in zip(codes, answers, strict=False):
                levels[code.id][answer.texts] = answer.levels
            self._session.suggest(own.segments, levels)
        if finding and finding == self._finding:
            self._session.extend_queue(own.segments[answers[-1].texts].tolist())
