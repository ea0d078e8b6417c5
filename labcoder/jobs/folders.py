"""A job folder holds all that a training needs, and a run folder all that it gives."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Floats
from labcoder.domain.documents import Language
from labcoder.domain.prompts import Prompt
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Resources, TrainSettings, Trial, Tuning, wastes_validation
from labcoder.domain.scoring import Question
from labcoder.formats.writing import write_file
from labcoder.models.classifier import Examples, Lesson


@dataclass(frozen=True)
class JobCode:
    name: str
    levels: int
    prompt: Prompt | None = None
    questions: Mapping[int, Question] = field(default_factory=dict)
    """For a scorer, by item."""


@dataclass(frozen=True)
class JobDocument:
    id: int
    texts: list[str]
    labels: list[list[int]] | None = None
    """For each segment and code. None outside the trials, so no worker sees a hold-out label."""
    items: Sequence[int] = ()
    """For a scorer, each segment's."""


@dataclass(frozen=True)
class Fit:
    """One model: a trial of one code, or of all codes together."""

    name: str
    codes: tuple[int, ...]
    trial: int
    item: int | None = None
    """A published scorer's. A recommended one takes all items."""


@dataclass(frozen=True)
class Job:
    settings: TrainSettings
    language: Language
    codes: tuple[JobCode, ...]
    trials: tuple[Trial, ...]
    documents: list[JobDocument]
    seconds: tuple[float, float] = (1, 1)
    """As forecast for one fit, or a scorer's trial: for learning, and for applying the model."""
    hold_out: tuple[int, ...] = ()
    kept_words: tuple[str, ...] = ()
    """Those that spelling correction leaves alone."""

    @cached_property
    def fits(self) -> list[Fit]:
        if not self.settings.scorer:
            return fits(self.settings, len(self.codes), len(self.trials))
        shared = self.settings.recommended
        return [
            Fit(f"code-{code + 1}-scorer-{number}-trial-{trial + 1}", (code,), trial, item)
            for code, own in enumerate(self.codes)
            for trial in range(len(self.trials))
            for number, item in enumerate([None] if shared else own.questions, start=1)
        ]

    def lesson(self, fit: Fit) -> Lesson:
        trial, codes = self.trials[fit.trial], [self.codes[code] for code in fit.codes]
        return Lesson(
            self.examples(trial.training, fit.codes),
            self.examples(trial.validation, fit.codes),
            [code.levels for code in codes],
            trial.seed,
            codes[0].prompt,
            wastes_validation(self.trials),
        )

    def examples(self, documents: Sequence[int], codes: Sequence[int]) -> Examples:
        wanted = set(documents)
        chosen = [document for document in self.documents if document.id in wanted]
        rows = [row for document in chosen for row in document.labels or ()]
        labels = np.array(rows, np.int64).reshape(len(rows), len(self.codes))
        return Examples([document.texts for document in chosen], labels[:, list(codes)])


@dataclass(frozen=True)
class Results:
    resources: Resources
    tunings: tuple[tuple[Tuning, ...], ...]
    """For each code and trial; empty for a published recipe."""
    spelled_fits: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class AdaptJob:
    settings: TrainSettings
    training: list[tuple[str, str]]
    """Each text with its task."""
    kept_back: list[tuple[str, str]]


@dataclass(frozen=True)
class Adapted:
    loss_before: float
    loss_after: float
    seconds: float
    versions: Mapping[str, str]


def model_folder(job_folder: Path) -> Path:
    return job_folder / "model"


def fits(settings: TrainSettings, codes: int, trials: int) -> list[Fit]:
    if settings.recommended:
        return [Fit(f"trial-{trial + 1}", tuple(range(codes)), trial) for trial in range(trials)]
    pairs = ((code, trial) for code in range(codes) for trial in range(trials))
    return [Fit(f"code-{code + 1}-trial-{trial + 1}", (code,), trial) for code, trial in pairs]


def job_path(folder: Path) -> Path:
    return folder / "job.json"


def write_job(folder: Path, job: object) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    job_path(folder).write_text(to_json(job), encoding="utf-8")


def write_job_with(folder: Path, job: Job, documents: Iterable[JobDocument]) -> None:
    """All at once, a large study's would stall the window and take several times its size."""
    before, _, after = to_json(job).partition('"documents":[]')
    folder.mkdir(parents=True, exist_ok=True)
    with job_path(folder).open("w", encoding="utf-8") as file:
        file.write(f'{before}"documents":[')
        file.writelines("," * bool(n) + to_json(own) for n, own in enumerate(documents))
        file.write(f"]{after}")


def read_job(folder: Path) -> Job:
    return from_json(Job, job_path(folder).read_bytes())


def weights_folder(folder: Path, fit: Fit) -> Path:
    return folder / "weights" / fit.name


def write_record(path: Path, record: object) -> None:
    write_file(path, to_json(record).encode())


def write_array(path: Path, values: Floats) -> None:
    content = io.BytesIO()
    np.save(content, values)
    write_file(path, content.getvalue())


def read_array(path: Path) -> Floats:
    return np.asarray(np.load(path, allow_pickle=False))


def outputs_path(folder: Path) -> Path:
    """Outputs by column, trial, and segment in the job's order. See `Run.columns`."""
    return folder / "outputs.npy"


def results_path(folder: Path) -> Path:
    return folder / "results.json"
