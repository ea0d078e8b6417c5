"""Connections to a study's database, or to a copy of it."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

DATABASE = "study.sqlite"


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


def is_sound(connection: sqlite3.Connection) -> bool:
    """Reads every page."""
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
