"""Commands for the codebook and the study's settings."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import StudyPath, say
from labcoder.domain.codes import COLOURS
from labcoder.domain.documents import Language, Origin
from labcoder.domain.names import find_name, fold
from labcoder.study.codebook import codes
from labcoder.study.coders import coders, primary_first
from labcoder.study.documents import document_attributes
from labcoder.study.folder import open_study
from labcoder.study.settings import settings as current_settings
from labcoder.workflows import codebook, sample_study
from labcoder.workflows.studies import change_settings

commands = typer.Typer()


@commands.command()
def code(
    study: StudyPath,
    name: str,
    summary: str | None = None,
    definition: str | None = None,
    rules: str | None = None,
    examples: str | None = None,
    colour: Annotated[str | None, Option(help=", ".join(COLOURS))] = None,
    key: Annotated[int | None, Option(min=1, max=9)] = None,
    rename: Annotated[str | None, Option(metavar="NAME")] = None,
) -> None:
    """Add a yes/no code to the codebook, or change a code's entry."""
    given = {"summary": summary, "definition": definition, "rules": rules, "examples": examples}
    colour = colour and COLOURS[find_name(colour, COLOURS, "colour", "The palette")]
    with open_study(study) as opened:
        known = {fold(own.name): own for own in codes(opened).values()}
        old = known.get(fold(name)) or codebook.add_code(opened, name)
        wording = replace(old.wording, **{k: v for k, v in given.items() if v is not None})
        new = replace(old, wording=wording, colour=colour or old.colour, key=str(key or old.key))
        new = replace(new, name=rename or old.name)
        codebook.update_code(opened, new)
        print(f"{new.name}: revision {codes(opened)[new.id].revision}.")


@commands.command()
def settings(
    study: StudyPath,
    language: Language | None = None,
    primary_coder: Annotated[str | None, Option(help="Whose label holds in a dispute.")] = None,
    team: Annotated[str | None, Option(help='The attribute that names teams; "" for none.')] = None,
    include: Annotated[list[Origin] | None, Option(help="Count this kind of text.")] = None,
    leave_out: Annotated[list[Origin] | None, Option(help="Do not count it.")] = None,
    imported_at_random: Annotated[
        bool | None, Option(help="Whether imported labels are a random sample of each group.")
    ] = None,
) -> None:
    """Show or change the choices that hold for the whole study."""
    changing = team is not None or any((language, primary_coder, include, leave_out))
    with open_study(study, read_only=not changing and imported_at_random is None) as opened:
        new = current_settings(opened)
        if imported_at_random is not None:
            new = replace(new, imported_at_random=imported_at_random)
        left_out = {*new.left_out, *(leave_out or ())} - set(include or ())
        new = replace(new, left_out=tuple(origin for origin in Origin if origin in left_out))
        new = replace(new, language=language or new.language)
        if primary_coder:
            ids = {coder.name: coder.id for coder in coders(opened).values()}
            new = replace(new, primary_coder=ids[find_name(primary_coder, ids, "coder")])
        if team is not None:
            name = team and find_name(team, document_attributes(opened), "attribute")
            new = replace(new, team_attribute=name or None)
        change_settings(opened, new)
        print(f"language: {new.language}")
        print(f"primary coder: {next((coder.name for coder in primary_first(opened)), 'none')}")
        print(f"team attribute: {new.team_attribute or 'none'}")
        print(f"left out: {', '.join(new.left_out) or 'nothing'}")
        print(f"imported labels are a random sample: {'yes' if new.imported_at_random else 'no'}")


@commands.command()
def sample(study: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write a copy of the sample study without opening the window."""
    print(sample_study.create_sample(study))
    say([sample_study.NOTICE])
