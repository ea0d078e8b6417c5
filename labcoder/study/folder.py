"""Creating, locking and opening a study's folder."""

import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout

from labcoder.domain.errors import Damaged, UserError, explained_file_errors
from labcoder.study import backups, runs
from labcoder.study.connection import DATABASE, connect, connect_to_study, is_sound
from labcoder.study.store import Study, explained_errors, new_id
from labcoder.study.upgrade import FORMAT, format_of, migrate, upgrade_file, upgraded_in_memory

_APPLICATION = int.from_bytes(b"LbCd")


def is_study(folder: Path) -> bool:
    """Also one that has lost its database but not its backups."""
    return (folder / DATABASE).is_file() or bool(backups.backups(folder))


def study_folder(path: Path) -> Path:
    """`path` may also name the database."""
    with explained_file_errors(path):
        folder = path.resolve()
        folder = folder.parent if folder.name == DATABASE else folder
        if not is_study(folder):
            raise UserError(f"There is no study in {folder}. A study’s folder holds {DATABASE}.")
    return folder


def create(folder: Path) -> Study:
    with explained_file_errors(folder), explained_errors(folder):
        if is_study(folder):
            raise UserError(
                f"There is a study in {folder} already. Open it, or choose another name."
            )
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise UserError(f"{folder} is in use for other files. Choose a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        schema = files("labcoder.study").joinpath("schema.sql").read_text(encoding="utf-8")
        draft = folder / f".{new_id()}"
        with ExitStack() as stack:
            stack.callback(draft.unlink, missing_ok=True)
            with closing(connect(draft, stack)) as connection:
                connection.executescript(
                    f"BEGIN; {schema} INSERT INTO state VALUES ('id', {new_id()});"
                    f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = 1; COMMIT;"
                )
                migrate(connection)
            draft.rename(folder / DATABASE)
    return open_study(folder)


def open_study(
    folder: Path, *, read_only: bool = False, read_ahead: Callable[[Study], None] = lambda _: None
) -> Study:
    """Only one process may write a study. Any number may read it meanwhile.

    `read_ahead` fills the study's caches, where it can while the file is checked for damage.
    """
    folder = study_folder(folder)
    with ExitStack() as stack, explained_file_errors(folder), explained_errors(folder):
        if not (folder / DATABASE).is_file():
            raise Damaged(folder)
        if not read_only:
            with ExitStack() as look:  # So that a newer study does not even gain a lock file.
                check_format(folder, connect_to_study(folder, look))
            stack.enter_context(locked(folder))
        connection = connect_to_study(folder, stack)
        check_format(folder, connection)
        connection.execute("PRAGMA query_only = ON")
        early = Study(folder, connection, ExitStack())
        with _checking(folder):
            if format_of(connection) == FORMAT:
                read_ahead(early)
        connection.execute("PRAGMA query_only = OFF")
        if format_of(connection) < FORMAT and read_only:
            connection = stack.enter_context(closing(upgraded_in_memory(connection)))
        elif format_of(connection) < FORMAT:
            backups.copy_database(folder, backups.Occasion.UPGRADE)
            upgrade_file(connection, folder / DATABASE)
            connection = connect_to_study(folder, stack)
        connection.execute(f"PRAGMA query_only = {read_only}")
        study = Study(folder, connection, stack.pop_all())
        study.cache = early.cache
    if not read_only:
        _tidy(study)
        study.on_close.callback(_back_up, study)
        study.on_close.callback(_tidy, study)
    return study


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The operating system holds this lock, and drops it when the process ends in any way."""
    lock = FileLock(folder / ".lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            f"The study in {folder} is open in another labcoder. Close it there first."
        ) from None
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise UserError(
            f"The folder {folder} is read-only, so nothing could be stored there. Copy the study "
            "to a folder of your own, and open the copy."
        ) from error
    try:
        yield
    finally:
        lock.release()


def check_format(folder: Path, connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        if backups.backups(folder):
            raise Damaged(folder)
        raise UserError(f"{folder / DATABASE} is not a labcoder study.")
    if format_of(connection) > FORMAT:
        raise UserError(f"The study in {folder} is from a newer labcoder. Update this one.")


@contextmanager
def _checking(folder: Path) -> Iterator[None]:
    """On another core. Damage also accounts for whatever went wrong in the meantime."""
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        sound = pool.submit(is_sound, connect_to_study(folder, stack))
        try:
            yield
        finally:
            if not sound.result():
                raise Damaged(folder)


def _back_up(study: Study) -> None:
    with suppress(UserError):
        if study.backs_up_on_closing:
            backups.back_up_if_due(study)


def _tidy(study: Study) -> None:
    """Erase what was undone or removed, and the text that an interrupted training left behind."""
    # A full disk must not keep a study from opening or closing; the next time catches up.
    with suppress(UserError):
        study.erase_taken_back()
        for folder in (*runs.removed_folders(study), runs.working_folder(study)):
            shutil.rmtree(folder, ignore_errors=True)
