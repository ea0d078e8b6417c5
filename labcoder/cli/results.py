"""Commands that report agreement, prevalence and figures."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, progress, say
from labcoder.domain.phrases import count
from labcoder.figures.agreement import kappa_table
from labcoder.figures.paper import Width
from labcoder.figures.prevalence import prevalence_chart, prevalence_notes
from labcoder.stats.results import GroupPrevalence, PairAgreement
from labcoder.study.folder import open_study
from labcoder.workflows.agreement import agreement
from labcoder.workflows.attributes import find_attribute
from labcoder.workflows.prevalence import prevalence_by
from labcoder.workflows.reporting import build_report, write_report
from labcoder.workflows.runs import find_run, out_of_date, trained_codes

commands = typer.Typer()
By = Annotated[str | None, Option(metavar="ATTRIBUTE", help="What makes the groups.")]
OneTrial = Annotated[int | None, Option(help="Use this trial, not the mean of the trials.")]


@commands.command()
def agree(study: StudyPath, as_json: AsJson = False) -> None:
    """Cohen's kappa for each code and pair of coders."""
    with open_study(study, read_only=True) as opened:
        results = agreement(opened)
    say(
        f"{r.code.name}: no kappa, as fewer than two coders have used it."
        for r in results
        if not r.pairs
    )
    say([] if results else ["The study has no codes yet."])
    if as_json:
        codes = {
            result.code.name: {
                "levels": result.code.levels,
                "open_disagreements": result.open_disagreements,
                "pairs": [_pair(pair) for pair in result.pairs],
            }
            for result in results
        }
        print_json({"codes": codes})
    elif (table := kappa_table(results)).rows:
        weighted = any(pair.qwk is not None for result in results for pair in result.pairs)
        hidden = {"interval from", "" if weighted else "quadratic weighted kappa"}
        print_table(table, [name for name in table.header if name not in hidden])


@commands.command()
def prevalence(
    study: StudyPath,
    run: Annotated[str, Option(metavar="ID")],
    by: By = None,
    trial: OneTrial = None,
    as_json: AsJson = False,
) -> None:
    """How often a run finds each code, raw and corrected."""
    with open_study(study, read_only=True) as opened:
        chosen, by = find_run(opened, run), by and find_attribute(opened, by)
        codes = trained_codes(opened, [chosen])
        results = {code.name: prevalence_by(opened, chosen, code, by, trial) for code in codes}
        say(filter(None, [out_of_date(opened, chosen)]))
    say(f"{name}: {note}" for name, result in results.items() for note in prevalence_notes(result))
    if as_json:
        groups = {name: {k: _group(v) for k, v in r.groups.items()} for name, r in results.items()}
        print_json({"codes": groups})
        return
    for name, result in results.items():
        table = prevalence_chart(name, by, [result]).table
        print_table(table, [title for title in table.header if title not in ("model", "predictor")])


@commands.command()
def report(
    study: StudyPath,
    folder: Path,
    run: Annotated[list[str] | None, Option(metavar="ID", help="Else each model's latest.")] = None,
    by: By = None,
    trial: OneTrial = None,
    width: Width = Width.DOUBLE,
) -> None:
    """Write every figure as PDF, SVG and PNG, and every table as CSV."""
    with open_study(study, read_only=True) as opened:
        chosen = [find_run(opened, name) for name in dict.fromkeys(run or ())]
        built = build_report(opened, chosen, by and find_attribute(opened, by), trial)
    with progress("Drawing") as show:
        write_report(built, folder, width, show)
    say(built.notes)
    print(f"Wrote {count(len(built.charts), 'figure')} and their tables to {folder}.")


def _pair(pair: PairAgreement) -> dict[str, object]:
    interval = pair.interval
    return {
        "coders": pair.coders,
        "n": pair.n,
        "documents": pair.documents,
        "kappa": pair.kappa,
        "low": interval.low if interval else None,
        "high": interval.high if interval else None,
        "qwk": pair.qwk,
        "table": pair.table.tolist(),
        "note": pair.note,
        "kappa_by_level": {level: part.kappa for level, part in pair.by_level.items()},
    }


def _group(group: GroupPrevalence) -> dict[str, object]:
    low, high = group.interval or (None, None)
    return {
        "documents": group.value.documents,
        "hand_coded": group.hand_coded,
        "raw": group.value.raw,
        "standard_error": group.value.standard_error,
        "corrected": group.value.corrected,
        "out_of_bounds": group.value.out_of_bounds,
        "estimate": group.value.bounded,
        "low": low,
        "high": high,
    }
