"""The commands, and how they fail."""

import importlib
import io
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import labcoder.cli
from labcoder.cli.console import say
from labcoder.jobs.crash_log import explain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for found in pkgutil.iter_modules(labcoder.cli.__path__, "labcoder.cli."):
    if commands := getattr(importlib.import_module(found.name), "commands", None):
        app.add_typer(commands)


@app.callback(invoke_without_command=True)
def without_command(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Code students' writing, train a model, export figures. Without a command: the window."""
    if version:
        print(labcoder.__version__)


def run(show_window: Callable[[Path | None, bool], None]) -> None:
    @app.command("open")
    def open_in_window(study: Path) -> None:
        """Open the window on a study, or on a coding packet."""
        show_window(study, False)

    @app.command()
    def demo() -> None:
        """Open the window on a fresh copy of the invented, model-labelled sample study."""
        show_window(None, True)

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="labcoder")
    except Exception as error:
        say([f"Error: {explain(error)}"])
        sys.exit(1)
