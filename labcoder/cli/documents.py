"""Commands that describe documents, correct their sentences, draw from them and export them."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, print_table, progress, say
from labcoder.cli.importing import FILES_NOTICE, Names, column
from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, quoted
from labcoder.domain.tables import Cell, Table
from labcoder.formats.sheets import read_sheet
from labcoder.formats.writing import write_table
from labcoder.study.documents import documents, segments
from labcoder.study.folder import open_study
from labcoder.study.store import Study
from labcoder.workflows import attributes, keys, recutting, repeated
from labcoder.workflows.name_guard import waiting_notice
from labcoder.workflows.overview import document_table
from labcoder.workflows.sampling import draw_sample
from labcoder.workflows.sentence_table import sentence_table

commands = typer.Typer()
DocumentName = Annotated[str, typer.Argument(metavar="DOCUMENT")]
Position = Annotated[int, typer.Argument(help="The sentence's position, as in the export.")]


@commands.command("documents")
def list_documents(
    study: StudyPath,
    find: Annotated[str, typer.Argument()] = "",
    out: Annotated[Path | None, Option(help="Write them to this .xlsx or .csv file.")] = None,
) -> None:
    """List the documents with their attributes, and their files as the key file names them."""
    with open_study(study, read_only=True) as opened:
        table = document_table(opened, find)[1]
        say([lacking] if (lacking := attributes.lacking_names(opened)) else [])
    if out:
        write_table(out, table)
        print(f"Wrote {count(len(table.rows), 'document')} to {out}.")
    else:
        print_table(table)


@commands.command()
def split(
    study: StudyPath,
    document: DocumentName,
    position: Position,
    before: Annotated[str, Option(help="The words that start the second sentence.")],
) -> None:
    """Split a sentence in two. Labels that this puts in doubt become unread."""
    with open_study(study) as opened:
        segment = _segment(opened, document, position)
        if segment.text[1:].count(before) != 1:
            raise UserError(f"“{before}” must stand exactly once inside “{segment.text}”.")
        offset = segment.text.index(before, 1)
        recutting.split(opened, segment.id, offset)
        print("\n".join(recutting.split_parts(segment.text, offset)))


@commands.command()
def join(study: StudyPath, document: DocumentName, position: Position) -> None:
    """Join a sentence with the next. Labels that this puts in doubt become unread."""
    with open_study(study) as opened:
        recutting.join(opened, _segment(opened, document, position).id)
        print(_segment(opened, document, position).text)


def _segment(study: Study, name: str, position: int) -> Segment:
    own = segments(study, attributes.find_document(study, name))
    if not 1 <= position <= len(own):
        raise UserError(f"“{name}” has the positions 1 to {len(own)}.")
    return own[position - 1]


@commands.command("repeated")
def repeated_text(
    study: StudyPath,
    leave_out: Annotated[list[int] | None, Option(metavar="N", help="By its number.")] = None,
    count_: Annotated[list[int] | None, Option("--count", metavar="N", help="Again.")] = None,
    suggested: Annotated[bool, Option("--suggested", help="Leave out all suggested.")] = False,
) -> None:
    """List text that many documents share, such as a handout's, and leave it out."""
    with open_study(study, read_only=not (leave_out or count_ or suggested)) as opened:
        found = dict(enumerate(repeated.repeated_texts(opened), start=1))
        if unknown := {*(leave_out or ()), *(count_ or ())} - found.keys():
            raise UserError(f"There is no repeated text number {min(unknown)}.")
        out = {n for n, own in found.items() if own.left_out or (suggested and own.suggested)}
        out = out.union(leave_out or ()).difference(count_ or ())
        if leave_out or count_ or suggested:
            repeated.leave_out(opened, [found[number] for number in out])
        rows: list[list[Cell]] = [
            [n, own.documents, "left out" if n in out else "suggested" * own.suggested, own.text]
            for n, own in found.items()
        ]
        print_table(Table(["Number", "Documents", "State", "Text"], rows))


@commands.command()
def attribute(
    study: StudyPath,
    name: Annotated[str, typer.Argument(help="Not needed with --table.")] = "",
    folder: Annotated[int | None, Option(help="1 is a file's folder, 2 the one above.")] = None,
    part: Annotated[int | None, Option(help="Of the name: 1 is the first, -1 the last.")] = None,
    separator: Annotated[str, Option(help="What stands between the parts.")] = "_",
    table: Annotated[Path | None, Option(help="A table with a column per attribute.")] = None,
    document: Annotated[str, column("The table's column of document names.")] = "document",
) -> None:
    """Set an attribute from folder names or file names, or several from a table."""
    if [folder, part, table].count(None) != 2:
        raise UserError("Give one of --folder, --part and --table.")
    with open_study(study) as opened:
        if table:
            match = attributes.match_table(opened, read_sheet(table, expected=[document]), document)
            attributes.set_attributes(opened, match.values)
            say([f"Not in the study: {quoted(match.unknown)}."] if match.unknown else [])
            changed = len(match.values)
        else:
            values = (
                attributes.from_name(opened, part, separator)
                if part is not None
                else attributes.from_folder(opened, folder or 0)
            )
            attributes.set_attribute(opened, name, values)
            changed = len(values)
        print(f"Set for {changed:,} of {count(len(documents(opened)), 'document')}.")


@commands.command()
def draw(
    study: StudyPath,
    each: Annotated[int, Option(help="Documents from each group.")],
    by: Annotated[Names, Option(metavar="ATTRIBUTE", help="What makes the groups.")] = None,
    seed: int = 0,
) -> None:
    """Draw a random sample to code, and print its documents' names."""
    with open_study(study) as opened:
        for drawn in draw_sample(opened, by or [], each, seed).drawn:
            print(documents(opened)[drawn].name)


@commands.command()
def export(study: StudyPath, out: Annotated[Path, typer.Argument(help="A .csv or .xlsx.")]) -> None:
    """Write every sentence with its attributes, labels and models' outputs."""
    with open_study(study, read_only=True) as opened, progress("Writing") as show:
        table = sentence_table(opened)
        write_table(out, table, show)
        waits, from_files = waiting_notice(opened), keys.key(opened).files
    say([FILES_NOTICE] if from_files else [])
    say([waits] if waits else [])
    print(f"Wrote {count(len(table.rows), 'sentence')} to {out}.")
