"""Commands that download and train models."""

from dataclasses import replace
from typing import Annotated, Any

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, progress, say
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import duration
from labcoder.domain.runs import MAX_TRIALS, Device, ModelKind, Precision, Recipe, TrainSettings
from labcoder.domain.tables import Cell, Table
from labcoder.jobs.process import Worker
from labcoder.models import catalogue
from labcoder.stats.metrics import Metric
from labcoder.stats.results import Evaluation
from labcoder.study.folder import open_study
from labcoder.study.runs import runs as all_runs
from labcoder.study.settings import settings as study_settings
from labcoder.workflows.codebook import find_code
from labcoder.workflows.runs import evaluate, out_of_date, trained_codes
from labcoder.workflows.training import Training, start_download

commands = typer.Typer()

_SETTABLE: dict[ModelKind, dict[str, Any]] = {
    ModelKind.BAG_OF_WORDS: {"inverse_penalty": float},
    ModelKind.BERT: {
        "epochs": int,
        "batch_size": int,
        "learning_rate": float,
        "precision": Precision,
    },
}


@commands.command()
def download(model: Annotated[str, typer.Argument(help="Such as bert-base-uncased.")]) -> None:
    """Download a pretrained model from huggingface.co. No study data is sent."""
    name = catalogue.hub_name(model)
    if not (name and catalogue.downloaded(name)):
        _follow(start_download(model))
    print(catalogue.locate(model))


@commands.command()
def train(
    study: StudyPath,
    model: Annotated[ModelKind, Option()],
    recipe: Recipe = Recipe.PUBLISHED,
    base: Annotated[str | None, Option(metavar="MODEL|FOLDER", help="For BERT.")] = None,
    code: Annotated[list[str] | None, Option(metavar="NAME", help="All if not given.")] = None,
    trials: int = MAX_TRIALS,
    epochs: int = TrainSettings.epochs,
    seed: int = 0,
    device: Device = Device.AUTO,
    set_: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE")] = None,
    validation_only: Annotated[
        bool, Option("--validation-only", help="Print no hold-out figure.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train a model, test it on the hold-out, and apply it to every sentence."""
    with open_study(study) as opened:
        base = base or catalogue.default_base(study_settings(opened).language)
        settings = TrainSettings(
            model, recipe, trials, seed, base=base, device=device, epochs=epochs
        )
        settings = replace(settings, **dict(_setting(model, pair) for pair in set_ or ()))
        training = Training(opened, settings, [find_code(opened, name) for name in code or ()])
        say(training.notices)
        _follow(training)
        run = training.run
        assert run
        results = {c.name: evaluate(opened, run, c) for c in trained_codes(opened, [run])}
    say(run.resources.notices)
    validation = {name: _means(result, validation=True) for name, result in results.items()}
    tested = {name: _means(result, validation=False) for name, result in results.items()}
    if validation_only:
        tested = {name: dict.fromkeys(means) for name, means in tested.items()}
    else:
        say(f"{name}: {note}" for name, result in results.items() for note in result.notes)
    if as_json:
        seconds = run.resources.seconds
        print_json({"run": run.name, "seconds": seconds, "codes": tested, "validation": validation})
        return
    parts = {"validation": validation} | ({} if validation_only else {"hold-out": tested})
    rows: list[list[Cell]] = [
        [name, part, *(means[metric] for metric in Metric)]
        for part, codes in parts.items()
        for name, means in codes.items()
    ]
    print(f"Run {run.name}, fitted in {duration(run.resources.seconds)}. Means over trials:")
    print_table(Table(["code", "on", *(metric.label for metric in Metric)], rows))


@commands.command()
def runs(study: StudyPath) -> None:
    """List the study's runs."""
    with open_study(study, read_only=True) as opened:
        rows: list[list[Cell]] = [
            [
                r.name,
                r.finished[:10],
                ", ".join(r.codes.values()),
                len(r.trials),
                out_of_date(opened, r),
            ]
            for r in all_runs(opened)
        ]
    print_table(Table(["run", "finished", "codes", "trials", "note"], rows))


def _follow(work: Training | Worker) -> None:
    try:
        with progress("Starting") as show:
            while not work.done:
                for news in work.poll(0.5)[-1:]:
                    show(news.share, news.stage, news.seconds_left)
    finally:
        work.stop()


def _setting(model: ModelKind, pair: str) -> tuple[str, Any]:
    key, _, value = pair.partition("=")
    key = find_name(key, _SETTABLE[model], "setting", model.label)
    try:
        return key, _SETTABLE[model][key](value.strip())
    except ValueError:
        raise UserError(f"“{value}” is not a value that the setting {key} can take.") from None


def _means(evaluation: Evaluation, validation: bool) -> dict[str, float | None]:
    summaries = {metric.value: evaluation.summary(metric, validation) for metric in Metric}
    means = {name: summary.mean if summary else None for name, summary in summaries.items()}
    return means | {"qwk": None}
