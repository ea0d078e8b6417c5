"""Running a job folder on the computer that it was sent to. No study is needed there."""

import os
import shutil
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

import labcoder
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import count
from labcoder.domain.progress import seconds_left
from labcoder.domain.records import from_json
from labcoder.domain.runs import Device
from labcoder.formats.writing import write_file
from labcoder.jobs import folders, parcel
from labcoder.jobs.messages import Progress
from labcoder.jobs.process import Worker, find_devices
from labcoder.models import catalogue
from labcoder.models.computer import known_computer
from labcoder.study.store import new_id
from labcoder.workflows.forecast import within_memory
from labcoder.workflows.tasks import start_measuring

_VISIBLE = "CUDA_VISIBLE_DEVICES"


class JobRun:
    """Does all of a job's parts or one. The process that ends the last part gathers the results."""

    def __init__(
        self, folder: Path, part: int | None = None, device: Device = Device.AUTO, base: str = ""
    ) -> None:
        self._folder, self._ticket = folder, parcel.read_ticket(folder)
        self._results, self._shared = folder / parcel.RESULTS, folder / parcel.WORKING
        self._own = self._shared / str(new_id())
        self._busy: dict[str | None, tuple[int, Worker]] = {}
        self._started = time.monotonic()
        self.done = parcel.is_finished(folder)
        if self.done:
            return
        with explained_file_errors(folder):
            job = self._checked_job()
            self._parts = len(job.fits)
            if part is not None and not 1 <= part <= self._parts:
                raise UserError(f"This job has {count(self._parts, 'part')}, and no part {part}.")
            self._shared.mkdir(exist_ok=True)
            job = self._for_this_computer(job, device, base)
            self._cards = _cards(device) if job.settings.model.family and not part else [None]
            wanted = [part - 1] if part else range(self._parts)
            self._due = deque(index for index in wanted if not self._mark(index).exists())
            self._total = len(self._due)
            folders.write_job(self._own, job)

    def poll(self, wait: float = 0) -> list[Progress]:
        stage = ""
        with explained_file_errors(self._folder):
            for card in self._cards:
                if self._due and card not in self._busy:
                    self._start(self._due.popleft(), card)
            for card, (index, worker) in list(self._busy.items()):
                for news in worker.poll(wait / len(self._cards))[-1:]:
                    stage = news.stage
                if worker.done:
                    worker.stop()
                    write_file(self._mark(index), b"")
                    del self._busy[card]
            if not (self._due or self._busy or self.done):
                self._gather()
                self.done = True
        share = 1 - (len(self._due) + len(self._busy)) / max(self._total, 1)
        return [Progress(stage, share, seconds_left(self._started, share))] if stage else []

    def stop(self) -> None:
        for _, worker in self._busy.values():
            worker.stop()
        shutil.rmtree(self._own, ignore_errors=True)

    def _checked_job(self) -> folders.Job:
        ticket = self._ticket
        if ticket.version != labcoder.__version__:
            raise UserError(
                f"This job was written by labcoder {ticket.version}, and this is "
                f"{labcoder.__version__}. Install the same version on both computers."
            )
        parcel.check_present(self._folder, ticket.files)
        for name, digest in ticket.files.items():
            if parcel.digest(self._folder / name) != digest:
                raise parcel.incomplete(self._folder, name)
        return folders.read_job(self._folder)

    def _for_this_computer(self, job: folders.Job, device: Device, base: str) -> folders.Job:
        settings, decided = replace(job.settings, device=device), self._shared / "savings.json"
        if settings.model.family:
            own = str(self._folder / parcel.BASE) if settings.base == parcel.BASE else settings.base
            settings = replace(settings, base=str(catalogue.locate(base or own)))
        # Decided once, so that parts on different nodes train the same model.
        with FileLock(self._shared / "lock"):
            if not decided.exists():
                if settings.model.family:
                    if not known_computer(device, settings.precision):
                        _finish(start_measuring(device, settings.precision))
                    computer = known_computer(device, settings.precision)
                    assert computer
                    settings = within_memory(settings, computer, job.language)
                savings = parcel.Savings(settings.four_bit, settings.gradient_checkpointing)
                folders.write_record(decided, savings)
        self._savings = from_json(parcel.Savings, decided.read_bytes())
        return replace(job, settings=replace(settings, **vars(self._savings)))

    def _start(self, index: int, card: str | None) -> None:
        variables = {} if card is None else {_VISIBLE: card}
        worker = Worker("fit", str(self._own), str(self._results), str(index), **variables)
        self._busy[card] = index, worker

    def _mark(self, index: int) -> Path:
        return self._shared / f"part-{index + 1}-done"

    def _gather(self) -> None:
        with FileLock(self._shared / "lock"):
            whole = all(self._mark(index).exists() for index in range(self._parts))
            if whole and not parcel.is_finished(self._folder):
                _finish(Worker("train", str(self._own), str(self._results)))
                parcel.write_receipt(self._folder, self._ticket, self._savings)


def _cards(device: Device) -> Sequence[str | None]:
    """Each graphics card that this process may use, by the name that selects it. Else one None."""
    number = find_devices().cards if device in (Device.AUTO, Device.CUDA) else 0
    allowed = os.environ.get(_VISIBLE)
    names = allowed.split(",") if allowed else [str(index) for index in range(number)]
    return names[:number] or [None]


def _finish(worker: Worker) -> None:
    try:
        while not worker.done:
            worker.poll(1)
    finally:
        worker.stop()
