"""A job folder holds all that a training needs, and a run folder all that it gives."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Floats
from labcoder.domain.documents import Language
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Resources, TrainSettings, Trial


@dataclass(frozen=True)
class JobDocument:
    id: int
    texts: list[str]
    labels: list[list[int]] | None
    """For each segment and code. None outside training, so no worker sees a hold-out label."""


@dataclass(frozen=True)
class Job:
    settings: TrainSettings
    language: Language
    codes: tuple[str, ...]
    trials: tuple[Trial, ...]
    documents: list[JobDocument]


def write_job(folder: Path, job: Job) -> None:
    folder.mkdir(parents=True)
    (folder / "job.json").write_text(to_json(job), encoding="utf-8")


def read_job(folder: Path) -> Job:
    return from_json(Job, (folder / "job.json").read_bytes())


def weights_folder(folder: Path, code: int, trial: int) -> Path:
    return folder / "weights" / f"code-{code + 1}-trial-{trial + 1}"


def write_results(folder: Path, outputs: Floats, resources: Resources) -> None:
    """`outputs` is indexed by code, trial, and segment in the job's order."""
    np.save(folder / "outputs.npy", outputs)
    (folder / "resources.json").write_text(to_json(resources), encoding="utf-8")


def read_outputs(folder: Path) -> Floats:
    return np.asarray(np.load(folder / "outputs.npy", allow_pickle=False))


def read_resources(folder: Path) -> Resources:
    return from_json(Resources, (folder / "resources.json").read_bytes())
