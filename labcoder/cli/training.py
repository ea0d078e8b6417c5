"""Commands that train models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, follow, print_json, print_table, say
from labcoder.cli.pretrained import measured_computer
from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import duration
from labcoder.domain.prompts import PromptLevel
from labcoder.domain.runs import Device, Family, ModelKind, Precision, Recipe, Run, Switch, preset
from labcoder.domain.tables import Cell, Table
from labcoder.figures.scoring import card_verdict
from labcoder.models import catalogue
from labcoder.stats.evaluation import Part
from labcoder.stats.metrics import Metric
from labcoder.study.folder import open_study
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Study
from labcoder.workflows import prompts
from labcoder.workflows.away import write_job_folder
from labcoder.workflows.bases import base_place
from labcoder.workflows.codebook import find_code
from labcoder.workflows.forecast import default_base, recipe_settings, together
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.orders import Plan, only_plan, plan_all
from labcoder.workflows.outputs import outputs
from labcoder.workflows.planning import divide
from labcoder.workflows.queue import Queue
from labcoder.workflows.runs import trained_codes
from labcoder.workflows.score_cards import card_of

commands = typer.Typer()


@commands.command()
def train(
    study: StudyPath,
    model: Annotated[ModelKind, Option()],
    recipe: Recipe = Recipe.RECOMMENDED,
    base: Annotated[str | None, Option(metavar="MODEL|FOLDER", help="What to start from.")] = None,
    code: Annotated[list[str] | None, Option(metavar="NAME", help="All if not given.")] = None,
    trials: int | None = None,
    folds: Annotated[int | None, Option(help="Cross-validate, with a trial for each.")] = None,
    epochs: int | None = None,
    seed: int = 0,
    device: Device = Device.AUTO,
    set_: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE")] = None,
    validation_only: Annotated[
        bool, Option("--validation-only", help="Print no hold-out figure.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what it would take.")] = False,
    job_folder: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write a job for another computer instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, test it on the hold-out, and apply it to every sentence."""
    given: dict[str, Any] = {"trials": trials, "folds": folds, "epochs": epochs}
    given = {key: value for key, value in given.items() if value is not None}
    given |= dict(_setting(model, pair) for pair in set_ or ())
    given |= {"seed": seed, "device": device}
    precision = replace(preset(model, recipe), **given).precision
    with open_study(study) as opened:
        codes, computer = [find_code(opened, name) for name in code or ()], None
        if model.family:
            computer = None if job_folder else measured_computer(device, precision)
            base = base or default_base(model, recipe, study_settings(opened).language, computer)
            if not (dry_run or job_folder):
                catalogue.locate(base_place(opened, base))
        plans = plan_all(
            opened,
            lambda scorer: replace(recipe_settings(model, recipe, base or "", scorer), **given),
            codes,
            computer,
            elsewhere=bool(job_folder),
        )
        say(dict.fromkeys(notice for planned in plans for notice in planned.notices))
        expected = together([planned.order.forecast for planned in plans])
        if dry_run:
            costs = {"seconds": expected.seconds, "memory": expected.memory, "disk": expected.disk}
            print_json(costs) if as_json else print(expected.summary)
        elif job_folder:
            print("\n".join(write_job_folder(opened, only_plan(plans), job_folder)))
        else:
            say([expected.summary])
            _print_scores(opened, _train(opened, plans), validation_only, as_json)


def _train(study: Study, plans: Sequence[Plan]) -> list[Run]:
    queue = Queue(study)
    entries = [queue.add(planned) for planned in plans]
    try:
        follow(queue)
    finally:
        for entry in (own for own in entries if own in queue.entries):
            if entry.has_progress:
                say([f"“labcoder queue {study.folder} --resume” goes on from the last checkpoint."])
            else:
                queue.remove(entry)
    if problems := [entry.problem for entry in entries if entry.problem]:
        raise UserError(" ".join(problems))
    return queue.finished


@commands.command()
def queue(
    study: StudyPath,
    resume: Annotated[bool, Option("--resume", help="Finish them all.")] = False,
    clear: Annotated[bool, Option("--clear", help="Give them all up.")] = False,
) -> None:
    """List the trainings that are unfinished."""
    with open_study(study, read_only=not (resume or clear)) as opened:
        waiting = Queue(opened)
        if resume:
            waiting.resume()
            follow(waiting)
        for run in waiting.finished:
            _print_scores(opened, [run], validation_only=True, as_json=False)
        problems = [f"{entry.title}: {entry.problem}" for entry in waiting.entries if entry.problem]
        for entry in list(waiting.entries):
            waiting.remove(entry) if clear else print(entry.title)
    if problems:
        raise UserError(" ".join(problems))


