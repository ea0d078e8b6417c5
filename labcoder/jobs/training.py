"""Turning a job folder into a run folder. Started again, it goes on from what that folder holds."""

import shutil
from collections.abc import Callable
from pathlib import Path

from labcoder.jobs import folders
from labcoder.jobs.coding import CodingWork
from labcoder.jobs.scoring import ScoringWork
from labcoder.jobs.work import Send, Work

_UNFINISHED = "unfinished"


def run_job(job_folder: Path, run: Path, send: Send, peak_memory: Callable[[], int]) -> None:
    if not folders.results_path(run).exists():
        _work(job_folder, run, run / _UNFINISHED, send, peak_memory).finish_all(run, may_fit=True)
    shutil.rmtree(run / _UNFINISHED, ignore_errors=True)


def run_fit(
    job_folder: Path, run: Path, index: int, send: Send, peak_memory: Callable[[], int]
) -> None:
    """One of the job's fits, while other processes do others. `run_job` then gathers them."""
    if not folders.results_path(run).exists():
        _work(job_folder, run, run / _UNFINISHED, send, peak_memory).finish(index, may_fit=True)


def apply_run(job_folder: Path, run: Path, send: Send, peak_memory: Callable[[], int]) -> None:
    """Code the job's documents with a finished run's models. The results go beside the job."""
    work = _work(job_folder, run, job_folder / "parts", send, peak_memory)
    work.finish_all(job_folder, may_fit=False)


def _work(
    job_folder: Path, run: Path, parts: Path, send: Send, peak_memory: Callable[[], int]
) -> Work:
    job = folders.read_job(job_folder)
    return (ScoringWork if job.settings.scorer else CodingWork)(job, run, parts, send, peak_memory)
