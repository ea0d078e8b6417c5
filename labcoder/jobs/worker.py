"""The worker process: `python -m labcoder.jobs.worker train JOB RUN`, or `download NAME`."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from labcoder.domain.errors import explained_file_errors
from labcoder.domain.progress import seconds_left
from labcoder.domain.records import to_json
from labcoder.jobs.crash_log import explain
from labcoder.jobs.messages import Message, Progress


class Watch(threading.Thread):
    """Notes the peak memory, and ends the worker if the program that started it is gone."""

    def __init__(self, parent: int) -> None:
        super().__init__(daemon=True)
        self._parent = psutil.Process(parent)
        self._peak = 0

    def run(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while self._parent.is_running() and self._parent.status() != psutil.STATUS_ZOMBIE:
                self.peak_memory()
                time.sleep(0.1)
        os._exit(1)

    def peak_memory(self) -> int:
        self._peak = max(self._peak, psutil.Process().memory_info().rss)
        return self._peak


def main(task: str, *arguments: str) -> None:
    # Whatever a library prints must not mix with the messages.
    channel = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)

    def send(progress: Progress) -> None:
        print(to_json(Message(progress)), file=channel)

    watch = Watch(int(os.environ.get("LABCODER_PARENT", os.getppid())))
    watch.start()
    with suppress(psutil.Error):
        # Typing in the window comes first.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
    try:
        if task == "download":
            _download(arguments[0], send)
        else:
            from labcoder.jobs.training import run_job

            job, run = map(Path, arguments)
            with explained_file_errors(run):
                run_job(job, run, send, watch.peak_memory)
        last = Message(done=True)
    except Exception as error:
        last = Message(error=explain(error))
    with channel:
        print(to_json(last), file=channel)


def _download(name: str, send: Callable[[Progress], None]) -> None:
    # Plain HTTPS: the Hub's other transport keeps logs and a second cache of its own.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    from labcoder.models.download import download

    started = time.monotonic()

    def report(share: float) -> None:
        send(Progress(f"Downloading {name}", share, seconds_left(started, share)))

    report(0)
    download(name, report)


if __name__ == "__main__":
    main(*sys.argv[1:])
