"""Copies of a study's database, thinned with age. Runs' folders are not copied."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path

from labcoder.domain.errors import Damaged, UserError, explained_file_errors
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.formats.writing import flush_to_disk
from labcoder.study.connection import DATABASE, connect, copy_study, is_sound, vanished
from labcoder.study.store import Change, Study, explained_errors
from labcoder.study.upgrade import migrate

_NAME = "%Y-%m-%dT%H.%M.%S.%fZ"
_KEPT = {_NAME: 3, "%Y %j %H": 4, "%Y %j": 5, "%G %V": 4, "%Y %m": 6}
"""The last of each of so many moments, hours, days, weeks and months in which there was work."""
_SPARE = 1_000_000
"""Bytes. A backup must not take the room that the next labels need."""


class Occasion(Enum):
    """The last two backups of each special occasion are never thinned away."""

    ROUTINE = ""
    UPGRADE = "before an upgrade"
    RESTORING = "before restoring"


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime
    occasion: Occasion


def backups_folder(folder: Path) -> Path:
    return folder / "backups"


def backups(folder: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in backups_folder(folder).glob("*.sqlite"):
        with suppress(ValueError):
            stamp, _, occasion = path.stem.partition(" ")
            time = datetime.strptime(stamp, _NAME).replace(tzinfo=UTC)
            found.append(Backup(path, time, Occasion(occasion)))
    return sorted(found, key=lambda backup: backup.time, reverse=True)


def back_up_if_due(study: Study) -> None:
    """If the study was written after its last backup. May be called on any thread."""
    folder = study.folder
    with study.backing_up, explained_file_errors(folder):
        if not (folder / DATABASE).is_file():
            raise vanished(folder)
        written = (folder / DATABASE).stat().st_mtime_ns
        if all(written >= last.path.stat().st_mtime_ns for last in backups(folder)[:1]):
            copy_database(folder, Occasion.ROUTINE)
            thin(folder)


def copy_database(folder: Path, occasion: Occasion) -> Backup:
    """Only a copy that has passed its check gets a backup's name."""
    time, draft = datetime.now(UTC), backups_folder(folder) / "unfinished"
    with explained_file_errors(folder), explained_errors(folder):
        begun = (folder / DATABASE).stat().st_mtime_ns
        if shutil.disk_usage(folder).free < 2 * (folder / DATABASE).stat().st_size + _SPARE:
            raise UserError(f"The disk of the study in {folder} is nearly full. Free some space.")
        draft.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        try:
            with ExitStack() as stack:
                copy = connect(draft, stack)
                copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                copy_study(folder, copy)
                if not is_sound(copy):
                    raise Damaged(folder)
            flush_to_disk(draft)
            # What is written to the study from now on must count as newer than the copy.
            os.utime(draft, ns=(begun + 1000, begun + 1000))
            name = f"{time:{_NAME}} {occasion.value}".strip()
            return Backup(draft.replace(draft.with_name(f"{name}.sqlite")), time, occasion)
        finally:
            draft.unlink(missing_ok=True)


def thin(folder: Path) -> None:
    every, kept = backups(folder), set()
    for occasion in Occasion:
        kept.update([backup for backup in every if backup.occasion is occasion][:2])
    for period, most in _KEPT.items():
        last_of = {f"{backup.time:{period}}": backup for backup in reversed(every)}
        kept.update(list(last_of.values())[-most:])
    with explained_file_errors(folder):
        for backup in set(every) - kept:
            backup.path.unlink()


def erase_everywhere(
    study: Study, erase: Callable[[Study], object], on_progress: OnProgress = ignore_progress
) -> None:
    """Run `erase` on every backup and then on the study, and rewrite each file without a trace.

    `erase` opens its own action or transaction. A backup in which it fails is deleted. The study
    comes last, so that it never looks erased while a backup is not.
    """
    with study.backing_up, explained_file_errors(study.folder):
        every = backups(study.folder)
        for path in set(backups_folder(study.folder).glob("*")) - {each.path for each in every}:
            if path.name.startswith(("unfinished", "damaged")) or path.name.endswith("-journal"):
                path.unlink()
        for done, backup in enumerate(every):
            on_progress(done / (len(every) + 1))
            try:
                _erase_in(backup.path, study.folder, erase)
            except (UserError, sqlite3.Error):
                backup.path.unlink()
        on_progress(len(every) / (len(every) + 1))
        try:
            erase(study)
        finally:
            study.forget(Change.ALL)
        study.query("VACUUM")


def _erase_in(path: Path, folder: Path, erase: Callable[[Study], object]) -> None:
    with ExitStack() as stack:
        connection = connect(path, stack)
        if not is_sound(connection):
            raise Damaged(folder)
        migrate(connection)
        copy = Study(folder, connection, ExitStack())
        copy.erase_taken_back()
        erase(copy)
        connection.execute("VACUUM")
