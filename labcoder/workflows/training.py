"""Training a model in a worker process, and applying it to documents that came later."""

import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Flags
from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json
from labcoder.domain.runs import Device, Family, Precision, Run
from labcoder.domain.scoring import Question
from labcoder.formats.writing import write_file
from labcoder.jobs import folders
from labcoder.study import documents, runs
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study, new_id, now
from labcoder.workflows.job_documents import JobDocuments
from labcoder.workflows.orders import Order, job_for, with_base_folder
from labcoder.workflows.outputs import later_folder, outputs
from labcoder.workflows.runs import trained_codes
from labcoder.workflows.snapshots import Snapshot
from labcoder.workflows.tasks import Task


class Training(Task):
    """Starts or resumes the order in a folder of the queue. Once it is done, `run` is set."""

    def __init__(self, study: Study, order: Order, folder: Path) -> None:
        self.run: Run | None = None
        self._study, self._order, self._queued = study, order, folder
        if any(action.change & Change.DOCUMENTS for action in study.undoable):
            # Undo could bring back a document that is coded here as blank text.
            study.limit_undo(to=Change.LABELS)
        super().__init__(study, "train", self._job, folder / "run", self._keep_run)

    def _job(self, study: Study) -> tuple[folders.Job, JobDocuments]:
        try:
            snapshot = Snapshot.read(self._queued / "run")
        except (OSError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(
                "This training’s files are damaged. Remove it, and train anew."
            ) from error
        return job_for(study, self._order, snapshot)

    def _keep_run(self, _job: Path) -> None:
        self.run = keep_run(self._study, self._order, self._queued)


def keep_run(study: Study, order: Order, queued: Path) -> Run:
    """Make the finished run in an order's folder one of the study's."""
    grown = queued / "run"
    results = from_json(folders.Results, folders.results_path(grown).read_bytes())
    run = Run(
        id=new_id(),
        name=runs.next_name(study, order.settings.model),
        finished=now(),
        settings=order.settings,
        codes=order.codes,
        trials=order.trials,
        hold_out=order.hold_out,
        labelled=order.labelled,
        fingerprint=order.fingerprint or Snapshot.read(grown).fingerprint,
        resources=results.resources,
        levels=order.levels,
        tunings=dict(zip(order.codes, results.tunings, strict=False)),
        prompts={id_: wanted.instruction for id_, wanted in order.prompts.items()},
        expected_seconds=order.forecast.seconds,
        sealed=True,
        language=order.language,
        scales={
            code: {item: question.places for item, question in own.items()}
            for code, own in order.questions.items()
        },
        spelled_fits=results.spelled_fits,
        untested=order.untested,
        base_documents=order.base_documents,
    )
    kept = grown.rename(runs.run_folder(study, run.name))
    try:
        with study.action("finish a training", Change.RUNS, undoable=False):
            runs.add_run(study, run)
    finally:
        if run not in runs.runs(study):
            kept.rename(grown)
    shutil.rmtree(queued, ignore_errors=True)
    return run


def uncoded_documents(study: Study, run: Run) -> list[int]:
    """Those with segments that came after the run, and that it has not been applied to."""
    return list(dict.fromkeys(documents.layout(study).documents[_missed(study, run)].tolist()))


def _missed(study: Study, run: Run) -> Flags:
    codes, rows = trained_codes(study, [run]), documents.layout(study)
    return outputs(study, run, codes[0]).rows_in(rows) < 0 if codes else np.zeros(len(rows), bool)


class Applying(Task):
    """Once it is done, `notices` says what the model could not read."""

    def __init__(self, study: Study, run: Run) -> None:
        self.documents = uncoded_documents(study, run)
        if not self.documents:
            raise UserError(f"The run {run.name} has coded every document already.")
        self.notices: tuple[str, ...] = ()
        rows = documents.layout(study)
        self._study, self._run, self._target = study, run, runs.run_folder(study, run.name)
        # Whole documents are read, for the context. What the run has coded already stays.
        inside = np.isin(rows.documents, self.documents)
        self._segments, self._new = rows.segments[inside], _missed(study, run)[inside]
        # The study may have moved to another computer. A saved BERT is whole without its base.
        settings = replace(run.settings, device=Device.AUTO, precision=Precision.AUTO)
        job = folders.Job(
            with_base_folder(settings) if settings.model.family is Family.LLAMA else settings,
            run.language or study_settings(study).language,
            tuple(_job_code(run, id_) for id_ in run.codes),
            run.trials[:1] if settings.scorer else run.trials,
            [
                folders.JobDocument(
                    id_,
                    [own.text for own in documents.segments(study, id_)],
                    None,
                    rows.items[span].tolist(),
                )
                for id_, span in ((id_, rows.spans[id_]) for id_ in self.documents)
            ],
            (0, 1),
        )
        super().__init__(study, "apply", job, self._target, self._keep_outputs)

    def _keep_outputs(self, job: Path) -> None:
        content, folder = io.BytesIO(), later_folder(self._target)
        values = folders.read_array(folders.outputs_path(job))[..., self._new]
        # The one scorer that was kept stands for all trials.
        values = np.broadcast_to(values, (len(values), len(self._run.trials), values.shape[2]))
        np.savez(content, segments=self._segments[self._new], outputs=values)
        results = from_json(folders.Results, folders.results_path(job).read_bytes())
        self.notices = results.resources.notices
        with self._study.action("apply a run", Change.RUNS, undoable=False):
            write_file(folder / f"{new_id()}.npz", content.getvalue())


def _job_code(run: Run, code: int) -> folders.JobCode:
    levels = run.levels.get(code, PRESENCE_LEVELS)
    questions = {
        item: Question("", "", "", tuple(levels[place] for place in places), places)
        for item, places in run.scales.get(code, {}).items()
    }
    return folders.JobCode(run.codes[code], len(levels), None, questions)
