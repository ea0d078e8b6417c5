"""The worker process: `python -m labcoder.jobs.worker TASK ARGUMENT...`."""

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
from labcoder.domain.runs import Device, Precision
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
        elif task == "measure":
            _measure(Device(arguments[0]), Precision(arguments[1]), send)
        else:
            from labcoder.jobs.adapting import adapt
            from labcoder.jobs.learning_curve import write_curve
            from labcoder.jobs.training import apply_run, run_fit, run_job

            job, target = map(Path, arguments[:2])
            with explained_file_errors(target):
                if task == "curve":
                    write_curve(job, target, send)
                elif task == "adapt":
                    adapt(job, send)
                elif task == "fit":
                    run_fit(job, target, int(arguments[2]), send, watch.peak_memory)
                else:
                    work = {"train": run_job, "apply": apply_run}[task]
                    work(job, target, send, watch.peak_memory)
        last = Message(done=True)
    except Exception as error:
        last = Message(error=explain(error))
    with channel:
        print(to_json(last), file=channel)


def _measure(device: Device, precision: Precision, send: Callable[[Progress], None]) -> None:
    def report(share: float) -> None:
        send(Progress("Measuring this computer, once", share))

    report(0)
    from labcoder.models.computer import remember_computer
    from labcoder.models.neural.rehearsal import rehearse

    computer = rehearse(device, precision, report)
    with explained_file_errors(Path.home()):
        remember_computer(device, precision, computer)


def _download(name: str, send: Callable[[Progress], None]) -> None:
    # Plain HTTPS: the Hub's other transport keeps logs and a second cache of its own.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    from labcoder.models.download import download

    started, had = time.monotonic(), 0.0

    def report(share: float) -> None:
        nonlocal had
        had = had or share  # What an earlier try fetched says nothing about the pace.
        left = seconds_left(started, (share - had) / (1 - had)) if had < 1 else None
        send(Progress(f"Downloading {name}", share, left))

    report(0)
    download(name, report)


if __name__ == "__main__":
    main(*sys.argv[1:])
