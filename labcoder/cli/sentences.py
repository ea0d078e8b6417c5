"""Commands for memos, flags and examples, and the way in which a command names a sentence."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, print_table, say
from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import Coder
from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import count
from labcoder.domain.tables import Table
from labcoder.formats.writing import write_table
from labcoder.study.coders import current_coder
from labcoder.study.codings import coder_labels
from labcoder.study.documents import documents, layout, segments
from labcoder.study.store import Study
from labcoder.workflows import notes
from labcoder.workflows.codebook import find_code
from labcoder.workflows.name_guard import waiting_notice
from labcoder.workflows.rounds import find_coder
from labcoder.workflows.studies import open_for_coding

commands = typer.Typer()
Position = Annotated[int, typer.Argument(min=1, help="The sentence's number, as in an export.")]
Out = Annotated[Path | None, Option(help="Write them to this .xlsx or .csv file.")]
Who = Annotated[str | None, Option(metavar="NAME", help="Else whoever coded last.")]


def find_segment(study: Study, document: str, position: int) -> Segment:
    known = {own.name: own.id for own in documents(study).values()}
    name = find_name(document, known, "document")
    own = segments(study, known[name])
    if position > len(own):
        raise UserError(f"“{name}” has only {count(len(own), 'sentence')}.")
    return own[position - 1]


def acting_coder(study: Study, name: str | None) -> Coder:
    coder = find_coder(study, name) if name else current_coder(study)
    assert coder
    return coder


def list_table(study: Study, table: Table, out: Path | None, noun: str) -> None:
    """On the screen, or in a file."""
    if not out:
        print_table(table)
        return
    write_table(out, table)
    say(filter(None, [waiting_notice(study) if "text" in table.header else ""]))
    print(f"Wrote {count(len(table.rows), noun)} to {out}.")


@commands.command()
def note(
    study: StudyPath,
    document: str,
    position: Position,
    memo: Annotated[str | None, Option(help='"" removes it.')] = None,
    flag: Annotated[bool | None, Option("--flag/--no-flag")] = None,
    example: Annotated[str | None, Option(metavar="CODE", help="Show it in the codebook.")] = None,
    no_example: Annotated[str | None, Option(metavar="CODE")] = None,
    coder: Who = None,
) -> None:
    """Flag a sentence, write a memo on it, or make it an example of a code."""
    if (memo, flag, example, no_example) == (None,) * 4:
        raise UserError("Give --memo, --flag, --no-flag, --example or --no-example.")
    with open_for_coding(study) as opened, opened.transaction():
        segment, who = find_segment(opened, document, position), acting_coder(opened, coder)
        if memo is not None:
            notes.write_memo(opened, segment.id, who, memo)
        if flag is not None:
            notes.set_flag(opened, segment.id, who, flag)
        if no_example:
            notes.set_example(opened, segment.id, who, find_code(opened, no_example), "")
        if example:
            code = find_code(opened, example)
            level = coder_labels(opened, code, who)[layout(opened).segments == segment.id][0]
            if level == UNREAD:
                raise UserError(f"{who.name} has not coded that sentence for “{code.name}”.")
            notes.set_example(opened, segment.id, who, code, code.levels[level])
    print("Stored.")


@commands.command("notes")
def list_notes(
    study: StudyPath,
    out: Out = None,
    coder: Who = None,
) -> None:
    """List the memos, flags and examples."""
    with open_for_coding(study) as opened:
        table = notes.read_notes(opened, acting_coder(opened, coder))
        list_table(opened, table, out, "note")
