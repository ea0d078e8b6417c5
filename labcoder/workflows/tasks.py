"""Work that a worker process does on a copy of the study's text."""

import shutil
from collections.abc import Callable, Iterable
from concurrent import futures
from pathlib import Path
from typing import Protocol

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.runs import Device, Precision
from labcoder.jobs.folders import AdaptJob, Job, JobDocument, job_path, write_job, write_job_with
from labcoder.jobs.messages import Progress
from labcoder.jobs.process import Worker
from labcoder.models import catalogue
from labcoder.study.runs import working_folder
from labcoder.study.store import Study, new_id
from labcoder.study.twins import frozen_copy


class Work(Protocol):
    """Call `poll` until it is `done`, then or earlier `stop`."""

    @property
    def done(self) -> bool: ...

    def poll(self, wait: float = 0) -> list[Progress]:
        """The progress since the last call. Raises UserError if the work failed."""

    def stop(self) -> None: ...


class Task:
    """`keep` gets the job's folder, less the job itself, once the worker has succeeded."""

    def __init__(
        self,
        study: Study,
        kind: str,
        job: Job | AdaptJob | Callable[[Study], tuple[Job, Iterable[JobDocument]]],
        target: Path,
        keep: Callable[[Path], object],
    ) -> None:
        """A large job is given as a function from a copy of the study to it and its documents."""
        self.done = False
        self._keep, self._folder = keep, working_folder(study) / str(new_id())

        def start() -> Worker:
            with explained_file_errors(study.folder):
                if callable(job):
                    with frozen_copy(study) as copy:
                        write_job_with(self._folder, *job(copy))
                else:
                    write_job(self._folder, job)
            return Worker(kind, str(self._folder), str(target))

        self._pool = futures.ThreadPoolExecutor(1)
        self._starting = self._pool.submit(start)
        self._ending: futures.Future[None] | None = None

    @property
    def worker(self) -> Worker:
        return self._starting.result()

    def poll(self, wait: float = 0) -> list[Progress]:
        if not futures.wait([self._starting], wait).done:
            return []
        try:
            news = self.worker.poll(wait)
            if self.worker.done and not self._ending:
                self._ending = self._pool.submit(self._end_worker)
            if self._ending and not self.done and futures.wait([self._ending], wait).done:
                with explained_file_errors(self._folder.parent.parent):
                    self._keep(self._folder)
                self.done = True
        except BaseException:
            self.stop()
            raise
        if self.done:
            self.stop()
        return news

    def stop(self) -> None:
        """Stop the worker and delete the job, which holds student text."""
        self._pool.shutdown()
        if not self._starting.exception():
            self.worker.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _end_worker(self) -> None:
        """Freeing a large worker's memory and its job's file takes the system a while."""
        self.worker.stop()
        job_path(self._folder).unlink()


def start_download(name: str, token: str = "") -> Worker:
    """The token is used for this download and stored nowhere."""
    full_name = catalogue.hub_name(name)
    if full_name is None:
        raise UserError(f"“{name}” is not a model’s name, such as google-bert/bert-base-uncased.")
    return Worker("download", full_name, **({"HF_TOKEN": token.strip()} if token.strip() else {}))


def start_measuring(device: Device = Device.AUTO, precision: Precision = Precision.AUTO) -> Worker:
    """Afterwards `known_computer` has the answer."""
    return Worker("measure", device, precision)
