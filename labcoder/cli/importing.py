"""The command that brings files in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, progress, say
from labcoder.cli.privacy import ConsentFile, IdPattern, RosterFiles, apply_lists, read_lists
from labcoder.domain.codes import CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.domain.phrases import quoted
from labcoder.formats.columns import SCORE, Columns, FileIs, usual_text_column
from labcoder.formats.grids import TEXT_NAMES
from labcoder.formats.item_table import read_items
from labcoder.formats.label_columns import MEANINGS
from labcoder.formats.scales import parse_scale
from labcoder.formats.sheets import read_sheet
from labcoder.formats.writing import check_table_name, write_table
from labcoder.study.folder import is_study, open_study
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.workflows import importing, keys
from labcoder.workflows.name_guard import what_waits
from labcoder.workflows.studies import create_study
from labcoder.workflows.synced import sync_notice

commands = typer.Typer()
Names = list[str] | None
FILES_NOTICE = "Files have neutral ids such as D0001: “labcoder documents” lists which is which."


def column(help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="COL", help=help_text)
    return option


@commands.command("import")
def import_(
    study: StudyPath,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files, folders or zip archives.")
    ] = None,
    language: Annotated[Language | None, Option(help="Of a new study; en if not given.")] = None,
    roster: RosterFiles = None,
    consent: ConsentFile = None,
    id_pattern: IdPattern = None,
    text: Annotated[str | None, column("The text.")] = None,
    document: Annotated[str | None, column("Which document a row belongs to.")] = None,
    coder: Annotated[str | None, column("Who coded a row.")] = None,
    item: Annotated[str | None, column("Which question a row answers.")] = None,
    split: Annotated[str | None, column("train, validation or test.")] = None,
    code: Annotated[Names, column("A yes/no or category code.")] = None,
    category: Annotated[Names, column("A category code, whatever its values.")] = None,
    scale: Annotated[Names, column("An ordered code.")] = None,
    rater: Annotated[Names, column("One rater's scores; --scale then names the scale.")] = None,
    ignore: Annotated[Names, column("A column to leave out.")] = None,
    file_is: Annotated[FileIs | None, Option(help="What each table stands for.")] = None,
    levels: Annotated[str, Option(metavar="A,B,C", help="Lowest first, or “0 to 3”.")] = "",
    items: Annotated[Path | None, Option(help="A table of item, task, rubric, levels.")] = None,
    mark: Annotated[Names, Option(metavar="MARK=yes|no|unread", help="An unknown mark.")] = None,
    sentences: Annotated[bool, Option("--sentences", help="Split rows into sentences.")] = False,
    all_coded: Annotated[bool, Option("--all-coded", help="No mark at all means no.")] = False,
    coded_by: Annotated[str, Option(help="The coder, where no column says.")] = "",
    sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    header_row: Annotated[int | None, Option(help="The row with the columns' names.")] = None,
    receipt: Annotated[
        Path | None, Option(help="Write a line for each file to this table.")
    ] = None,
) -> None:
    """Import Word, PDF, ODT and text files, and tables. Creates STUDY if it is missing."""
    if rater and len(scale or ()) > 1:
        raise UserError("With --rater, give --scale once: it names the scale that they scored.")
    if not (paths or items):
        raise UserError("Name the files or folders to import, or a table of items with --items.")
    if receipt:
        check_table_name(receipt)
    kinds = [(code, None), (category, CodeKind.CATEGORY), (rater or scale, CodeKind.SCALE)]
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
        marks=dict(map(_mark, mark or ())),
    )
    lists, sources = read_lists(roster, consent, id_pattern), importing.Sources()
    if paths:
        expected = [*columns.named, *([] if text else TEXT_NAMES)]
        given = [path for path in (*(roster or ()), consent, items) if path]
        sources = importing.survey(
            paths, lambda file: read_sheet(file, sheet, header_row, expected), given
        )
    if items:
        sources = replace(sources, items=(*sources.items, *read_items(items)))
    sources = _mapped(sources, columns)
    with _opened(study, language) as opened:
        if lists.change(opened):
            apply_lists(opened, lists)
        with progress("Reading") as show:
            done = importing.import_sources(opened, sources, show)
        say([*done.notices, *(f"Not imported: {failure}" for failure in done.failures)])
        say([FILES_NOTICE] if done.documents and any(own.document for own in done.files) else [])
        say([f"{done.handout_notice} See “labcoder repeated”."] if done.repeated else [])
        say([f"{waits} See “labcoder names”."] if (waits := what_waits(opened)) else [])
    print(done.summary)
    if receipt:
        write_table(receipt, done.table)


def _mark(typed: str) -> tuple[str, str]:
    mark, _, meaning = typed.rpartition("=")
    if not mark.strip() or fold(meaning) not in MEANINGS:
        raise UserError(f"--mark {typed}: write the mark, “=”, and one of {quoted(MEANINGS)}.")
    return mark.strip(), fold(meaning)


def _mapped(sources: importing.Sources, columns: Columns) -> importing.Sources:
    if columns.named and not (sources.unmapped or sources.failures):
        raise UserError("Columns were named, but none of the files is an xlsx or CSV table.")
    while sources.unmapped:
        texts = [columns.text or usual_text_column(table) or "" for table in sources.unmapped]
        table = sources.unmapped[0]
        if texts[0]:
            pairs = zip(sources.unmapped, texts, strict=True)
            same = [other for other, text in pairs if fold(text) == fold(texts[0])]
            sources = sources.mapping(table, replace(columns, text=texts[0]), same)
        else:
            sources = sources.skipping(
                f"{table.path.name}: say with --text which column holds the text. "
                f"It has {quoted(table.columns, 30)}."
            )
    return sources


@contextmanager
def _opened(path: Path, language: Language | None) -> Iterator[Study]:
    """A new study whose first import fails leaves nothing behind."""
    is_new, before = not is_study(path), list(path.iterdir()) if path.is_dir() else None
    study = create_study(path, language or Language.ENGLISH) if is_new else open_study(path)
    key = None
    try:
        with study:
            if language not in (None, own := settings(study).language):
                raise UserError(
                    f"The study’s language is {own}. Change it with “labcoder settings”."
                )
            try:
                yield study
            finally:
                key = keys.key_path(study)
    except BaseException:
        if is_new:
            # The folder may have been there already, with hidden files of the user's.
            for made in {*path.iterdir(), *([key] if key else [])} - set(before or ()):
                shutil.rmtree(made) if made.is_dir() else made.unlink()
            if before is None:
                path.rmdir()
        raise
    say([notice] if is_new and (notice := sync_notice(path)) else [])
