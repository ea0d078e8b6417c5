"""Charts of how good the models are."""

import math
from collections.abc import Sequence

import numpy as np

from labcoder.domain.phrases import count
from labcoder.domain.runs import THRESHOLD, Run
from labcoder.domain.tables import Cell, Table
from labcoder.figures.agreement import count_grid
from labcoder.figures.chart import (
    GREY,
    Axis,
    Band,
    Chart,
    Line,
    Mark,
    Panel,
    Points,
    Stroke,
    Whiskers,
    series_colour,
)
from labcoder.stats.metrics import Metric, Spread
from labcoder.stats.results import Evaluation, HumanBand

_SHOWN = (Metric.AUC, Metric.BALANCED_ACCURACY, Metric.ACCURACY)


def run_names(evaluations: Sequence[Evaluation]) -> list[str]:
    """The kind of model, with the run's own name where that alone tells two apart."""
    kinds = [evaluation.run.settings.model for evaluation in evaluations]
    return [
        evaluation.run.title if kinds.count(kind) > 1 else kind.label
        for evaluation, kind in zip(evaluations, kinds, strict=True)
    ]


def metrics_chart(code: str, evaluations: Sequence[Evaluation], band: HumanBand | None) -> Chart:
    caption = (
        f"{code} on the hold-out: the mean over trials, with one standard deviation to each side. "
    )
    if band:
        caption += (
            f"The band scores {band.coders[1]} against {band.coders[0]} on random halves of their "
            f"{count(band.documents, 'shared document')}; a coder has no AUC."
        )
    else:
        caption += "A human band needs two coders who share at least two documents."
    if len({evaluation.run.hold_out for evaluation in evaluations}) > 1:
        caption += " The hold-out grew between these runs, so they were not tested alike."
    panels = [_metric_panel(metric, evaluations, band) for metric in _SHOWN]
    return Chart(f"metrics {code}", panels, _metrics_table(code, evaluations, band), caption)


def _metric_panel(
    metric: Metric, evaluations: Sequence[Evaluation], band: HumanBand | None
) -> Panel:
    marks: list[Mark] = []
    lows, names = [0.85], run_names(evaluations)
    if band and (human := band.metrics.get(metric)):
        marks.append(Band(human.mean, human.sd or 0, "Two coders (mean ± SD)"))
        lows.append(human.mean - (human.sd or 0))
    for x, evaluation in enumerate(evaluations):
        if summary := evaluation.summary(metric):
            mean, sd = summary.mean, summary.sd or 0
            marks += [Whiskers([x], [mean - sd], [mean + sd], 0.16)] if sd else []
            marks.append(Points([x], [mean], series_colour(x)))
            lows.append(mean - sd)
        else:
            names[x] += " (undefined)"
    return Panel("", Axis.of_names("", names), Axis(metric.label, min(lows) - 0.05, 1.005), marks)


def _metrics_table(code: str, evaluations: Sequence[Evaluation], band: HumanBand | None) -> Table:
    header = ["code", "model", "trials"]
    header += [name for metric in Metric for name in (metric.label, f"{metric.label} SD")]
    sources: list[tuple[str, int | None, list[Spread | None]]] = [
        (e.run.title, len(e.hold_out), [e.summary(metric) for metric in Metric])
        for e in evaluations
    ]
    if band:
        sources.append(("Two coders", None, [band.metrics.get(metric) for metric in Metric]))
    rows: list[list[Cell]] = [
        [code, name, trials, *(v for s in spreads for v in ((s.mean, s.sd) if s else (None, None)))]
        for name, trials, spreads in sources
    ]
    return Table(header, rows)


