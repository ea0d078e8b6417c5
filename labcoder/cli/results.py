"""Commands that report agreement, prevalence and figures."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, progress, say
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import count
from labcoder.domain.questions import JOINT, measures
from labcoder.domain.runs import Run
from labcoder.figures.differences import difference_verdict, differences_chart
from labcoder.figures.paper import Width
from labcoder.figures.prevalence import Way, assumption, prevalence_chart, prevalence_notes
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.groups import Group
from labcoder.stats.powered import Estimate
from labcoder.study.folder import open_study
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows.findings import build_report
from labcoder.workflows.groups import typed_grouping
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.next_coding import advice_table, advise, draw_advised
from labcoder.workflows.prevalence import contrasts, prevalence_by, under_each
from labcoder.workflows.reporting import WORD_FILE, write_report
from labcoder.workflows.runs import find_run, out_of_date, trained_codes

commands = typer.Typer()
OneRun = Annotated[str, Option(metavar="ID")]
By = Annotated[list[str] | None, Option(metavar="ATTRIBUTE", help="Makes the groups; one or two.")]
Only = Annotated[list[str] | None, Option(metavar="ATTRIBUTE=VALUE", help="Keep only these.")]
OneTrial = Annotated[int | None, Option(help="Use this trial, not the mean of the trials.")]


@commands.command()
def prevalence(
    study: StudyPath,
    run: OneRun,
    by: By = None,
    only: Only = None,
    trial: OneTrial = None,
    as_json: AsJson = False,
) -> None:
    """How often each code occurs: the estimate with its interval, and the paper's values."""
    with open_study(study, read_only=True) as opened:
        chosen = find_run(opened, run)
        results = _answers(opened, chosen, by, only, trial)
        note_look(opened, [chosen], Look.SCORES)
    for own in results:
        notes = (
            note for way in (Way.ESTIMATE, Way.PUBLISHED) for note in prevalence_notes(way, own)
        )
        say(f"{own.measure.name}: {note}" for note in dict.fromkeys(notes))
    if as_json:
        codes = {
            own.measure.name if own.measure.level else own.measure.code.name: {
                JOINT.join(key): _group(own, group) for key, group in own.groups.items()
            }
            for own in results
        }
        print_json({"codes": codes})
        return
    for own in results:
        for way in (Way.ESTIMATE, Way.PUBLISHED):
            print(f"\n{way.value}. {assumption(way, own)}")
            table = prevalence_chart(way, [own]).table
            print_table(
                table, [name for name in table.header if name not in ("model", "predictor")]
            )


@commands.command()
def differences(
    study: StudyPath,
    run: OneRun,
    by: By = None,
    only: Only = None,
    group: Annotated[list[str] | None, Option(help="Twice for one pair; else all pairs.")] = None,
    as_json: AsJson = False,
) -> None:
    """Whether groups differ, and whether that holds under every model."""
    tables = {}
    with open_study(study, read_only=True) as opened:
        for own in _answers(opened, find_run(opened, run), by, only):
            keys = {JOINT.join(key): key for key in own.groups}
            pair = [keys[find_name(name, keys, "group")] for name in group or ()]
            if len(keys) < 2 or (pair and (len(pair) != 2 or pair[0] == pair[1])):
                raise UserError(
                    "A difference needs two groups: use --by, and --group twice or never."
                )
            others = under_each(opened, own, runs(opened))
            found = contrasts(own, others, (pair[0], pair[1]) if pair else None)
            tables[own.measure.name] = table = differences_chart(own, found).table
            if not as_json:
                print(f"{own.measure.name}: {difference_verdict(own, found)}")
                print_table(table)
    if as_json:
        rows = {k: [dict(zip(t.header, r, strict=True)) for r in t.rows] for k, t in tables.items()}
        print_json({"codes": rows})


@commands.command("next")
def next_(
    study: StudyPath,
    run: OneRun,
    width: Annotated[float, Option(help="Of the 95% interval, from end to end, such as 0.05.")],
    code: Annotated[str | None, Option(metavar="NAME", help="As prevalence names it.")] = None,
    by: By = None,
    only: Only = None,
    draw: Annotated[bool, Option("--draw", help="Draw them, for the Code page.")] = False,
    seed: int = 0,
) -> None:
    """How many more documents to code in each group."""
    with open_study(study, read_only=not draw) as opened:
        results = {r.measure.name: r for r in _answers(opened, find_run(opened, run), by, only)}
        if code is None and len(results) != 1:
            raise UserError(f"Name a code with --code: {', '.join(results)}.")
        result = results[find_name(code or next(iter(results)), results, "code", "The run")]
        advice = advise(opened, result, width)
        print_table(advice_table(result, advice))
        if draw:
            print(
                f"Drew {count(len(draw_advised(opened, result, advice, seed).drawn), 'document')}."
            )


@commands.command()
def report(
    study: StudyPath,
    folder: Path,
    run: Annotated[list[str] | None, Option(metavar="ID", help="Else each model's latest.")] = None,
    by: By = None,
    only: Only = None,
    trial: OneTrial = None,
    width: Width = Width.DOUBLE,
) -> None:
    """Write a Word report, every figure as PDF, SVG and PNG, and data for replication."""
    with open_study(study, read_only=True) as opened:
        chosen = {own.id: own for own in (find_run(opened, name) for name in run or ())}
        grouping = typed_grouping(opened, by or (), only or ())
        built = build_report(opened, list(chosen.values()), grouping, trial)
    with progress("Drawing") as show:
        notes = write_report(built, folder, width.size, show)
    say(notes)
    print(f"Wrote {WORD_FILE}, {count(len(built.charts), 'figure')} and their tables to {folder}.")


def _answers(
    study: Study, run: Run, by: list[str] | None, only: list[str] | None, trial: int | None = None
) -> list[RunPrevalence]:
    grouping = typed_grouping(study, by or (), only or ())
    say(filter(None, [out_of_date(study, run)]))
    answers = [
        prevalence_by(study, run, measure, grouping, trial)
        for code in trained_codes(study, [run])
        for measure in measures(code)
        if measure.is_known_to(run)
    ]
    if any(group.uses_hold_out for own in answers for group in own.groups.values()):
        note_look(study, [run], Look.SCORES)
    return answers


def _group(result: RunPrevalence, group: Group) -> dict[str, object]:
    def ends(own: Estimate | None) -> dict[str, float | None]:
        values = map(result.shown, (own.bounded, own.low, own.high)) if own else [None] * 3
        return dict(zip(("estimate", "low", "high"), values, strict=True))

    value = group.published
    return {
        "documents": value.documents,
        "hand_coded": group.hand_coded,
        "raw": result.shown(value.raw),
        "standard_error": value.standard_error and result.stretched(value.standard_error),
        "corrected": value.corrected,
        "out_of_bounds": value.out_of_bounds,
        **ends(group.estimate),
        "method": group.method.value,
        "unchecked": group.unchecked,
        "hand_coded_only": ends(group.by_hand),
        "correction": ends(group.corrected) | {"estimate": value.bounded},
    }
