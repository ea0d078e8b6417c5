"""Connections to a study's database, or to a copy of it."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from labcoder.domain.errors import UserError

DATABASE = "study.sqlite"
SQLITE_VERSION = sqlite3.sqlite_version


def connect(path: Path | None, stack: ExitStack) -> sqlite3.Connection:
    """To a file, or to a new database in memory. `stack` closes it."""
    # The default rollback journal stays: WAL is unsafe on network shares and synced folders.
    connection = sqlite3.connect(
        path or ":memory:", isolation_level=None, timeout=10, check_same_thread=False
    )
    stack.enter_context(closing(connection))
    # Sorting and compacting must not leave students' text in the system's temporary folder.
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF;"
        "PRAGMA temp_store = MEMORY;"
    )
    return connection


def connect_to_study(folder: Path, stack: ExitStack) -> sqlite3.Connection:
    """SQLite would make an empty database where it finds none."""
    if not (folder / DATABASE).is_file():
        raise vanished(folder)
    return connect(folder / DATABASE, stack)


def vanished(folder: Path) -> UserError:
    return UserError(
        f"The study is no longer in {folder}, so nothing new was stored. If it is on a drive or a "
        "server, connect that again. If it was moved or renamed, close it and open it there."
    )


def copy_study(folder: Path, target: sqlite3.Connection) -> None:
    """In steps, between which a keystroke can be stored. The copy then starts again."""
    with ExitStack() as stack:
        connect_to_study(folder, stack).backup(target, pages=1000, sleep=0.02)


def is_sound(connection: sqlite3.Connection) -> bool:
    """Reads every page."""
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