def confusion_chart(code: str, evaluations: Sequence[Evaluation]) -> Chart:
    panels = []
    rows: list[list[Cell]] = []
    for name, evaluation in zip(run_names(evaluations), evaluations, strict=True):
        c = evaluation.confusion
        counts = np.array([[c.tp, c.fp], [c.fn, c.tn]])
        panels.append(count_grid(name, counts, ("yes", "no"), "Model", "Coder"))
        rows.append(
            [code, evaluation.run.title, evaluation.predictor, c.tp, c.fn, c.fp, c.tn, c.p1, c.p2]
        )
    return Chart(
        f"confusion {code}",
        panels,
        Table(["code", "model", "predictor", "TP", "FN", "FP", "TN", "P1", "P2"], rows),
        f"Hold-out sentences by what the coder and the model said about {code}, at threshold "
        f"{THRESHOLD}. {describe_predictors(evaluations)}",
    )


def correction_chart(code: str, evaluations: Sequence[Evaluation]) -> Chart | None:
    panels = []
    rows: list[list[Cell]] = []
    for index, (name, evaluation) in enumerate(
        zip(run_names(evaluations), evaluations, strict=True)
    ):
        line, check = evaluation.line, evaluation.check
        if line is None:
            continue
        right = max(0.6, *check.measured.tolist()) + 0.03 if check else 0.63
        ends = [0, right]
        heights = [line.systematic(x) for x in ends]
        marks: list[Mark] = [Line(ends, [0, 0], GREY)]
        source: list[Cell] = [code, evaluation.run.title]
        rows.append([*source, "correction line", line.slope, line.intercept, None, None, None])
        if check:
            x, y = check.measured.tolist(), check.systematic.tolist()
            fitted = [check.intercept + check.slope * end for end in ends]
            marks.append(Points(x, y, series_colour(index), faint=True, label="Samples"))
            marks.append(Line(ends, fitted, stroke=Stroke.DASHED, label="Fit to the samples"))
            rows.append([*source, "fit to samples", check.slope, check.intercept, None, None, None])
            points = zip(check.prevalence.tolist(), x, y, strict=True)
            kind = f"sample of {check.bank // 2}"
            rows += [[*source, kind, None, None, *point] for point in points]
            heights += [*y, *fitted]
        marks.append(Line(ends, heights[:2], label="Correction line"))
        across = Axis("Fraction the model finds", 0, right)
        up = Axis("Model minus coder", min(0, *heights) - 0.03, max(0, *heights) + 0.03)
        panels.append(Panel(f"{name}: P1 = {line.p1:.2f}, P2 = {line.p2:.3f}", across, up, marks))
    if not panels:
        return None
    repeats = any(e.line and e.check and e.check.repeats for e in evaluations)
    header = ["code", "model", "kind", "slope", "intercept", "bank prevalence", "E_C", "E_C - E_H"]
    return Chart(
        f"correction {code}",
        panels,
        Table(header, rows),
        f"How far the model over-counts (above zero) or under-counts {code}. The line follows from "
        "P1 and P2, the shares of hold-out sentences with and without the code to which it says "
        "yes; the points are samples of those sentences at fixed prevalences"
        + (", some used more than once, as the hold-out is small. " if repeats else ". ")
        + describe_predictors(evaluations),
    )


def describe_predictors(evaluations: Sequence[Evaluation]) -> str:
    names = zip(run_names(evaluations), evaluations, strict=True)
    return "Predictor: " + "; ".join(f"{name}, {e.predictor}" for name, e in names) + "."


def resources_table(runs: Sequence[Run]) -> Table:
    header = ["run", "finished", "recipe", "base", "trials", "seed", "labelled sentences"]
    header += ["parameters", "fitting seconds", "device", "peak memory (MB)", "versions"]
    rows: list[list[Cell]] = [
        [
            *(run.title, run.finished[:10], run.settings.recipe.value, run.base),
            *(run.settings.trials, run.settings.seed, run.labelled, run.resources.parameters),
            *(math.ceil(run.resources.seconds), run.resources.device),
            round(run.resources.peak_memory / 1e6),
            ", ".join(f"{name} {version}" for name, version in run.resources.versions.items()),
        ]
        for run in runs
    ]
    return Table(header, rows)
