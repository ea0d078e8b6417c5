"""Commands for items, and for changing the codebook without losing a label."""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath
from labcoder.cli.sentences import Out, list_table
from labcoder.domain.codes import Item
from labcoder.domain.names import find_name, fold
from labcoder.domain.phrases import quoted
from labcoder.formats.scales import parse_scale
from labcoder.study.codebook import codes, items
from labcoder.study.folder import open_study
from labcoder.study.store import new_id
from labcoder.workflows import codebook
from labcoder.workflows.items import save_item, scale_text
from labcoder.workflows.revisions import outdated_table

commands = typer.Typer()


@commands.command()
def item(
    study: StudyPath,
    name: str,
    task: str | None = None,
    rubric: str | None = None,
    scale: Annotated[str | None, Option(help='"0 to 3", "quarters", or "low, mid, high".')] = None,
    rename: Annotated[str | None, Option(metavar="NAME")] = None,
) -> None:
    """Add an item to score, or change its entry."""
    with open_study(study) as opened:
        known = {fold(own.name): own for own in items(opened).values()}
        old = known.get(fold(name)) or Item(new_id(), name)
        new = replace(
            old,
            name=rename or old.name,
            task=old.task if task is None else task,
            rubric=old.rubric if rubric is None else rubric,
            levels=old.levels if scale is None else parse_scale(scale),
        )
        saved = save_item(opened, new)
    print(f"{saved.name}: {scale_text(saved.levels) or 'no scale of its own'}.")


@commands.command("merge-codes")
def merge_codes(
    study: StudyPath,
    parts: Annotated[list[str], typer.Argument(metavar="CODE...")],
    into: Annotated[str, Option(metavar="NAME", help="The merged code's name.")],
) -> None:
    """Merge yes/no codes into one that a sentence has if it has any of them."""
    with open_study(study) as opened:
        chosen = [codebook.find_code(opened, name) for name in parts]
        whole = codebook.merge_codes(opened, chosen, into)
    print(f"Merged {quoted(code.name for code in chosen)} into “{whole.name}”.")


@commands.command("rename-category")
def rename_category(study: StudyPath, code: str, old: str, new: str) -> None:
    """Rename a category with its labels. Another category's name merges the two."""
    with open_study(study) as opened:
        codebook.rename_level(opened, codebook.find_code(opened, code), old, new)
        print(f"Categories: {quoted(codebook.find_code(opened, code).levels)}.")


@commands.command()
def retire(
    study: StudyPath,
    code: str,
    back: Annotated[bool, Option("--bring-back", help="Use a retired code again.")] = False,
) -> None:
    """Stop using a code, and keep its labels."""
    with open_study(study) as opened:
        if back:
            known = {own.name: own for own in codebook.retired_codes(opened)}
            codebook.restore_code(opened, known[find_name(code, known, "retired code")])
        else:
            codebook.retire_code(opened, codebook.find_code(opened, code))
        print(f"Codes in use: {quoted(own.name for own in codes(opened).values()) or 'none'}.")


@commands.command()
def outdated(
    study: StudyPath,
    code: Annotated[list[str] | None, Option(metavar="NAME", help="Else every code.")] = None,
    out: Out = None,
) -> None:
    """List the labels that were given under an older definition."""
    with open_study(study, read_only=True) as opened:
        chosen = [codebook.find_code(opened, name) for name in code or ()]
        table = outdated_table(opened, chosen or list(codes(opened).values()))
        list_table(opened, table, out, "label")
