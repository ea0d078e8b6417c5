"""The commands, and how they fail."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import labcoder
from labcoder.cli import (
    agreement,
    assistance,
    away,
    codebook,
    documents,
    importing,
    packets,
    pretrained,
    privacy,
    results,
    runs,
    scoring,
    sentences,
    setup,
    training,
    upkeep,
)
from labcoder.cli.console import say
from labcoder.jobs.crash_log import explain

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 130},
)
# In the order of the work, which is that of the help.
for module in (
    *(importing, privacy, documents, sentences, setup, codebook, agreement, packets, assistance),
    *(pretrained, training, scoring, away, runs, results, upkeep),
):
    app.add_typer(module.commands)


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
