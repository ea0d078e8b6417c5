"""A job folder that travels to another computer, and the results that come back."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.records import from_json
from labcoder.domain.runs import Switch
from labcoder.jobs import folders

BASE, RESULTS, WORKING = "base", "results", "working"
_TICKET, _RECEIPT = "ticket.json", "receipt.json"
_PIECE = 1 << 24


@dataclass(frozen=True)
class Ticket:
    """Written last, so that a folder with a ticket is a whole job."""

    id: int
    version: str
    files: Mapping[str, str]
    """The SHA-256 of each file that decides the result."""


@dataclass(frozen=True)
class Savings:
    """How the computer that trains makes the model fit."""

    four_bit: Switch
    gradient_checkpointing: Switch


@dataclass(frozen=True)
class Receipt:
    """Written last, into the results."""

    ticket: int
    savings: Savings
    files: Mapping[str, str]


def write_ticket(folder: Path, ticket: Ticket) -> None:
    folders.write_record(folder / _TICKET, ticket)


def read_ticket(folder: Path) -> Ticket:
    try:
        return from_json(Ticket, (folder / _TICKET).read_bytes())
    except (OSError, ValueError):
        raise UserError(
            f"{folder} is not a whole job folder. Name the one that holds {_TICKET}, or copy it "
            "again."
        ) from None


def is_finished(folder: Path) -> bool:
    return (folder / RESULTS / _RECEIPT).is_file()


def write_receipt(folder: Path, ticket: Ticket, savings: Savings) -> None:
    results = folder / RESULTS
    files = {name: digest(results / name) for name in files_in(results)}
    folders.write_record(results / _RECEIPT, Receipt(ticket.id, savings, files))


def read_receipt(folder: Path) -> tuple[Path, Receipt]:
    """`folder` is the results, or the job around them. Returns the results' folder too."""
    results = folder / RESULTS if (folder / RESULTS).is_dir() else folder
    try:
        return results, from_json(Receipt, (results / _RECEIPT).read_bytes())
    except (OSError, ValueError):
        raise UserError(
            f"{folder} holds no finished results. Run “labcoder run-job” in the job’s folder "
            f"until it says that it is done, then copy all of its “{RESULTS}” folder."
        ) from None


def erase_text(folder: Path) -> None:
    folders.job_path(folder).unlink(missing_ok=True)
    shutil.rmtree(folder / WORKING, ignore_errors=True)


def files_in(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not path.name.startswith("."))


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy_files(
    source: Path, names: list[str], target: Path, on_progress: OnProgress
) -> dict[str, str]:
    """Returns the SHA-256 of what was copied."""
    total, done, digests = sum((source / name).stat().st_size for name in names), 0, {}
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        running = hashlib.sha256()
        with (source / name).open("rb") as old, (target / name).open("wb") as new:
            while piece := old.read(_PIECE):
                new.write(piece)
                running.update(piece)
                done += len(piece)
                on_progress(done / total)
        digests[name] = running.hexdigest()
    return digests


def check_present(folder: Path, files: Mapping[str, str]) -> None:
    """The names come from another computer, and must not lead out of the folder."""
    for name in files:
        parts = PurePosixPath(name)
        plain = not (parts.is_absolute() or ".." in parts.parts or set(name) & set("\\:\0"))
        path = folder / name
        if not (plain and path.is_file() and path.resolve().is_relative_to(folder.resolve())):
            raise incomplete(folder, name)


def incomplete(folder: Path, name: str) -> UserError:
    return UserError(f"In {folder}, {name} is missing or has changed. Copy the folder again.")
