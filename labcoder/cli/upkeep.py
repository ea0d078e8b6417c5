"""Commands that look after the computer and a study's folder."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, say
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.study.folder import open_study, study_folder
from labcoder.workflows import safekeeping
from labcoder.workflows.doctor import about_computer, as_text
from labcoder.workflows.studies import studies_folder

commands = typer.Typer()


@commands.command()
def doctor(
    study: Annotated[Path | None, Argument(metavar="[STUDY]", help="Check it too.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show devices, memory, disk and versions. No student text is shown."""
    facts = about_computer(study and study_folder(study))
    print_json(facts) if as_json else print(as_text(facts))
    if study:
        open_study(study, read_only=True).close()
        say(["The study passed its check."])


@commands.command()
def backups(study: StudyPath) -> None:
    """List the study's backups, newest first."""
    print_table(safekeeping.backup_table(safekeeping.good_backups(study)))


@commands.command()
def restore(
    study: StudyPath,
    number: Annotated[int, Option(min=1, help="As “backups” lists them; 1 is the newest.")] = 1,
) -> None:
    """Go back to a backup. What the study holds now is kept as another."""
    good = safekeeping.good_backups(study)
    if number > len(good):
        raise UserError(f"The study in {study} has {count(len(good), 'good backup')}.")
    safekeeping.restore(study, good[number - 1])
    print(f"Restored the backup of {good[number - 1].when}.")


@commands.command()
def move(
    study: StudyPath,
    folder: Annotated[Path | None, Argument(help="By default “labcoder studies” at home.")] = None,
) -> None:
    """Move a study into another folder, such as one that no cloud service syncs."""
    print(safekeeping.move_study(study, folder or studies_folder())[1])
