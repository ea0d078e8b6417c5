"""Commands for training on another computer. `train --job-folder` writes the job."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from labcoder.cli.console import StudyPath, follow, progress, say
from labcoder.domain.runs import Device
from labcoder.jobs import parcel
from labcoder.study.folder import open_study
from labcoder.workflows import away
from labcoder.workflows.job_running import JobRun

commands = typer.Typer()


@commands.command()
def run_job(
    folder: Annotated[Path, Argument(metavar="JOB", help="The job's folder.")],
    part: Annotated[int | None, Option(help="Only this part, as in a job array.")] = None,
    device: Device = Device.AUTO,
    base: Annotated[
        str, Option(metavar="FOLDER", help="Where the job's pretrained model lies here.")
    ] = "",
) -> None:
    """Train a job that was written for this computer, one part at a time on each graphics card."""
    follow(JobRun(folder, part, device, base))
    if parcel.is_finished(folder):
        print(f"Done. Copy {folder.resolve() / parcel.RESULTS} back, and import it.")
    else:
        print(f"Part {part} is done. The last part to end gathers the results.")


@commands.command()
def import_results(
    study: StudyPath, folder: Annotated[Path, Argument(metavar="RESULTS", help="Or its job.")]
) -> None:
    """Make a job's results one of the study's runs, and print its id."""
    with open_study(study) as opened, progress("Copying") as show:
        run, notice = away.import_results(opened, folder, show)
    say([*run.resources.notices, notice])
    print(run.name)
