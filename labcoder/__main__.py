"""The `labcoder` command: the one place that joins the command line and the window."""

import sys
from pathlib import Path

from labcoder.domain.errors import UserError


def show_window(study: Path | None = None, sample: bool = False) -> None:
    # Qt is loaded only here, so that every other command works without it and without a display.
    from labcoder.ui.system import check_system

    try:
        check_system()
    except UserError as error:
        sys.exit(f"Error: {error}")
    from labcoder.ui.application import run_window

    run_window(study, sample)


def main() -> None:
    # The window does not wait for the commands and their libraries to load.
    match sys.argv[1:]:
        case []:
            show_window()
        case ["demo"]:
            show_window(sample=True)
        case ["open", study] if not study.startswith("-"):
            show_window(Path(study))
        case [packet] if packet.lower().endswith(".labpacket"):  # It was double-clicked.
            show_window(Path(packet))
        case _:
            from labcoder.cli.app import run

            run(show_window)


if __name__ == "__main__":
    main()
