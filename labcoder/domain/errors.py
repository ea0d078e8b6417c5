"""Errors that a user can act on. Every other exception is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """Its message names the file or setting, the cause, and what to do."""


class Damaged(UserError):
    """A study's database cannot be trusted."""

    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The study in {folder} is damaged. Open it in the window to restore its last good "
            "backup, or use “labcoder restore”."
        )


class Cancelled(Exception):
    """The user stopped a long piece of work."""


@contextmanager
def explained_file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"{path} could not be used: {error.strerror or error}. Check the folder, its free "
            "space, and that no other program has the file open."
        ) from error
