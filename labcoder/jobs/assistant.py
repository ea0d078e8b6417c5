"""The process that holds the quick model, so that retraining never delays a keystroke.

Texts and labels go through its pipes, never through a file. It ends when they close.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import psutil

from labcoder.domain.assistance import Answer, Corpus, Question
from labcoder.domain.errors import UserError
from labcoder.jobs.crash_log import explain
from labcoder.jobs.process import NO_WINDOW, module_command


class Assistant:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            module_command("labcoder.jobs.assistant"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=NO_WINDOW,
        )
        self._pool = ThreadPoolExecutor(1)
        self._corpus: Corpus | None = None

    def ask(self, corpus: Corpus, questions: Sequence[Question]) -> Future[list[Answer]]:
        new, self._corpus = corpus is not self._corpus, corpus
        return self._pool.submit(self._exchange, corpus if new else None, questions)

    def stop(self) -> None:
        # On Windows a virtual environment's python is a launcher with the process as its child.
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                child.kill()
        self._process.kill()
        self._pool.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:
            pass
        self._process.wait()

    def _exchange(self, corpus: Corpus | None, questions: Sequence[Question]) -> list[Answer]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            pickle.dump((corpus, questions), requests)
            requests.flush()
            reply: list[Answer] | str = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = (
                "The quick model stopped unexpectedly. The usual cause is too little memory: close "
                "other programs and try again. Your labels are safe."
            )
        if isinstance(reply, str):
            raise UserError(reply)
        return reply


def main() -> None:
    replies, sys.stdout = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), sys.stderr
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    from labcoder.models.quick import QuickModel

    with suppress(EOFError, OSError), replies:
        while True:
            corpus, questions = pickle.load(sys.stdin.buffer)
            reply: list[Answer] | str
            try:
                if corpus:
                    model = QuickModel(corpus)
                reply = [model.answer(question) for question in questions]
            except Exception as error:
                reply = explain(error)
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main()