@commands.command()
def prompt(
    study: StudyPath,
    code: str,
    few_shot: Annotated[bool, Option("--few-shot", help="The few-shot model's prompt.")] = False,
    level: PromptLevel | None = None,
    text: Annotated[
        str | None, Option(help='Your own instruction; "" for the codebook\'s.')
    ] = None,
    example: Annotated[
        list[str] | None, Option(metavar="SENTENCE", help='A coded sentence; "" to draw them.')
    ] = None,
) -> None:
    """Show or change what a language model is told about a code."""
    with open_study(study, read_only=(level, text, example) == (None,) * 3) as opened:
        chosen, writer = find_code(opened, code), prompts.PromptWriter(opened, divide(opened))
        choice = prompts.prompt_choice(opened, chosen)
        if level:
            choice = replace(choice, level=level, text="")
        if text is not None:
            choice = replace(choice, few_shot_text=text) if few_shot else replace(choice, text=text)
        if example is not None:
            segment_of = {each.text: each.segment for each in writer.candidates(chosen).values()}
            if unknown := [each for each in example if each and each not in segment_of]:
                raise UserError(f"“{unknown[0]}” is not a coded sentence outside the hold-out.")
            choice = replace(choice, examples=tuple(segment_of[each] for each in example if each))
        prompts.choose_prompts(opened, {chosen: choice})
        few_shot = few_shot or example is not None
        wanted, notices = writer.wanted(chosen, choice, few_shot)
        say(notices)
        print(writer.preview(chosen, wanted, few_shot))


def _print_scores(study: Study, runs: Sequence[Run], validation_only: bool, as_json: bool) -> None:
    parts = [Part.VALIDATION] if validation_only else list(Part)
    means: dict[Part, dict[str, dict[str, float | None]]] = {part: {} for part in Part}
    items: dict[str, dict[str, float | None]] = {}
    for run in runs:
        say(run.resources.notices)
        for code in trained_codes(study, [run]):
            found = outputs(study, run, code)
            means[Part.TEST][code.name] = dict.fromkeys([*Metric, "qwk"])
            for part in parts:
                result = found.evaluate(part)
                qwk = result.quadratic_kappa if code.kind is CodeKind.SCALE else None
                means[part][code.name] = {metric.value: result.mean(metric) for metric in Metric}
                means[part][code.name]["qwk"] = qwk
                say(f"{code.name}: {note}" for note in result.notes if part is Part.TEST)
            if run.settings.scorer and len(result.pooled.truth):
                card = card_of(study, code, result)
                items[code.name] = {own.name: own.qwk_by_trial for own in card.items.values()}
                say([f"{code.name}, on the {result.place}: {card_verdict(card)}"])
    note_look(study, [] if validation_only else runs, Look.SCORES)
    names, seconds = [run.name for run in runs], sum(run.resources.seconds for run in runs)
    if as_json:
        scores = {"codes": means[Part.TEST], "validation": means[Part.VALIDATION], "items": items}
        print_json({"run": names[0], "runs": names, "seconds": seconds} | scores)
        return
    rows: list[list[Cell]] = [
        [name, part.name_in(runs[0]), *own.values()]
        for part in parts
        for name, own in means[part].items()
    ]
    header = ["code", "on", *(metric.label for metric in Metric), "QWK"]
    print(f"Run {' and '.join(names)}, fitted in {duration(seconds)}. Means over trials:")
    print_table(Table(header, rows), header if any(row[-1] for row in rows) else header[:-1])


def _setting(model: ModelKind, pair: str) -> tuple[str, Any]:
    settable: dict[str, Any] = (
        {}
        if model.has_prompt
        else {"inverse_penalty": float, "context": Switch, "spelling": Switch}
    )
    if model.family:
        settable |= {"precision": Precision}
    if model.family and model is not ModelKind.FEW_SHOT:
        settable |= {"epochs": int, "batch_size": int, "window_tokens": int}
        settable |= {"learning_rate": float, "rate_spread": float, "weight_decay": float}
        settable |= {"gradient_checkpointing": Switch, "task_in_input": Switch}
    if model.family is Family.LLAMA:
        settable |= {"lora_rank": int, "lora_alpha": int, "lora_dropout": float, "four_bit": Switch}
    key, _, value = pair.partition("=")
    key = find_name(key, settable, "setting", model.label)
    try:
        return key, settable[key](value.strip().lower())
    except ValueError:
        raise UserError(f"“{value}” is not a value that the setting {key} can take.") from None
