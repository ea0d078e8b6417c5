"""Commands for finished runs."""

from typing import Annotated

import typer
from typer import Argument, Option

from labcoder.cli.console import StudyPath, follow, print_table, say
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.figures.comparison import comparison_chart, comparison_verdict
from labcoder.figures.scorer_comparison import paired_chart, paired_verdict
from labcoder.stats.evaluation import Part
from labcoder.study.folder import open_study
from labcoder.study.runs import runs as all_runs
from labcoder.study.scoring import adaptations
from labcoder.workflows.bases import remove_adaptation
from labcoder.workflows.comparing import compare_runs
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.questions import scores_answers
from labcoder.workflows.runs import find_run, out_of_date, remove_run, rename_run, trained_codes
from labcoder.workflows.score_cards import card_of
from labcoder.workflows.training import Applying

commands = typer.Typer()
RunId = Annotated[str, Argument(metavar="ID", help="Such as bow-1, or a name that you gave.")]


@commands.command()
def runs(study: StudyPath) -> None:
    """List the study's runs."""
    with open_study(study, read_only=True) as opened:
        rows: list[list[Cell]] = [
            [
                *(run.name, run.finished[:10], ", ".join(run.codes.values()), len(run.trials)),
                *(run.label or run.settings.title, out_of_date(opened, run)),
            ]
            for run in all_runs(opened)
        ]
        rows += [
            [own.name, own.finished[:10], "", "", f"{own.base}, adapted", own.summary]
            for own in adaptations(opened).values()
        ]
    print_table(Table(["run", "finished", "codes", "trials", "name", "note"], rows))


@commands.command()
def rename(study: StudyPath, run: RunId, name: str) -> None:
    """Give a run the name that figures show. Its id stays."""
    with open_study(study) as opened:
        rename_run(opened, find_run(opened, run), name)


@commands.command()
def delete(study: StudyPath, run: RunId) -> None:
    """Delete a run or an adapted model, and its files."""
    with open_study(study) as opened:
        if run in adaptations(opened):
            remove_adaptation(opened, adaptations(opened)[run])
        else:
            remove_run(opened, find_run(opened, run))


@commands.command()
def apply(study: StudyPath, run: RunId) -> None:
    """Code the documents that were imported after a run."""
    with open_study(study) as opened:
        follow(applying := Applying(opened, find_run(opened, run)))
    say(applying.notices)
    print(f"Coded {count(len(applying.documents), 'document')}.")


@commands.command()
def compare(
    study: StudyPath,
    first: RunId,
    second: RunId,
    hold_out: Annotated[bool, Option("--hold-out", help="Not on validation data.")] = False,
) -> None:
    """The paired difference between two runs, with its interval."""
    with open_study(study, read_only=True) as opened:
        pair = [find_run(opened, first), find_run(opened, second)]
        shared = [code for code in trained_codes(opened, pair[:1]) if code.id in pair[1].codes]
        if not shared:
            raise UserError("These two runs have no code in common.")
        note_look(opened, pair if hold_out else [], Look.SCORES)
        part = Part.TEST if hold_out else Part.VALIDATION
        for code in shared:
            results = [evaluate(opened, run, code, part) for run in pair]
            if scores_answers(opened, code):
                cards = [card_of(opened, code, own) for own in results]
                print(f"{code.name}: {paired_verdict(*cards)}")
                print_table(paired_chart(code.name, *cards).table)
                continue
            comparison = compare_runs(*results)
            print(f"{code.name}: {comparison_verdict(comparison)}")
            print_table(comparison_chart(code.name, comparison).table)
