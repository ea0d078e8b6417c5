"""Training a model in a worker process, and applying it to documents that came later."""

import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json
from labcoder.domain.runs import Device, Family, Precision, Run
from labcoder.formats.writing import write_file
from labcoder.jobs import folders
from labcoder.study import documents, runs
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study, new_id, now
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
        self._snapshot = Snapshot.read(folder / "run")
        job = job_for(study, order, self._snapshot)
        if self._snapshot.layout.spans.keys() - documents.documents(study).keys():
            # Undo could bring back a document that is coded here as blank text.
            study.limit_undo(to=Change.LABELS)
        super().__init__(study, "train", job, folder / "run", self._keep_run)

    def _keep_run(self, _job: Path) -> None:
        study, order, grown = self._study, self._order, self._queued / "run"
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
            fingerprint=self._snapshot.fingerprint,
            resources=results.resources,
            levels=order.levels,
            tunings=dict(zip(order.codes, results.tunings, strict=False)),
            prompts={id_: wanted.instruction for id_, wanted in order.prompts.items()},
            expected_seconds=order.forecast.seconds,
            sealed=True,
            language=order.language,
        )
        kept = grown.rename(runs.run_folder(study, run.name))
        try:
            with study.action("finish a training", Change.RUNS, undoable=False):
                runs.add_run(study, run)
        finally:
            if run not in runs.runs(study):
                kept.rename(grown)
        self.run = run
        shutil.rmtree(self._queued, ignore_errors=True)


def uncoded_documents(study: Study, run: Run) -> list[int]:
    """Those that were imported after the run, and that it has not been applied to."""
    codes, rows = trained_codes(study, [run]), documents.layout(study)
    if not codes:
        return []
    missed = outputs(study, run, codes[0]).rows_in(rows) < 0
    return list(dict.fromkeys(rows.documents[missed].tolist()))


class Applying(Task):
    """Once it is done, `notices` says what the model could not read."""

    def __init__(self, study: Study, run: Run) -> None:
        self.documents = uncoded_documents(study, run)
        if not self.documents:
            raise UserError(f"The run {run.name} has coded every document already.")
        self.notices: tuple[str, ...] = ()
        rows, texts = documents.layout(study), documents.texts(study)
        self._study, self._target = study, runs.run_folder(study, run.name)
        self._segments = np.concatenate([rows.segments[rows.spans[d]] for d in self.documents])
        # The study may have moved to another computer. A saved BERT is whole without its base.
        settings = replace(run.settings, device=Device.AUTO, precision=Precision.AUTO)
        job = folders.Job(
            with_base_folder(settings) if settings.model.family is Family.LLAMA else settings,
            run.language or study_settings(study).language,
            tuple(
                folders.JobCode(name, len(run.levels.get(id_, PRESENCE_LEVELS)))
                for id_, name in run.codes.items()
            ),
            run.trials,
            [folders.JobDocument(id_, texts[rows.spans[id_]]) for id_ in self.documents],
            (0, 1),
        )
        super().__init__(study, "apply", job, self._target, self._keep_outputs)

    def _keep_outputs(self, job: Path) -> None:
        content, folder = io.BytesIO(), later_folder(self._target)
        values = folders.read_array(folders.outputs_path(job))
        np.savez(content, segments=self._segments, outputs=values)
        results = from_json(folders.Results, folders.results_path(job).read_bytes())
        self.notices = results.resources.notices
        with self._study.action("apply a run", Change.RUNS, undoable=False):
            write_file(folder / f"{new_id()}.npz", content.getvalue())
