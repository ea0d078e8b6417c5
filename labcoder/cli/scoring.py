"""Commands for scoring answers. `labcoder train` trains the scorers."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from labcoder.cli.console import AsJson, StudyPath, follow, print_json, print_table, progress, say
from labcoder.cli.pretrained import measured_computer
from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import count
from labcoder.domain.runs import Device, ModelKind, Precision, Recipe, Run
from labcoder.domain.tables import Cell, Table
from labcoder.figures import scoring
from labcoder.formats.writing import write_table
from labcoder.stats.evaluation import Part
from labcoder.stats.scoring import Standing
from labcoder.study.folder import open_study
from labcoder.study.scoring import scoring_words
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Study
from labcoder.workflows import wording
from labcoder.workflows.adapting import Adapting, adapt_settings, plan_adaptation
from labcoder.workflows.attributes import find_attribute
from labcoder.workflows.forecast import default_base
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.items import find_item
from labcoder.workflows.name_guard import waiting_notice
from labcoder.workflows.new_scores import expected_gain, new_scores, score_table
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.questions import scores_answers
from labcoder.workflows.runs import find_run, trained_codes
from labcoder.workflows.score_cards import card_of, standings_by
from labcoder.workflows.training import Applying, uncoded_documents

commands = typer.Typer()
OneRun = Annotated[str, Option(metavar="ID")]


@commands.command()
def adapt(
    study: StudyPath,
    item: Annotated[list[str] | None, Option(metavar="NAME", help="Learn its answers.")] = None,
    uncoded: Annotated[
        bool, Option("--uncoded", help="Learn the text without labels; implied without --item.")
    ] = False,
    base: Annotated[str | None, Option(metavar="MODEL|FOLDER", help="What to start from.")] = None,
    epochs: int = 3,
    seed: int = 0,
    device: Device = Device.AUTO,
    as_json: AsJson = False,
) -> None:
    """Adapt a BERT-like model to the students' writing, as a base for later trainings."""
    with open_study(study) as opened:
        chosen = [find_item(opened, name) for name in item or ()]
        language = study_settings(opened).language
        base = base or default_base(ModelKind.BERT, Recipe.PUBLISHED, language, None)
        settings = replace(adapt_settings(base), epochs=epochs, seed=seed, device=device)
        computer = measured_computer(device, Precision.AUTO)
        planned = plan_adaptation(opened, settings, chosen, uncoded or not chosen, computer)
        say([planned.summary])
        follow(adapting := Adapting(opened, planned))
    made = adapting.adaptation
    assert made
    if as_json:
        keys = ("texts", "loss_before", "loss_after", "seconds")
        print_json({"base": made.name} | {key: getattr(made, key) for key in keys})
    else:
        print(f"{made.summary} Train from it with --base {made.name}.")


@commands.command()
def evaluate_scorer(
    study: StudyPath,
    run: OneRun,
    by: Annotated[list[str] | None, Option(metavar="ATTRIBUTE", help="Also by group.")] = None,
    validation_only: Annotated[bool, Option("--validation-only")] = False,
    as_json: AsJson = False,
) -> None:
    """QWK for each item and group, beside the raters' own, with the usual flags."""
    part, found = Part.VALIDATION if validation_only else Part.TEST, {}
    with open_study(study, read_only=True) as opened:
        chosen = find_run(opened, run)
        attributes = [find_attribute(opened, name) for name in by or ()]
        for code in _scales(opened, chosen):
            card = card_of(opened, code, evaluate(opened, chosen, code, part))
            groups = {
                name: standings_by(opened, code, card.evaluation, name) for name in attributes
            }
            found[code.name] = card, groups
        note_look(opened, [] if validation_only else [chosen], Look.SCORES)
    codes = {}
    for name, (card, groups) in found.items():
        say(card.evaluation.notes)
        codes[name] = _keys(card.overall) | {
            "items": {own.name: _keys(own) for own in card.items.values()},
            "groups": {by: {own.name: _keys(own) for own in each} for by, each in groups.items()},
        }
        if not as_json:
            print(f"{name}: {scoring.card_verdict(card)}")
            print_table(scoring.card_table(card))
            for attribute, each in groups.items():
                print(f"\nBy {attribute}: {scoring.groups_verdict(each)}")
                print_table(scoring.standings_table(attribute, each))
    if as_json:
        print_json({"codes": codes})


@commands.command()
def scores(
    study: StudyPath,
    out: Annotated[Path, Argument(metavar="OUT.csv|OUT.xlsx")],
    run: OneRun,
    code: Annotated[str | None, Option(metavar="NAME", help="If the run has several.")] = None,
    review: Annotated[
        int, Option(min=0, max=100, metavar="PERCENT", help="Mark the least sure for review.")
    ] = 0,
) -> None:
    """Score new answers, and write every answer's score with its confidence."""
    with open_study(study, read_only=True) as opened:
        behind = uncoded_documents(opened, find_run(opened, run))
    with open_study(study, read_only=not behind) as opened:
        chosen = find_run(opened, run)
        scales = {own.name: own for own in _scales(opened, chosen)}
        if code is None and len(scales) > 1:
            raise UserError(f"Name a code with --code: {', '.join(scales)}.")
        scale = scales[find_name(code or next(iter(scales)), scales, "scale", "The run")]
        if behind:
            follow(Applying(opened, chosen))
        write_table(out, table := score_table(opened, chosen, scale, review / 100))
        if lacking := new_scores(opened, chosen, scale).unscored:
            say([f"{count(lacking, 'answer')} left without a score: no scorer for the item."])
        say(filter(None, [waiting_notice(opened)]))
        if review and (gain := expected_gain(opened, chosen, scale)):
            say([scoring.review_verdict(gain[1], review)])
    print(f"Wrote {count(len(table.rows), 'answer')} to {out}.")


@commands.command()
def spelling(
    study: StudyPath,
    keep: Annotated[list[str] | None, Option(metavar="WORD", help="Leave it as written.")] = None,
    correct: Annotated[list[str] | None, Option(metavar="WORD", help="Take --keep back.")] = None,
) -> None:
    """List the words that spelling correction changes in a scorer's input."""
    with open_study(study, read_only=not (keep or correct)) as opened:
        kept = {*scoring_words(opened).kept, *(keep or ())}
        wording.keep_words(opened, kept - {word.lower() for word in correct or ()})
        with progress("Checking the spelling") as show:
            found = wording.corrections(opened, show)
    rows: list[list[Cell]] = [[c.written, c.written if c.kept else c.read, c.times] for c in found]
    print_table(Table(["written", "read as", "times"], rows))


@commands.command()
def scientific_words(
    study: StudyPath,
    use: Annotated[Path | None, Option(metavar="FILE", help="Your list; empty for ours.")] = None,
) -> None:
    """Show or replace the list of scientific words."""
    with open_study(study, read_only=use is None) as opened:
        if use:
            wording.set_scientific_words(opened, wording.read_word_list(use))
        print("\n".join(wording.scientific_words(opened)))


def _scales(study: Study, run: Run) -> list[Code]:
    found = [code for code in trained_codes(study, [run]) if scores_answers(study, code)]
    if not found:
        raise UserError(f"{run.name} does not score answers on a scale.")
    return found


def _keys(standing: Standing) -> dict[str, object]:
    own = {key: value for key, value in asdict(standing).items() if key not in ("name", "judged")}
    return own | {"flags": standing.flags}
