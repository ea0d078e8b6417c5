"""Copies of a study's database, thinned with age. Runs' folders are not copied."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from labcoder.domain.errors import Damaged, UserError, explained_file_errors
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.study.connection import DATABASE, connect, is_sound
from labcoder.study.store import Change, Study, explained_errors
from labcoder.study.upgrade import migrate

_NAME = "%Y-%m-%d %H.%M.%S.%f"
_KEPT = {_NAME: 3, "%Y %j %H": 4, "%Y %j": 5, "%G %V": 4, "%Y %m": 6}
"""The last of each of so many moments, hours, days, weeks and months in which there was work."""


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime


def backups_folder(folder: Path) -> Path:
    return folder / "backups"


def backups(folder: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in backups_folder(folder).glob("*.sqlite"):
        with suppress(ValueError):
            found.append(Backup(path, datetime.strptime(path.stem, _NAME).replace(tzinfo=UTC)))
    return sorted(found, key=lambda backup: backup.time, reverse=True)


def is_due(folder: Path) -> bool:
    """Whether the study was written after its last backup."""
    with explained_file_errors(folder):
        written = (folder / DATABASE).stat().st_mtime_ns
        return all(written >= last.path.stat().st_mtime_ns for last in backups(folder)[:1])


def back_up(study: Study) -> Backup:
    """May be called on any thread."""
    with study.backing_up:
        made = copy_database(study.folder)
        thin(study.folder)
    return made


def copy_database(folder: Path) -> Backup:
    """Only a copy that has passed its check gets a backup's name."""
    time, draft = datetime.now(UTC), backups_folder(folder) / "unfinished"
    with explained_file_errors(folder), explained_errors(folder):
        begun = (folder / DATABASE).stat().st_mtime_ns
        draft.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        try:
            with ExitStack() as stack:
                copy = connect(draft, stack)
                # Without waiting for the disk, since the study cannot be written meanwhile.
                copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                connect(folder / DATABASE, stack).backup(copy)
                if not is_sound(copy):
                    raise Damaged(folder)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            # What is written to the study from now on must count as newer than the copy.
            os.utime(draft, ns=(begun + 1000, begun + 1000))
            return Backup(draft.replace(draft.with_name(f"{time:{_NAME}}.sqlite")), time)
        finally:
            draft.unlink(missing_ok=True)


def thin(folder: Path) -> None:
    every, kept = backups(folder), set()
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
