import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from labcoder.domain.devices import Accelerator, Devices
from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, ModelKind, Recipe, preset
from labcoder.jobs import folders, parcel
from labcoder.study.documents import documents, layout
from labcoder.study.runs import run_folder, runs
from labcoder.workflows import away, job_running
from labcoder.workflows.job_running import JobRun
from labcoder.workflows.orders import plan
from labcoder.workflows.outputs import outputs
from labcoder.workflows.queue import Queue
from labcoder.workflows.runs import out_of_date
from tests.notes import coded_rows, finish, import_rows, only_code, train


def send(study, folder, model="bow", base="", **changes):
    settings = replace(preset(ModelKind(model), Recipe.PUBLISHED, str(base)), trials=2, **changes)
    return away.write_job_folder(study, plan(study, settings, elsewhere=True), folder)


def run(folder, **options):
    finish(JobRun(folder, **options)).stop()


@pytest.fixture
def job(study, tmp_path):
    import_rows(study, coded_rows())
    send(study, tmp_path / "job")
    return tmp_path / "job"


def test_a_job_run_in_parts_elsewhere_gives_the_run_that_training_here_gives(study, job, tmp_path):
    assert Queue(study).entries == []
    there = shutil.copytree(job, tmp_path / "cluster")
    run(there, part=2)
    with pytest.raises(UserError, match="no finished results"):
        away.import_results(study, there)
    run(there, part=1)
    back = shutil.copytree(there / "results", tmp_path / "back")
    weights = next(back.rglob("*.safetensors"))
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-1])
    with pytest.raises(UserError, match=r"safetensors is missing or has changed"):
        away.import_results(study, back)
    assert runs(study) == []
    weights.write_bytes(whole)
    imported, _ = away.import_results(study, back)
    here = train(study, trials=2)
    a, b = (
        outputs(study, r, only_code(study)).for_rows(layout(study))[0] for r in (imported, here)
    )
    np.testing.assert_array_equal(a, b)
    assert out_of_date(study, imported) == ""
    assert not folders.job_path(job).exists()
    with pytest.raises(UserError, match="imported already"):
        away.import_results(study, back)


def test_the_folder_says_what_it_holds_and_holds_no_more(study, job):
    sent = folders.read_job(job)
    assert "all 225 sentences or answers of 25 documents" in (job / "README.txt").read_text("utf-8")
    assert sent.hold_out
    assert all(d.labels is None for d in sent.documents if d.id in sent.hold_out)
    everything = b"".join(path.read_bytes() for path in job.iterdir())
    assert not any(word in everything for word in (b"note 1", b"lab 1", b"First", bytes(job)))
    assert "#SBATCH --array=1-2\n" in (job / "train.slurm").read_text()


def test_each_card_does_one_part_at_a_time(study, tmp_path, tiny_bert, monkeypatch, computer):
    import_rows(study, coded_rows())
    settings = replace(preset(ModelKind.BERT, Recipe.PUBLISHED, str(tiny_bert)), trials=5)
    away.write_job_folder(study, plan(study, settings, elsewhere=True), tmp_path / "job")
    running, started = [], []

    class StandIn:
        def __init__(self, task, *arguments, **variables):
            self.done, self.card = task != "fit", variables.get("CUDA_VISIBLE_DEVICES")
            if task == "fit":
                assert self.card not in running
                running.append(self.card)
                started.append((int(arguments[2]), self.card, len(running)))

        def poll(self, wait):
            self.done = True
            running.remove(self.card)
            return []

        def stop(self):
            pass

    cards = Devices((Accelerator(Device.CUDA, "card", 10**10),) * 2, "13.0", False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,6")
    monkeypatch.setattr(job_running, "find_devices", lambda: cards)
    monkeypatch.setattr(job_running, "Worker", StandIn)
    run(tmp_path / "job")
    assert started == [(0, "3", 1), (1, "6", 2), (2, "3", 1), (3, "6", 2), (4, "3", 1)]
    assert (tmp_path / "job/base/model.safetensors").is_file()


def test_a_model_too_large_for_this_computer_can_be_sent_without_its_download(study, tmp_path):
    import_rows(study, coded_rows())
    said = send(study, tmp_path / "job", "llama", "meta-llama/Meta-Llama-3-8B")
    assert "labcoder download meta-llama/Meta-Llama-3-8B" in said[-1]
    assert "--gres=gpu:1" in (tmp_path / "job/train.slurm").read_text()
    with pytest.raises(UserError, match="is not on this computer"):
        JobRun(tmp_path / "job")


def test_a_job_that_is_cut_short_or_from_another_version_is_refused(job, monkeypatch):
    with pytest.raises(UserError, match="has 2 parts, and no part 3"):
        JobRun(job, part=3)
    with pytest.raises(UserError, match="not a whole job folder"):
        JobRun(job.parent)
    folders.job_path(job).write_bytes(folders.job_path(job).read_bytes()[:-9])
    with pytest.raises(UserError, match=r"job\.json is missing or has changed"):
        JobRun(job)
    monkeypatch.setattr("labcoder.__version__", "99.0")
    with pytest.raises(UserError, match="same version"):
        JobRun(job)


def test_results_cannot_name_a_file_outside_their_folder(study, job):
    savings = {"four_bit": "off", "gradient_checkpointing": "off"}
    files = {"../job.json": parcel.digest(folders.job_path(job))}
    (job / "results").mkdir()
    receipt = {"ticket": parcel.read_ticket(job).id, "savings": savings, "files": files}
    (job / "results/receipt.json").write_text(json.dumps(receipt))
    with pytest.raises(UserError, match="missing or has changed"):
        away.import_results(study, job)
    assert not run_folder(study, "bow-1").exists()


def test_erasing_a_document_reaches_the_jobs_that_hold_it(study, job):
    import_rows(study, coded_rows(1, first=25))
    first, *_, later = documents(study)
    assert away.erase_jobs(study, [later]) == []
    (notice,) = away.erase_jobs(study, [first])
    assert "has been erased there" in notice
    assert not any(b"longer than" in path.read_bytes() for path in job.iterdir())
    assert not any((study.folder / "runs" / ".away").glob("*"))
