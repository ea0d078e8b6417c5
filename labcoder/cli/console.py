"""What the commands print: results to standard output, progress to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Protocol

import rich.console
import rich.progress
import rich.table
import typer

from labcoder.domain.phrases import time_left
from labcoder.domain.tables import Cell, Table
from labcoder.workflows.tasks import Work

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_LOG_EVERY = 10.0


class Show(Protocol):
    def __call__(
        self, share: float, stage: str = "", seconds_left: float | None = None
    ) -> None: ...


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_table(table: Table, columns: Iterable[str] = ()) -> None:
    shown = [table.header.index(name) for name in columns or table.header]
    grid = rich.table.Table(*(table.header[index] for index in shown), box=None)
    for row in table.rows:
        grid.add_row(*(_text(row[index]) for index in shown))
    _console(stderr=False).print(grid)


@contextmanager
def progress(title: str) -> Iterator[Show]:
    """A bar in a terminal; elsewhere a line now and then."""
    console = _console(stderr=True)
    columns = (
        rich.progress.BarColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
    )
    logged = -_LOG_EVERY
    with rich.progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=1)

        def show(share: float, stage: str = "", seconds_left: float | None = None) -> None:
            nonlocal logged
            line = f"{stage or title} ({share:.0%}{time_left(seconds_left)})"
            bar.update(task, completed=share, description=line)
            if not console.is_terminal and time.monotonic() - logged >= _LOG_EVERY:
                logged = time.monotonic()
                say([line])

        yield show


def follow(work: Work) -> None:
    try:
        with progress("Starting") as show:
            while not work.done:
                for news in work.poll(0.5)[-1:]:
                    show(news.share, news.stage, news.seconds_left)
    finally:
        work.stop()


def _console(stderr: bool) -> rich.console.Console:
    console = rich.console.Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000
    return console


def _text(cell: Cell) -> str:
    if cell is None:
        return "undefined"
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)
