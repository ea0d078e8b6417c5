"""Commands that protect students: removing names, and withdrawing documents."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, progress, say
from labcoder.domain.errors import UserError
from labcoder.domain.people import Person
from labcoder.domain.phrases import count, quoted
from labcoder.domain.tables import Table
from labcoder.formats.people_lists import read_people
from labcoder.study.documents import documents
from labcoder.study.folder import open_study
from labcoder.study.guesses import guesses, unsearched
from labcoder.study.store import Study
from labcoder.workflows import attributes, erasing, protecting, withdrawing
from labcoder.workflows.erasing import Erased
from labcoder.workflows.name_review import by_word, context
from labcoder.workflows.protecting import Lists

commands = typer.Typer()
RosterFiles = Annotated[
    list[Path] | None, Option("--roster", metavar="FILE", help="Names to remove from all text.")
]
ConsentFile = Annotated[
    Path | None, Option("--consent", metavar="FILE", help="Whose documents may be imported.")
]
IdPattern = Annotated[
    str | None, Option("--id-pattern", help="Ids to remove, as in s#######; # is a digit.")
]
DeleteRuns = Annotated[
    bool, Option("--delete-runs", help="Delete the models that learned from erased text.")
]


def read_lists(rosters: list[Path] | None, consent: Path | None, id_pattern: str | None) -> Lists:
    roster = tuple(person for path in rosters or () for person in read_people(path))
    return Lists(roster, read_people(consent, consent=True) if consent else None, id_pattern)


def apply_lists(study: Study, lists: Lists) -> None:
    with progress("Searching for names") as show:
        erased = protecting.protect(study, lists, show)
    if documents(study):
        _report(study, erased)
    if lacking := withdrawing.without_consent(study):
        advice = "“labcoder withdraw --without-consent” erases them"
        say([f"The consent list lacks {count(len(lacking), 'document')} of the study: {advice}."])


@commands.command()
def names(
    study: StudyPath,
    roster: RosterFiles = None,
    consent: ConsentFile = None,
    id_pattern: IdPattern = None,
    no_consent: Annotated[bool, Option("--no-consent", help="Drop the consent list.")] = False,
    search: Annotated[bool, Option("--search", help="Search all text again.")] = False,
    remove: Annotated[list[str] | None, Option(metavar="WORD", help="It is a name.")] = None,
    keep: Annotated[list[str] | None, Option(metavar="WORD", help="It is not a name.")] = None,
    remove_all: Annotated[bool, Option("--remove-all", help="All others are names.")] = False,
    keep_all: Annotated[bool, Option("--keep-all", help="No other is a name.")] = False,
    delete_runs: DeleteRuns = False,
    as_json: AsJson = False,
) -> None:
    """List the words that may be names, and decide on them. Removing cannot be undone."""
    removed, kept = set(remove or ()), set(keep or ())
    if (remove_all and keep_all) or removed & kept:
        raise UserError("A word is either removed or kept. Choose one.")
    lists = replace(read_lists(roster, consent, id_pattern), drop_consent=no_consent)
    decides = removed or kept or remove_all or keep_all
    writes = decides or search or delete_runs or lists != Lists()
    with open_study(study, read_only=not writes) as opened:
        if search or lists != Lists() or ((removed or remove_all) and unsearched(opened)):
            apply_lists(opened, lists)
        known = {guess.word for guess in guesses(opened)}
        if kept - known:
            raise UserError(f"{quoted(sorted(kept - known))}: no such word waits for review.")
        if removed - known:
            apply_lists(opened, Lists([Person(name) for name in sorted(removed - known)]))
        if decides:
            every = guesses(opened)
            gone = [
                guess
                for guess in every
                if guess.word in removed
                or (remove_all and not guess.kept and guess.word not in kept)
            ]
            with progress("Removing names") as show:
                erased = protecting.decide(opened, gone, [g for g in every if g.word in kept], show)
            _report(opened, erased, delete_runs)
        elif delete_runs:
            _offer_runs(opened, delete=True)
        if keep_all:
            protecting.keep_all(opened)
        _list_guesses(opened, as_json)


@commands.command()
def withdraw(
    study: StudyPath,
    who: Annotated[
        list[str] | None, typer.Argument(help="Documents' ids, files' names or students' names.")
    ] = None,
    without_consent: Annotated[
        bool, Option("--without-consent", help="All that the consent list lacks.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Do it; without this, only list them.")] = False,
    delete_runs: DeleteRuns = False,
) -> None:
    """Erase documents from the study and its backups, for good."""
    if not (who or without_consent or delete_runs):
        raise UserError("Name the documents to withdraw, or give --without-consent.")
    with open_study(study) as opened:
        ids = {id_ for name in who or () for id_ in withdrawing.find_documents(opened, name)}
        ids.update(withdrawing.without_consent(opened) if without_consent else ())
        if ids and not yes:
            files = attributes.sources(opened)
            rows = [[own.name, files[id_]] for id_, own in documents(opened).items() if id_ in ids]
            print_table(Table(["Document", "From"], rows))
            raise UserError(
                f"Nothing was erased. Withdrawing {count(len(ids), 'document')} cannot be undone: "
                "add --yes to do it."
            )
        with progress("Erasing") as show:
            erased = withdrawing.withdraw(opened, ids, show)
        say(erased.notices)
        _offer_runs(opened, delete_runs)
        print(erased.summary)


def _report(study: Study, erased: Erased, delete_runs: bool = False) -> None:
    say([erased.summary, *erased.notices])
    _offer_runs(study, delete_runs)


def _offer_runs(study: Study, delete: bool) -> None:
    if not (marked := erasing.marked_models(study)):
        return
    listed = quoted(model.name for model in marked)
    if delete:
        erasing.delete_models(study, marked)
        say([f"Deleted {listed}."])
    else:
        advice = "“labcoder names --delete-runs” deletes them"
        say([f"Erased text may still be inside {listed}: {advice}."])


def _list_guesses(study: Study, as_json: bool) -> None:
    words, old = by_word(g for g in guesses(study) if not g.kept), len(unsearched(study))
    if as_json:
        print_json({"waiting": {word: len(own) for word, own in words.items()}, "unsearched": old})
    elif words:
        rows = [[w, len(own), own[0].ground.value, context(own[0])] for w, own in words.items()]
        print_table(Table(["Word", "Places", "Why", "For example"], rows))
    elif not old:
        print("No possible name waits for review.")
    if old:
        say([f"{count(old, 'document')} must be searched first: add --search, or --keep-all."])
