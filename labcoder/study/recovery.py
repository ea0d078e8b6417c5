"""Putting a backup in a study's place, and moving a study. The study must be closed."""

import shutil
import sqlite3
from contextlib import ExitStack, suppress
from pathlib import Path

from labcoder.domain.errors import Damaged, UserError, explained_file_errors
from labcoder.study import backups, runs
from labcoder.study.backups import Backup, Occasion
from labcoder.study.connection import DATABASE, connect, connect_to_study, is_sound
from labcoder.study.folder import check_format, locked, open_study
from labcoder.study.store import Change, explained_errors, new_id


def contents(backup: Backup) -> tuple[int, int] | None:
    """How many documents it holds and how many labels were given. None if it is damaged."""
    with ExitStack() as stack, suppress(sqlite3.Error):
        connection = connect(backup.path, stack)
        if is_sound(connection):
            documents, labels = connection.execute(
                "SELECT (SELECT count(*) FROM live_document), "
                "(SELECT count(*) FROM coding WHERE action NOT IN undone)"
            ).fetchone()
            return documents, labels
    return None


def restore(folder: Path, backup: Backup) -> None:
    """What the study held is kept: as a backup, or if it is damaged as a file beside them."""
    database, draft = folder / DATABASE, backups.backups_folder(folder) / "unfinished restoring"
    with explained_file_errors(folder), locked(folder), ExitStack() as stack:
        if not (backup.path.is_file() and contents(backup)):
            raise UserError("That backup is damaged too. Choose an earlier one.")
        stack.callback(draft.unlink, missing_ok=True)
        draft.unlink(missing_ok=True)
        with ExitStack() as copying, explained_errors(folder):
            source = connect(backup.path, copying)
            check_format(folder, source)
            source.backup(connect(draft, copying))
        _keep_present(folder)
        draft.replace(database)
    with open_study(folder) as study:
        deleted = [r.id for r in runs.runs(study) if not runs.run_folder(study, r.name).is_dir()]
        if deleted:
            with study.action("restore a backup", Change.RUNS, undoable=False):
                study.remove(deleted)


def _keep_present(folder: Path) -> None:
    if (folder / DATABASE).is_file():
        with suppress(Damaged), explained_errors(folder):
            with ExitStack() as stack:
                check_format(folder, connect_to_study(folder, stack))
            backups.copy_database(folder, Occasion.RESTORING)
            return
    # A journal that stayed would be played back into the restored database.
    aside = backups.backups_folder(folder) / f"damaged {new_id()}"
    for ending in ("-journal", ""):
        with suppress(FileNotFoundError):
            (folder / f"{DATABASE}{ending}").rename(f"{aside}.sqlite{ending}")


def move(folder: Path, target: Path) -> None:
    """The old folder goes only once the new one is whole."""
    if target.is_relative_to(folder):
        raise UserError("A study cannot be moved into itself. Choose another folder.")
    with explained_file_errors(target):
        if target.exists():
            raise UserError(f"{target} exists already. Choose another folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name} {new_id()}")
        # Copied even within a disk: that makes a cloud service fetch files it only lists.
        with locked(folder):
            try:
                shutil.copytree(folder, draft, ignore=shutil.ignore_patterns(".lock"))
                open_study(draft, read_only=True).close()
                draft.rename(target)
            except shutil.Error as error:
                raise OSError(error.args[0][0][2]) from error
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            # First what makes it a study, so that nobody goes on coding in the old place.
            shutil.rmtree(backups.backups_folder(folder), ignore_errors=True)
            with suppress(OSError):
                (folder / DATABASE).unlink()
    shutil.rmtree(folder, ignore_errors=True)
