"""Sending a training to another computer, and making its results an ordinary run."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template

import labcoder
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.phrases import count, size
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.domain.records import from_json
from labcoder.domain.runs import Family, Run
from labcoder.formats.writing import write_file
from labcoder.jobs import folders, parcel
from labcoder.models import catalogue
from labcoder.study.scoring import adaptations
from labcoder.study.store import Study, new_id
from labcoder.workflows.bases import base_place
from labcoder.workflows.name_guard import require_no_guesses
from labcoder.workflows.orders import Order, Plan, job_for, place_order
from labcoder.workflows.snapshots import Snapshot
from labcoder.workflows.synced import syncing_service
from labcoder.workflows.training import keep_run

_WHERE = "where.txt"
_MODEL_FILES = (".json", ".txt", ".model", ".safetensors")
_ASKED_OF_SLURM = {
    None: ("1", "4G", "01:00:00"),
    Family.BERT: ("4", "16G", "04:00:00"),
    Family.LLAMA: ("4", "64G", "12:00:00"),
}


class _Form(Template):
    delimiter = "@"


def holdings(study: Study, planned: Plan) -> str:
    """What of the students' a job folder holds, in words for the researcher."""
    order, rows = planned.order, planned.snapshot.layout
    taught = {d for trial in order.trials for d in (*trial.training, *trial.validation)}
    lines = [
        f"The job folder holds students’ writing: all {count(len(rows), 'sentence')} or answers "
        f"of {count(len(rows.spans), 'document')}, with the labels of {len(taught):,} of them, "
        "and the names of the codes.",
        "It also holds the prompts." * bool(order.prompts),
        "It also holds the items’ tasks and rubrics." * bool(order.questions),
        "Its base model was adapted to students’ writing, and may have memorised some."
        * (order.settings.base in adaptations(study)),
        "It holds no document names, attributes, coders’ names or hold-out labels.",
    ]
    return " ".join(filter(None, lines))


def base_note(study: Study, order: Order) -> str:
    if not order.settings.model.family:
        return "Bag of words needs no pretrained model."
    if base := _base_here(study, order):
        weight = sum((base / name).stat().st_size for name in _model_files(base))
        return f"The pretrained model ({size(weight)}) is copied into the job folder."
    return (
        "The pretrained model is not in the job folder. Where the other computer has the network, "
        f"first run “labcoder download {order.settings.base}”."
    )


