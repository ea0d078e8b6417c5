"""Creating, locking and opening a study's folder."""

import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.study import backups, runs
from labcoder.study.connection import DATABASE, connect
from labcoder.study.store import Study, explained_errors, new_id
from labcoder.study.upgrade import FORMAT, format_of, migrate, upgrade_file, upgraded_in_memory

_APPLICATION = int.from_bytes(b"LbCd")


def is_study(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def create(folder: Path) -> Study:
    if is_study(folder):
        raise UserError(f"There is a study in {folder} already. Open it, or choose another name.")
    with explained_file_errors(folder), explained_errors(folder):
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise UserError(f"{folder} is in use for other files. Choose a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        schema = files("labcoder.study").joinpath("schema.sql").read_text(encoding="utf-8")
        with closing(sqlite3.connect(folder / DATABASE)) as connection:
            connection.executescript(
                f"BEGIN; {schema} INSERT INTO state VALUES ('id', {new_id()});"
                f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = 1; COMMIT;"
            )
            migrate(connection)
    return open_study(folder)


def open_study(folder: Path, *, read_only: bool = False) -> Study:
    """Only one process may write a study. Any number may read it meanwhile."""
    folder = folder.resolve()
    if folder.name == DATABASE:
        folder = folder.parent
    if not is_study(folder):
        raise UserError(f"There is no study in {folder}. A study's folder holds {DATABASE}.")
    with ExitStack() as stack, explained_file_errors(folder), explained_errors(folder):
        if not read_only:
            _lock(folder, stack)
        connection = connect(folder / DATABASE, stack)
        _check_format(folder, connection)
        if format_of(connection) < FORMAT and read_only:
            connection = stack.enter_context(closing(upgraded_in_memory(connection)))
        elif format_of(connection) < FORMAT:
            upgrade_file(connection, folder / DATABASE)
            connection = connect(folder / DATABASE, stack)
        connection.execute(f"PRAGMA query_only = {read_only}")
        study = Study(folder, connection, stack.pop_all())
    if not read_only:
        _tidy(study)
        study.on_close.callback(_back_up, study)
        study.on_close.callback(_tidy, study)
    return study


def _lock(folder: Path, stack: ExitStack) -> None:
    try:
        stack.enter_context(FileLock(folder / ".lock", blocking=False, thread_local=False))
    except Timeout:
        raise UserError(
            f"The study in {folder} is open in another labcoder. Close it there first."
        ) from None


def _check_format(folder: Path, connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise UserError(f"{folder / DATABASE} is not a labcoder study.")
    if format_of(connection) > FORMAT:
        raise UserError(f"The study in {folder} is from a newer labcoder. Update this one.")


def _back_up(study: Study) -> None:
    with suppress(UserError):
        if backups.is_due(study.folder):
            backups.back_up(study)


def _tidy(study: Study) -> None:
    """Erase what was undone or removed, and the text that an interrupted training left behind."""
    # A full disk must not keep a study from opening or closing; the next time catches up.
    with suppress(UserError):
        study.erase_taken_back()
        for folder in (*runs.removed_folders(study), runs.working_folder(study)):
            shutil.rmtree(folder, ignore_errors=True)
