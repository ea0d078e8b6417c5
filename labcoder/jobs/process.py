"""Starting, following and stopping a worker."""

import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from labcoder.domain.devices import Devices
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json
from labcoder.jobs.messages import Message, Progress

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def is_app() -> bool:
    """Whether this is the packaged app, which has no Python to call."""
    return bool(getattr(sys, "frozen", False))


def module_command(module: str) -> list[str]:
    """Runs one of labcoder's modules in a process of its own."""
    if is_app():
        # The app's second program has standard streams, which a windowed one lacks on Windows.
        return [str(Path(sys.executable).with_stem("labcoder-cli")), "--module", module]
    # -P keeps the current folder, which may be someone else's study, off the import path.
    return [sys.executable, "-P", "-m", module]


def find_devices() -> Devices:
    command = module_command("labcoder.models.neural.inventory")
    ended = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, creationflags=NO_WINDOW
    )
    if ended.returncode:
        cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"torch could not be loaded ({cause}). Install labcoder again.")
    return from_json(Devices, ended.stdout.splitlines()[-1])


class Worker:
    def __init__(self, *arguments: str, **variables: str) -> None:
        """`variables` join its environment, where other users cannot read them."""
        self.done = False
        self._messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [*module_command("labcoder.jobs.worker"), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | variables | {"LABCODER_PARENT": str(os.getpid())},
            creationflags=NO_WINDOW,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def poll(self, wait: float = 0) -> list[Progress]:
        """The progress since the last call. Raises UserError if the worker failed or died."""
        news: list[Progress] = []
        with suppress(queue.Empty):
            while not self.done:
                message = self._messages.get(timeout=0 if news else wait)
                if message.error:
                    raise UserError(message.error)
                self.done = message.done
                if message.progress:
                    news.append(message.progress)
        return news

    def stop(self) -> None:
        if self._process.poll() is None:
            # On Windows a virtual environment's python is a launcher with the worker as its child.
            if psutil.WINDOWS:
                with suppress(psutil.Error):
                    for child in psutil.Process(self.pid).children(recursive=True):
                        child.kill()
            self._process.kill()
        self._reader.join()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # A killed worker can leave half a line.
                    self._messages.put(from_json(Message, line))
        error = (
            f"The background process stopped unexpectedly (exit code {self._process.wait()}). "
            "The usual cause is too little memory: close other programs, or use a smaller model. "
            "Your labels are safe."
        )
        # Read only if no last word came before it.
        self._messages.put(Message(error=error))