def write_job_folder(
    study: Study, planned: Plan, folder: Path, on_progress: OnProgress = ignore_progress
) -> list[str]:
    """Returns what to tell the user. `planned` is a plan for elsewhere."""
    require_no_guesses(study)
    base, ticket = _base_here(study, planned.order), new_id()
    with explained_file_errors(folder):
        folder = folder.resolve()
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise UserError(f"{folder} is in use for other files. Choose a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        waiting = _away_folder(study) / str(ticket)
        try:
            copied = {}
            if base:
                copied = parcel.copy_files(
                    base, _model_files(base), folder / parcel.BASE, on_progress
                )
            waiting.parent.mkdir(parents=True, exist_ok=True)
            place_order(study, planned, elsewhere=True).rename(waiting)
            write_file(waiting / _WHERE, str(folder).encode())
            job, texts = job_for(study, _order_in(waiting), planned.snapshot, elsewhere=True)
            # Without the path of this computer, which can hold the user's name.
            named = parcel.BASE if base else job.settings.base
            portable = replace(job, settings=replace(job.settings, base=named))
            folders.write_job_with(folder, portable, texts)
            _write_guides(folder, job, holdings(study, planned), base_note(study, planned.order))
            sealed = {f"{parcel.BASE}/{name}": digest for name, digest in copied.items()}
            sealed[folders.job_path(folder).name] = parcel.digest(folders.job_path(folder))
            parcel.write_ticket(folder, parcel.Ticket(ticket, labcoder.__version__, sealed))
        except BaseException:
            shutil.rmtree(waiting, ignore_errors=True)
            shutil.rmtree(folder / parcel.BASE, ignore_errors=True)
            parcel.erase_text(folder)
            for name in ("README.txt", "train.slurm"):
                (folder / name).unlink(missing_ok=True)
            raise
    lines = [f"Wrote the job to {folder}. Its README.txt says how to run it."]
    if service := syncing_service(folder):
        lines.append(f"{service} copies that folder to other computers.")
    return [*lines, holdings(study, planned), base_note(study, planned.order)]


def import_results(
    study: Study, folder: Path, on_progress: OnProgress = ignore_progress
) -> tuple[Run, str]:
    """Returns the new run, and what to tell the user."""
    results, receipt = parcel.read_receipt(folder)
    waiting = _away_folder(study) / str(receipt.ticket)
    if not waiting.is_dir():
        raise UserError(
            f"This study does not wait for the results in {folder}. They are another study’s, "
            "were imported already, or are of text that has been erased since."
        )
    with explained_file_errors(folder):
        wanted = {k: v for k, v in receipt.files.items() if k != "labels.npz"}
        parcel.check_present(results, wanted)
        grown, order = waiting / "run", _order_in(waiting)
        copied = parcel.copy_files(results, list(wanted), grown, on_progress)
        if changed := [name for name in wanted if copied[name] != wanted[name]]:
            raise parcel.incomplete(results, changed[0])
        settings = replace(order.settings, **vars(receipt.savings))
        sent = _sent_to(waiting)
        run = keep_run(study, replace(order, settings=settings), waiting)
        if sent:
            with suppress(OSError):
                parcel.erase_text(sent)
    return run, (
        f"Imported the run {run.name}. Delete the job folder on the other computer, since it "
        "holds students’ writing."
    )


def erase_jobs(study: Study, documents: Collection[int] | None = None) -> list[str]:
    """Give up the jobs that hold these documents, or all jobs. Returns what to tell the user."""
    notices = []
    for waiting in _waiting(study):
        with explained_file_errors(waiting):
            held = Snapshot.read(waiting / "run").layout.spans.keys()
            if documents is not None and not held & set(documents):
                continue
            name = (waiting / _WHERE).read_text(encoding="utf-8")
            if sent := _sent_to(waiting):
                parcel.erase_text(sent)
                shutil.rmtree(sent / parcel.RESULTS, ignore_errors=True)
            shutil.rmtree(waiting)
        outcome = "has been erased there" if sent else "is no longer there"
        notices.append(
            f"The job written to {name} held this text, and {outcome}. Delete its copies on other "
            "computers, and write the job anew."
        )
    return notices


def _away_folder(study: Study) -> Path:
    """Orders without text, as in the queue, each named by its ticket."""
    return study.folder / "runs" / ".away"


def _waiting(study: Study) -> Iterator[Path]:
    return (path.parent for path in sorted(_away_folder(study).glob(f"*/{_WHERE}")))


def _order_in(waiting: Path) -> Order:
    return from_json(Order, (waiting / "order.json").read_bytes())


def _sent_to(waiting: Path) -> Path | None:
    """The job's folder, if it still lies where it was written."""
    with suppress(UserError, OSError):
        folder = Path((waiting / _WHERE).read_text(encoding="utf-8"))
        if str(parcel.read_ticket(folder).id) == waiting.name:
            return folder
    return None


def _base_here(study: Study, order: Order) -> Path | None:
    base = base_place(study, order.settings.base)
    name = None if Path(base).expanduser().is_dir() else catalogue.hub_name(base)
    if not order.settings.model.family or (name and not catalogue.downloaded(name)):
        return None
    return catalogue.locate(base)


def _model_files(base: Path) -> list[str]:
    return sorted(p.name for p in base.iterdir() if p.is_file() and p.suffix in _MODEL_FILES)


def _write_guides(folder: Path, job: folders.Job, held: str, base: str) -> None:
    family, parts = job.settings.model.family, len(job.fits)
    cores, memory, time = _ASKED_OF_SLURM[family]
    card = "#SBATCH --gres=gpu:1\n" if family else ""
    readme = {"holdings": held.replace(". ", ".\n"), "base": base, "parts": count(parts, "part")}
    script = {"parts": str(parts), "cores": cores, "memory": memory, "time": time, "card": card}
    for name, values in (("README.txt", readme), ("train.slurm", script)):
        form = _Form((files("labcoder") / "resources" / "job" / name).read_text(encoding="utf-8"))
        write_file(folder / name, form.substitute(values, version=labcoder.__version__).encode())
