"""An open study: its database, and the actions that change it and can be undone."""

import secrets
import sqlite3
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import Flag, auto
from functools import wraps
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.errors import Damaged, UserError
from labcoder.study.connection import vanished

T = TypeVar("T")

_HISTORY = ("coding", "settlement", "run")
"""Their undone rows stay, until their document or code goes. All other tables' are erased."""
_CAUSES = {
    "FULL": "has no room: the disk is full. Free some space, then do the last step again.",
    "BUSY": "is held by another program. Wait for that, then do the last step again.",
    "READONLY": "cannot be written to. Make its folder writable, or open a copy of it elsewhere.",
    "CANTOPEN": "cannot be written to. Check that its folder is writable and its disk not full.",
}
# Its coder is the one at the keyboard, else the first.
_NEW_ACTION = """INSERT INTO action (name, time, coder) VALUES (?, ?, (
    SELECT coder FROM coder_name WHERE action NOT IN undone
    ORDER BY coder IS NOT (SELECT value FROM state WHERE name = 'coder'), seq LIMIT 1
)) RETURNING seq"""


class Change(Flag):
    """What an action touches, so that caches and views know when to refresh."""

    SEGMENTS = auto()
    ATTRIBUTES = auto()
    DOCUMENTS = SEGMENTS | ATTRIBUTES
    CODES = auto()
    CODERS = auto()
    LABELS = auto()
    SAMPLES = auto()
    RUNS = auto()
    SETTINGS = auto()
    ALL = DOCUMENTS | CODES | CODERS | LABELS | SAMPLES | RUNS | SETTINGS


@dataclass(frozen=True)
class Action:
    seq: int
    name: str
    """Such as "draw a sample". It is stored, so it never holds a user's text."""
    change: Change
    segment: int | None = None
    """Where a coder was, so that undo can take her back."""
    relabelled: set[int] = field(default_factory=set, compare=False)
    """The segments that got a coding, if it changed only labels."""


@dataclass(frozen=True)
class Mendable(Generic[T]):
    """Cached codings. They outlive a change of labels alone, and then catch up with it."""

    content: T
    outdated: frozenset[int] = frozenset()
    """The segments to read again."""


