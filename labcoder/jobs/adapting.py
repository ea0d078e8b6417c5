"""Adapting a base model in the worker."""

import time
from pathlib import Path

from labcoder.domain.progress import seconds_left
from labcoder.domain.records import from_json
from labcoder.jobs import folders
from labcoder.jobs.folders import Adapted, AdaptJob, model_folder
from labcoder.jobs.messages import LossStep, Progress
from labcoder.jobs.work import Send, versions


def adapt(job_folder: Path, send: Send) -> None:
    """The model and the results go beside the job."""
    send(Progress("Loading the model", 0))
    from labcoder.models.neural.adaptation import Adapter

    job = from_json(AdaptJob, folders.job_path(job_folder).read_bytes())
    adapter = Adapter(job.settings)
    send(Progress("Measuring the loss before", 0))
    before, started = adapter.loss(job.kept_back), time.monotonic()

    def on_step(share: float, loss: float) -> None:
        step = LossStep("masked words", 1, share, loss)
        send(Progress("Learning the students’ words", share, seconds_left(started, share), step))

    adapter.learn(job.training, on_step)
    seconds = time.monotonic() - started
    send(Progress("Measuring the loss after", 1))
    results = Adapted(before, adapter.loss(job.kept_back), seconds, versions(job.settings))
    adapter.save(model_folder(job_folder))
    folders.write_record(folders.results_path(job_folder), results)
