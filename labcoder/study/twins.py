"""A second `Study` on the same data, so that long work can leave the window's thread."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from sqlite3 import Connection, ProgrammingError
from typing import TypeVar

from labcoder.study.connection import connect, connect_to_study, copy_study
from labcoder.study.store import Change, Study, explained_errors

T = TypeVar("T")


@contextmanager
def frozen_copy(study: Study) -> Iterator[Study]:
    """The study as it is now, to be read on any thread while coding goes on."""
    with ExitStack() as stack:
        copy = connect(None, stack)
        with explained_errors(study.folder):
            copy_study(study.folder, copy)
        copy.execute("PRAGMA query_only = ON")
        yield Study(study.folder, copy, ExitStack())


class Reading:
    """Another thread reads the study itself, with its caches. Quicker than a copy, but what was
    read counts only if the study did not change meanwhile.

    Make it and call `keep` on the study's own thread.
    """

    def __init__(self, study: Study) -> None:
        self._study, self._edition, self._cache = study, study.edition, dict(study.cache)
        self._connection: Connection | None = None

    def read(self, work: Callable[[Study], T]) -> T:
        folder = self._study.folder
        with ExitStack() as stack, explained_errors(folder):
            self._connection = connect_to_study(folder, stack)
            self._connection.execute("PRAGMA query_only = ON")
            twin = Study(folder, self._connection, ExitStack())
            twin.cache = self._cache
            return work(twin)

    def interrupt(self) -> None:
        """Ends a long query, which would keep the study from being written."""
        if self._connection:
            with suppress(ProgrammingError):  # It has been closed.
                self._connection.interrupt()

    def keep(self) -> bool:
        """Whether what was read still holds. The study then takes over the caches."""
        if holds := self._study.edition == self._edition:
            self._study.cache |= self._cache
        return holds


class Loan:
    """Another thread writes through `twin`. Meanwhile the study shows what it held before.

    Make it and `end` it on the study's own thread.
    """

    def __init__(self, study: Study, purpose: str) -> None:
        study.check_not_lent()
        with ExitStack() as stack, explained_errors(study.folder):
            connection = connect_to_study(study.folder, stack)
            # Writing pages before the commit would lock the window's readers out.
            connection.execute("PRAGMA cache_spill = OFF")
            self.twin = twin = Study(study.folder, connection, stack.pop_all())
        self._study = study
        self._changes: list[Change] = []
        twin.undoable, twin.redoable = list(study.undoable), list(study.redoable)
        twin.cache, twin.backing_up = dict(study.cache), study.backing_up
        twin.listeners.append(self._changes.append)
        study.lent_to = purpose

    def end(self) -> None:
        study, twin = self._study, self.twin
        twin.close()
        study.undoable[:], study.redoable[:] = twin.undoable, twin.redoable
        study.cache, study.lent_to = twin.cache, ""
        study.edition += 1
        if self._changes:
            change = Change(0)
            for each in self._changes:
                change |= each
            study.announce(change)
