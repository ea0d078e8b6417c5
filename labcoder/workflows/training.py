"""Training a model in a worker process, and downloading one to start from."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import size
from labcoder.domain.runs import ModelKind, Run, TrainSettings
from labcoder.jobs import folders
from labcoder.jobs.messages import Progress
from labcoder.jobs.process import Worker
from labcoder.models import catalogue
from labcoder.study import documents, runs, samples
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study, new_id, now
from labcoder.workflows.planning import divide, split_trials
from labcoder.workflows.snapshots import Snapshot


def start_download(name: str) -> Worker:
    full_name = catalogue.hub_name(name)
    if full_name is None:
        raise UserError(f"“{name}” is not a model’s name, such as google-bert/bert-base-uncased.")
    return Worker("download", full_name)


def disk_needed(settings: TrainSettings, codes: int) -> int:
    """Bytes for the weights of every code and trial. Raises if the base model is missing."""
    if settings.model is ModelKind.BAG_OF_WORDS:
        return 0
    return catalogue.weight_bytes(catalogue.locate(settings.base)) * codes * settings.trials


class Training:
    """A training under way. Call `poll` until `run` is set, or `stop`.

    Without `codes`, it trains those that can be trained and says which it skipped.
    """

    def __init__(self, study: Study, settings: TrainSettings, codes: Sequence[Code] = ()) -> None:
        self.run: Run | None = None
        self._study, self._settings = study, settings
        self._division = division = divide(study)
        wanted = [division.examples[c.id] for c in dict.fromkeys(codes)] or [
            *division.examples.values()
        ]
        problems = [examples.problem for examples in wanted if examples.problem]
        if not wanted:
            raise UserError("The study has no codes yet. Add one, and code some documents.")
        if problems and (codes or len(problems) == len(wanted)):
            raise UserError(" ".join(problems))
        self._codes = [examples.code for examples in wanted if not examples.problem]
        self.notices = [*division.notices, *(f"Skipped: {problem}" for problem in problems)]
        self._snapshot = Snapshot.take(study, self._codes)
        self._trials = split_trials(division, self._snapshot, settings.trials, settings.seed)
        self._folder = runs.working_folder(study) / str(new_id())
        self._start()

    @property
    def pid(self) -> int:
        return self._worker.pid

    @property
    def done(self) -> bool:
        return self.run is not None

    def poll(self, wait: float = 0) -> list[Progress]:
        try:
            news = self._worker.poll(wait)
            if self._worker.done and not self.run:
                self.run = self._keep()
        except BaseException:
            self.stop()
            raise
        if self.run:
            self.stop()
        return news

    def stop(self) -> None:
        """Stop the worker and delete the job, which holds student text."""
        self._worker.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> None:
        study = self._study
        needed = disk_needed(self._settings, len(self._codes))
        with explained_file_errors(study.folder):
            free = shutil.disk_usage(study.folder).free
            if needed > free:
                raise UserError(
                    f"The trained models need {size(needed)}, and the study’s disk has "
                    f"{size(free)} free. Make room, or choose fewer trials or codes."
                )
            folders.write_job(self._folder / "job", self._job())
            self._snapshot.write(self._folder / "run")
        # Undoing a draw or an import now would release a hold-out that a model is tested on.
        study.limit_undo(to=Change.LABELS)
        if self._division.new_placements:
            with study.action("set the hold-out aside", Change.SAMPLES, undoable=False):
                samples.add_placements(study, self._division.new_placements)
        self._worker = Worker("train", str(self._folder / "job"), str(self._folder / "run"))

    def _job(self) -> folders.Job:
        texts, settings = documents.texts(self._study), self._settings
        if settings.model is not ModelKind.BAG_OF_WORDS:
            settings = replace(settings, base=str(catalogue.locate(settings.base)))
        taught = {document for trial in self._trials for document in trial.training}
        labels = self._snapshot.final.T
        return folders.Job(
            settings,
            study_settings(self._study).language,
            tuple(code.name for code in self._codes),
            self._trials,
            [
                folders.JobDocument(
                    id_, texts[rows], labels[rows].tolist() if id_ in taught else None
                )
                for id_, rows in self._snapshot.layout.spans.items()
            ],
        )

    def _keep(self) -> Run:
        study, snapshot = self._study, self._snapshot
        taught = [snapshot.final[:, snapshot.layout.within(t.training)] for t in self._trials]
        labelled = sum(int((labels != UNREAD).sum()) for labels in taught)
        with explained_file_errors(study.folder):
            run = Run(
                id=new_id(),
                name=runs.next_name(study, self._settings.model),
                finished=now(),
                settings=self._settings,
                codes={code.id: code.name for code in self._codes},
                trials=self._trials,
                hold_out=self._division.hold_out,
                labelled=round(labelled / len(self._trials) / len(self._codes)),
                fingerprint=snapshot.fingerprint,
                resources=folders.read_resources(self._folder / "run"),
            )
            (self._folder / "run").rename(runs.run_folder(study, run.name))
        with study.action("finish a training", Change.RUNS, undoable=False):
            runs.add_run(study, run)
        return run
