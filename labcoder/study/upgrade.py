"""Bringing an older study to today's format, one version at a time and on a copy."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

FORMAT = 4


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """A format's scripts are named `3.sql` or `3-topic.sql`, and run in alphabetical order."""
    scripts = sorted((files("labcoder.study") / "migrations").iterdir(), key=lambda f: f.name)
    # A script that rebuilds a table must not take the rows that refer to it along.
    connection.execute("PRAGMA foreign_keys = OFF")
    for version in range(format_of(connection) + 1, FORMAT + 1):
        own = [file for file in scripts if file.name.startswith((f"{version}.", f"{version}-"))]
        script = "\n".join(file.read_text(encoding="utf-8") for file in own)
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
    connection.execute("PRAGMA foreign_keys = ON")


def upgraded_in_memory(old: sqlite3.Connection) -> sqlite3.Connection:
    """For a reader, who must leave the file as it is."""
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    old.backup(copy)
    migrate(copy)
    return copy


def upgrade_file(old: sqlite3.Connection, path: Path) -> None:
    """The file is replaced only by a finished copy. Closes `old`."""
    draft = path.with_suffix(".upgrading")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as copy:
            old.backup(copy)
            copy.execute("PRAGMA secure_delete = ON")
            migrate(copy)
        old.close()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
