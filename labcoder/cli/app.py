"""The commands, and how they fail."""

import importlib
import io
import pkgutil
import sys

import typer

import labcoder.cli
from labcoder.cli.console import say
from labcoder.jobs.crash_log import explain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for found in pkgutil.iter_modules(labcoder.cli.__path__, "labcoder.cli."):
    if commands := getattr(importlib.import_module(found.name), "commands", None):
        app.add_typer(commands)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="labcoder")
    except Exception as error:
        say([f"Error: {explain(error)}"])
        sys.exit(1)
