"""The commands, and how they fail."""

import io
import sys

import typer

from labcoder.cli import documents, pretrained, results, runs, setup, training
from labcoder.cli.console import say
from labcoder.jobs.crash_log import explain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (documents, setup, pretrained, training, runs, results):
    app.add_typer(module.commands)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="labcoder")
    except Exception as error:
        say([f"Error: {explain(error)}"])
        sys.exit(1)