def new_id() -> int:
    return secrets.randbits(62)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Study:
    """Made by `labcoder.study.folder`. One thread at a time uses it; see `twins` for others."""

    def __init__(self, folder: Path, connection: sqlite3.Connection, on_close: ExitStack) -> None:
        self.folder = folder
        self.listeners: list[Callable[[Change], None]] = []
        self.undoable: list[Action] = []
        self.redoable: list[Action] = []
        self.on_close = on_close
        self.cache: dict[Hashable, tuple[Change, Any]] = {}
        self.edition = 0
        """Rises whenever the study may have changed."""
        self.lent_to = ""
        """The work that is writing through a twin. Until it ends, this study is only read."""
        self.backing_up = threading.RLock()
        self.backs_up_on_closing = True
        self.connection = connection
        self._action: Action | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.folder.name

    def close(self) -> None:
        self.listeners.clear()
        self.on_close.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        with explained_errors(self.folder):
            return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str) -> list[Any]:
        """Of a long result, whose rows would keep the garbage collector busy."""
        with explained_errors(self.folder):
            return [value for (value,) in self.connection.execute(sql)]

    def write(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement for each row, within an action or a transaction."""
        assert self.connection.in_transaction
        self.connection.executemany(sql, rows)

    def append(self, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
        """Add rows that belong to the action under way."""
        assert self._action
        marks = "?, " * len(columns.split(","))
        sql = f"INSERT INTO {table} ({columns}, action) VALUES ({marks}{self._action.seq})"
        self.write(sql, rows)

    def note_relabelled(self, segments: Iterable[int]) -> None:
        assert self._action
        assert Change.LABELS in self._action.change
        if self._action.change == Change.LABELS:
            self._action.relabelled.update(segments)

    def remove(self, things: Iterable[int]) -> None:
        """Take documents, codes or runs out of the study."""
        self.append("removal", "thing", ((thing,) for thing in things))

    def check_not_lent(self) -> None:
        if self.lent_to:
            raise UserError(f"{self.lent_to} is still under way. Wait for it, or cancel it.")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Within another transaction it joins that one."""
        if self.connection.in_transaction:
            yield
            return
        self.check_not_lent()
        with explained_errors(self.folder), self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def action(
        self, name: str, change: Change, *, segment: int | None = None, undoable: bool = True
    ) -> Iterator[None]:
        """Store what is appended inside as one step, then tell the listeners."""
        assert not self._action
        try:
            with self.transaction():
                if undoable and self.redoable:
                    self.erase_undone()
                seq = self.query(_NEW_ACTION, name, now())[0][0]
                self._action = action = Action(seq, name, change, segment)
                yield
        finally:
            self.forget(change, self._action.relabelled if self._action else ())
            self._action = None
        if undoable:
            self.redoable.clear()
            self.undoable.append(action)
        self.announce(change)

    def undo(self) -> Action | None:
        return self._turn(self.undoable, self.redoable, undone=True)

    def redo(self) -> Action | None:
        return self._turn(self.redoable, self.undoable, undone=False)

    def limit_undo(self, to: Change | None = None) -> None:
        """Make earlier actions final, but for the latest run of those that changed only `to`."""
        final = [index for index, action in enumerate(self.undoable) if action.change != to]
        del self.undoable[: max(final, default=-1) + 1]
        if self.redoable:
            self.erase_undone()
            self.redoable.clear()

    def erase_undone(self) -> None:
        """Once an import can no longer be redone, its text must not linger in the file."""
        with self.transaction():
            if not self.query("SELECT 1 FROM undone LIMIT 1"):
                return
            # Newest table first, so that a row goes before the rows that it refers to.
            tables = self.query(
                "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c "
                "WHERE t.type = 'table' AND c.name = 'action' ORDER BY t.rowid DESC"
            )
            for (table,) in tables:
                if table not in _HISTORY and table.isidentifier():
                    self.connection.execute(f'DELETE FROM "{table}" WHERE action IN undone')

    def erase_taken_back(self) -> None:
        """What was undone, and the documents that were removed. Nothing can be undone after it."""
        with self.transaction():
            self.erase_undone()
            self.connection.execute("DELETE FROM document WHERE id IN removed")

    def _turn(self, source: list[Action], target: list[Action], undone: bool) -> Action | None:
        if not source:
            return None
        action = source[-1]
        with self.transaction():
            self.write("UPDATE action SET undone = ? WHERE seq = ?", [(undone, action.seq)])
        target.append(source.pop())
        self.forget(action.change, action.relabelled)
        self.announce(action.change)
        return action

    def forget(self, change: Change, relabelled: Collection[int] = ()) -> None:
        self.edition += 1
        before, self.cache = self.cache, {}
        for key, (until, value) in before.items():
            if change == Change.LABELS and isinstance(value, Mendable):
                self.cache[key] = (until, replace(value, outdated=value.outdated.union(relabelled)))
            elif not until & change:
                self.cache[key] = (until, value)

    def announce(self, change: Change) -> None:
        for listener in list(self.listeners):
            listener(change)


def cached(until: Change) -> Callable[[Callable[[Study], T]], Callable[[Study], T]]:
    """Keep a query's result until an action with such a change has ended."""

    def decorate(query: Callable[[Study], T]) -> Callable[[Study], T]:
        @wraps(query)
        def remembering(study: Study) -> T:
            return remembered(study, until, query, lambda: query(study))

        return remembering

    return decorate


def remembered(study: Study, until: Change, key: Hashable, query: Callable[[], T]) -> T:
    """Like `cached`, for a query with arguments."""
    if key not in study.cache:
        study.cache[key] = (until, query())
    result: T = study.cache[key][1]
    return result


def kept(study: Study, until: Change, key: Hashable, query: Callable[[], T]) -> T:
    """Like `remembered`, but within a transaction it is always asked anew."""
    return query() if study.connection.in_transaction else remembered(study, until, key, query)


def numbers(joined: str | None) -> Ints:
    """What `group_concat` gave."""
    return np.fromstring(joined or "", np.int64, sep=",")


@contextmanager
def explained_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            raise Damaged(folder) from error
        if name.startswith(("SQLITE_CONSTRAINT", "SQLITE_ERROR")) or not name:
            raise
        if name == "SQLITE_READONLY_DBMOVED" or not folder.is_dir():
            raise vanished(folder) from error
        cause = _CAUSES.get(name.split("_")[1], f"could not be used ({error}). Check its drive.")
        raise UserError(
            f"The study in {folder} {cause} Nothing that was stored before is lost."
        ) from error
