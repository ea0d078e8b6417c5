"""The log of bugs. It holds where they happened, never a message: that may quote a student."""

import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from platformdirs import user_log_path

import labcoder
from labcoder.domain.errors import UserError


def log_path() -> Path:
    return user_log_path("labcoder", appauthor=False) / "errors.log"


def explain(error: BaseException) -> str:
    """What to tell the user about any exception. Bugs are logged on the way."""
    if isinstance(error, UserError):
        return str(error)
    log = log_path()
    kind = type(error).__name__
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now(UTC):%F %T} labcoder {labcoder.__version__}: {kind}\n")
            file.writelines(traceback.format_tb(error.__traceback__))
    if isinstance(error, MemoryError) or "OutOfMemory" in kind:
        return "The computer ran out of memory. Close other programs, or use a smaller model."
    return (
        f"labcoder met a fault of its own ({kind}). What was stored before is safe. "
        f"Please report it with the file {log}, which holds no student text."
    )
