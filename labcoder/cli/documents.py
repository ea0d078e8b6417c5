"""Commands that bring documents in, describe them, and draw from them."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, progress, say
from labcoder.domain.codes import CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewItem
from labcoder.domain.names import fold
from labcoder.domain.phrases import count, quoted
from labcoder.formats.columns import SCORE, Columns, FileIs, usual_text_column
from labcoder.formats.item_table import read_items
from labcoder.formats.scales import parse_scale
from labcoder.formats.sheets import TEXT_NAMES, read_sheet
from labcoder.formats.writing import write_table
from labcoder.study.documents import documents
from labcoder.study.folder import is_study, open_study
from labcoder.study.settings import settings
from labcoder.workflows import attributes, importing
from labcoder.workflows.import_codebook import known_items
from labcoder.workflows.sampling import draw_sample
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.studies import create_study

commands = typer.Typer()
Names = list[str] | None


def _column(help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="COL", help=help_text)
    return option


@commands.command("import")
def import_(
    study: StudyPath,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files, folders or zip archives.")
    ] = None,
    language: Annotated[Language | None, Option(help="Of a new study; en if not given.")] = None,
    text: Annotated[str | None, _column("The text.")] = None,
    document: Annotated[str | None, _column("Which document a row belongs to.")] = None,
    coder: Annotated[str | None, _column("Who coded a row.")] = None,
    item: Annotated[str | None, _column("Which question a row answers.")] = None,
    split: Annotated[str | None, _column("train, validation or test.")] = None,
    code: Annotated[Names, _column("A yes/no or category code.")] = None,
    category: Annotated[Names, _column("A category code, whatever its values.")] = None,
    scale: Annotated[Names, _column("An ordered code.")] = None,
    rater: Annotated[Names, _column("One rater's scores; --scale then names the scale.")] = None,
    file_is: Annotated[FileIs | None, Option(help="What each table stands for.")] = None,
    ignore: Annotated[Names, _column("A column to leave out.")] = None,
    levels: Annotated[str, Option(metavar="A,B,C", help="Lowest first, or “0 to 3”.")] = "",
    items: Annotated[Path | None, Option(help="A table of item, task, rubric, levels.")] = None,
    sentences: Annotated[bool, Option("--sentences", help="Split rows into sentences.")] = False,
    all_coded: Annotated[bool, Option("--all-coded", help="No mark at all means no.")] = False,
    coded_by: Annotated[str, Option(help="The coder, where no column says.")] = "",
    sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    header_row: Annotated[int | None, Option(help="The row with the columns' names.")] = None,
) -> None:
    """Import Word files, text files and tables. Creates STUDY if it is missing."""
    kinds: list[tuple[Names, CodeKind | None]] = [
        (code, None),
        (category, CodeKind.CATEGORY),
        (rater or scale, CodeKind.SCALE),
    ]
    if rater and len(scale or ()) > 1:
        raise UserError("With --rater, give --scale once: it names the scale that they scored.")
    if not (paths or items):
        raise UserError("Name the files or folders to import, or a table of items with --items.")
    columns = Columns(
        *(text or "", document, coder, item, split),
        codes={name: kind for names, kind in kinds for name in names or ()},
        levels=parse_scale(levels),
        ignored=tuple(ignore or ()),
        sentences=sentences,
        all_coded=all_coded,
        coded_by=coded_by.strip(),
        raters=tuple(rater or ()),
        rated=scale[0] if rater and scale else SCORE,
        file_is=file_is,
    )
    expected = [*columns.named, *([] if text else TEXT_NAMES)]
    sources = importing.Sources()
    if paths:
        sources = importing.survey(
            paths, lambda path: read_sheet(path, sheet, header_row, expected)
        )
    if items:
        others = [table for table in sources.unmapped if table.path != items.resolve()]
        sources = replace(sources, unmapped=others, items=tuple(read_items(items)))
    if columns.named and not (sources.unmapped or sources.failures):
        raise UserError("Columns were named, but none of the files is an xlsx or CSV table.")
    while sources.unmapped:
        table = sources.unmapped[0]
        if column := text or usual_text_column(table):
            same = [
                other
                for other in sources.unmapped
                if fold(text or usual_text_column(other) or "") == fold(column)
            ]
            sources = sources.mapping(table, replace(columns, text=column), same)
        else:
            sources = sources.skipping(
                f"{table.path.name}: say with --text which column holds the text. "
                f"It has {quoted(table.columns, 30)}."
            )
    language, known = _settings(study, language)
    with progress("Reading") as show:
        batches = importing.read_sources(sources, language, show, known)
    receipt = _store(study, language, batches)
    say([*receipt.notices, *(f"Not imported: {failure}" for failure in receipt.failures)])
    print(receipt.summary)


def _settings(study: Path, wanted: Language | None) -> tuple[Language, tuple[NewItem, ...]]:
    if not is_study(study):
        return wanted or Language.ENGLISH, ()
    with open_study(study, read_only=True) as opened:
        language, known = settings(opened).language, known_items(opened)
    if wanted not in (None, language):
        raise UserError(f"The study’s language is {language}. Change it with “labcoder settings”.")
    return language, known


def _store(path: Path, language: Language, batches: list[Batch]) -> importing.Receipt:
    is_new = not path.exists()
    study = open_study(path) if is_study(path) else create_study(path, language)
    try:
        with study:
            return importing.store_batches(study, batches)
    except BaseException:
        if is_new:
            shutil.rmtree(path, ignore_errors=True)
        raise


@commands.command()
def attribute(
    study: StudyPath,
    name: Annotated[str, typer.Argument(help="Not needed with --table.")] = "",
    folder: Annotated[int | None, Option(help="1 is a file's folder, 2 the one above.")] = None,
    part: Annotated[int | None, Option(help="Of the name: 1 is the first, -1 the last.")] = None,
    separator: Annotated[str, Option(help="What stands between the parts.")] = "_",
    table: Annotated[Path | None, Option(help="A table with a column per attribute.")] = None,
    document: Annotated[str, _column("The table's column of document names.")] = "document",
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
    print(f"Wrote {count(len(table.rows), 'sentence')} to {out}.")
