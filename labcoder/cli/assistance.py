"""Commands for a model's help with coding."""

from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, print_table, say
from labcoder.cli.sentences import Position, Who, acting_coder, find_segment
from labcoder.domain.assistance import Aim
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.workflows.assistance import give_helped_label, listed_help
from labcoder.workflows.codebook import find_code
from labcoder.workflows.studies import open_for_coding

commands = typer.Typer()
Most = Annotated[int, Option(min=1, help="At most so many.")]
_NEXT = "Give your labels with “labcoder relabel”. They train models, and measure nothing."


@commands.command("find-more")
def find_more(study: StudyPath, code: str, most: Most = 20, coder: Who = None) -> None:
    """List the uncoded sentences that would teach a model most about a code."""
    _list(study, code, Aim.TEACH, most, coder)


@commands.command()
def check(study: StudyPath, code: str, most: Most = 100, coder: Who = None) -> None:
    """List a coder's labels that a model which never trained on them doubts most."""
    _list(study, code, Aim.CHECK, most, coder)


@commands.command()
def relabel(
    study: StudyPath, document: str, position: Position, code: str, label: str, coder: Who = None
) -> None:
    """Label a sentence that a model has picked. It is stored as made with the model's help."""
    with open_for_coding(study) as opened:
        own, segment = find_code(opened, code), find_segment(opened, document, position)
        if not segment.counted:
            raise UserError("That sentence is one that the study leaves out.")
        level = own.levels.index(find_name(label, own.levels, "level", "The code"))
        give_helped_label(opened, segment, own, acting_coder(opened, coder), level)
    print("Stored.")


def _list(study: StudyPath, code: str, aim: Aim, most: int, coder: str | None) -> None:
    with open_for_coding(study) as opened:
        table = listed_help(opened, aim, find_code(opened, code), acting_coder(opened, coder), most)
    print_table(table)
    say([_NEXT])
