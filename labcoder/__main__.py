"""The `labcoder` command: the one place that joins the command line and the window."""

from pathlib import Path
from typing import Annotated

import typer

import labcoder
from labcoder.cli.app import app, run


@app.callback(invoke_without_command=True)
def window(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Code students' writing, train a model, export figures. Without a command: the window."""
    if version:
        print(labcoder.__version__)
    elif context.invoked_subcommand is None:
        _show(None)


@app.command("open")
def open_in_window(study: Path) -> None:
    """Open the window on a study."""
    _show(study)


@app.command()
def demo() -> None:
    """Open the window on a fresh copy of the invented, model-labelled sample study."""
    _show(None, sample=True)


def _show(study: Path | None, sample: bool = False) -> None:
    # Qt is loaded only here, so that every other command works without it and without a display.
    from labcoder.ui.system import check_system

    check_system()
    from labcoder.ui.application import run_window

    run_window(study, sample)


def main() -> None:
    run()


if __name__ == "__main__":
    main()
