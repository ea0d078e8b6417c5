"""A second `Study` on the same data, so that long work can leave the window's thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from labcoder.study.connection import connect, connect_to_study, copy_study
from labcoder.study.store import Change, Study, explained_errors


@contextmanager
def frozen_copy(study: Study) -> Iterator[Study]:
    """The study as it is now, to be read on any thread while coding goes on."""
    with ExitStack() as stack:
        copy = connect(None, stack)
        with explained_errors(study.folder):
            copy_study(study.folder, copy)
        copy.execute("PRAGMA query_only = ON")
        yield Study(study.folder, copy, ExitStack())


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
        if self._changes:
            change = Change(0)
            for each in self._changes:
                change |= each
            study.announce(change)
