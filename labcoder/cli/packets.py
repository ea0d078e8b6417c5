"""Commands for coding on several computers, and for the study's history."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from labcoder.cli.console import StudyPath, print_table, say
from labcoder.cli.sentences import list_table
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.study.folder import open_study
from labcoder.workflows import merging, packets
from labcoder.workflows.history import history_overview, history_table
from labcoder.workflows.rounds import find_coder, find_round
from labcoder.workflows.route import Scope
from labcoder.workflows.studies import studies_folder

commands = typer.Typer()


@commands.command()
def send(
    study: StudyPath,
    file: Annotated[Path, typer.Argument(help="NAME.labpacket, or NAME.xlsx for Excel.")],
    coder: Annotated[str, Option(metavar="NAME")],
    round_: Annotated[str | None, Option("--round", metavar="N", help="Only this round.")] = None,
    source: Annotated[
        Literal["rounds", "sample", "shared", "all"],
        Option("--from", help="Her rounds, the sample, what others coded, or any document."),
    ] = "rounds",
    documents: Annotated[int | None, Option(min=1, help="At most so many.")] = None,
) -> None:
    """Write the documents that a coder has yet to code, with the codebook and no labels."""
    with open_study(study) as opened:
        who = find_coder(opened, coder)
        within = find_round(opened, round_) if round_ else Scope[source.upper()]
        chosen = packets.waiting_documents(opened, who, within)[:documents]
        packets.send(opened, who, chosen, file)
    print(f"Wrote {count(len(chosen), 'document')} for {who.name} to {file}.")


@commands.command()
def receive(
    file: Path,
    folder: Annotated[Path | None, Option("--in", help="Else beside your other studies.")] = None,
) -> None:
    """Make a study of a packet that you were sent, and print its folder."""
    print(packets.open_packet(file, folder or studies_folder()))


@commands.command("send-back")
def send_back(study: StudyPath, file: Path) -> None:
    """Write your labels and memos for the study that sent you a packet."""
    with open_study(study) as opened:
        reply = packets.send_back(opened, file)
    print(f"Wrote your work on {count(len(reply.segments), 'sentence')} to {file}.")


@commands.command()
def merge(
    study: StudyPath,
    file: Path,
    preview: Annotated[bool, Option("--preview", help="Only say what would change.")] = False,
    finished: Annotated[
        bool, Option("--finished", help="In a sheet, every empty yes/no cell means no.")
    ] = False,
) -> None:
    """Bring in the packet or sheet that a coder sent back."""
    with open_study(study, read_only=preview) as opened:
        found = merging.preview(opened, file, finished)
        if found.obstacle:
            raise UserError(f"{found.obstacle} The option is --finished.")
        if not preview:
            merging.merge(opened, found)
    print(found.summary)
    if found.counts.rows:
        print_table(found.counts)
    say(found.conflicts)
    if not found.is_empty:
        print("Nothing was merged." if preview else "Merged.")


@commands.command()
def unmerge(study: StudyPath) -> None:
    """Take back a merge, if nothing was done in the study since."""
    with open_study(study) as opened:
        merging.take_back_merge(opened)
    print("Took the merge back.")


@commands.command()
def history(
    study: StudyPath,
    out: Annotated[Path | None, Option(help="Write every step to this .xlsx or .csv file.")] = None,
) -> None:
    """Who did what, and when."""
    with open_study(study, read_only=True) as opened:
        table = history_table(opened) if out else history_overview(opened)
        list_table(opened, table, out, "row")
