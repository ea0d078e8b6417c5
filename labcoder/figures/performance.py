"""Charts of how good the models are."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.phrases import count, duration, size
from labcoder.domain.runs import Run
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
from labcoder.figures.trust import bounded_header, cells
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.stats.metrics import Metric
from labcoder.stats.resampling import Bounded
from labcoder.stats.results import HumanBand

PUBLISHED_METRICS = (Metric.AUC, Metric.BALANCED_ACCURACY, Metric.ACCURACY)
AGREEMENT_METRICS = (Metric.KAPPA, Metric.PRECISION, Metric.RECALL)
_MOST_NAMED = 3
"""More models than this get numbers on the axis, and their names in the legend."""

Intervals = Sequence[Mapping[Metric, Bounded]]
"""For each of the evaluations."""


def run_names(evaluations: Sequence[Evaluation]) -> list[str]:
    return short_names([evaluation.run for evaluation in evaluations])


def short_names(runs: Sequence[Run]) -> list[str]:
    """The user's name or the model's, with the recipe and then the id where needed."""
    kinds, titles = [r.settings.model.label for r in runs], [r.settings.title for r in runs]
    return [
        run.label
        or (kind if kinds.count(kind) == 1 else title if titles.count(title) == 1 else run.title)
        for run, kind, title in zip(runs, kinds, titles, strict=True)
    ]


def metrics_chart(
    code: str,
    evaluations: Sequence[Evaluation],
    band: HumanBand | None,
    intervals: Intervals | None = None,
    metrics: Sequence[Metric] = PUBLISHED_METRICS,
) -> Chart:
    """Without `intervals` it is the paper's figure, which shows the spread between trials."""
    bars = "a 95% interval from resampling documents" if intervals else "one standard deviation"
    caption = f"{code} on the {evaluations[0].place}: the mean over trials, with {bars}. "
    if band:
        caption += (
            f"The band scores one coder against another on random halves of their "
            f"{count(band.documents, 'shared document')}; a coder has no AUC."
        )
    else:
        caption += "A human band needs two coders who share at least two documents."
    sets = {() if e.run.settings.folds else e.run.hold_out for e in evaluations}
    if evaluations[0].part is Part.TEST and len(sets) > 1:
        caption += " These runs were not all tested on the same documents."
    values = intervals or [_spreads(evaluation) for evaluation in evaluations]
    panels = [
        _metric_panel(metric, run_names(evaluations), [own.get(metric) for own in values], band)
        for metric in metrics
    ]
    table = _metrics_table(code, evaluations, band, intervals)
    name = f"{'scores' if intervals else 'metrics'} {code}"
    return Chart(name, _on_one_scale(panels), table, caption)


def _on_one_scale(panels: Sequence[Panel]) -> list[Panel]:
    """Side by side, axes that differ a little would be taken for the same."""
    low, high = min(own.y.low for own in panels), max(own.y.high for own in panels)
    return [replace(own, y=replace(own.y, low=low, high=high)) for own in panels]


def _spreads(evaluation: Evaluation) -> dict[Metric, Bounded]:
    summaries = {metric: evaluation.summary(metric) for metric in Metric}
    return {
        metric: Bounded(own.mean, (own.mean - own.sd, own.mean + own.sd) if own.sd else None)
        for metric, own in summaries.items()
        if own
    }


def _metric_panel(
    metric: Metric, names: list[str], values: Sequence[Bounded | None], band: HumanBand | None
) -> Panel:
    marks: list[Mark] = []
    lows, numbered = [0.85], len(names) > _MOST_NAMED
    ticks = [str(x + 1) if numbered else name for x, name in enumerate(names)]
    if band and (human := band.metrics.get(metric)):
        marks.append(Band(human.mean, human.sd or 0, "Two coders (mean ± SD)"))
        lows.append(human.mean - (human.sd or 0))
    for x, own in enumerate(values):
        if own is None:
            ticks[x] += "" if numbered else " (undefined)"
            continue
        marks += [Whiskers([x], own.interval[:1], own.interval[1:], 0.16)] if own.interval else []
        label = f"{x + 1}: {names[x]}" if numbered else ""
        marks.append(Points([x], [own.value], series_colour(x), label=label))
        lows += [own.value, *(own.interval or ())]
    return Panel("", Axis.of_names("", ticks), Axis(metric.label, min(lows) - 0.05, 1.005), marks)


def _metrics_table(
    code: str,
    evaluations: Sequence[Evaluation],
    band: HumanBand | None,
    intervals: Intervals | None,
) -> Table:
    rows: list[list[Cell]] = [[code, e.run.title, len(e.trials)] for e in evaluations]
    human: list[Cell] = [code, "Two coders", None]
    header = ["code", "model", "trials"]
    for metric in Metric:
        own = band.metrics.get(metric) if band else None
        if intervals:
            header += bounded_header(metric.label)
            human += [own.mean if own else None, None, None]
            for row, values in zip(rows, intervals, strict=True):
                row += cells(values.get(metric))
            continue
        header += [metric.label, f"{metric.label} SD"]
        spreads = [*(evaluation.summary(metric) for evaluation in evaluations), own]
        for row, each in zip([*rows, human], spreads, strict=True):
            row += [each.mean, each.sd] if each else [None, None]
    return Table(header, [*rows, human] if band else rows)


def shown_levels(evaluation: Evaluation) -> list[int]:
    """The order of a confusion matrix's rows and columns: yes comes first, as in the paper."""
    return [1, 0] if evaluation.levels == PRESENCE_LEVELS else list(range(len(evaluation.levels)))


def confusion_chart(code: str, evaluations: Sequence[Evaluation]) -> Chart:
    panels = []
    rows: list[list[Cell]] = []
    yes_no = all(evaluation.levels == PRESENCE_LEVELS for evaluation in evaluations)
    for name, own in zip(run_names(evaluations), evaluations, strict=True):
        order, table = shown_levels(own), own.pooled.table
        names = [own.levels[level] for level in order]
        title = name if own.threshold is None else f"{name}, threshold {own.threshold:.2f}"
        panels.append(count_grid(title, table.T[np.ix_(order, order)], names, "Model", "Coder"))
        source: list[Cell] = [code, own.run.title, own.predictor]
        if yes_no:
            c = own.confusion
            rows.append([*source, c.tp, c.fn, c.fp, c.tn, c.p1, c.p2])
        else:
            cells_ = np.ndenumerate(table)
            rows += [[*source, own.levels[a], own.levels[b], int(n)] for (a, b), n in cells_]
    counts = ["TP", "FN", "FP", "TN", "P1", "P2"] if yes_no else ["coder", "said", "sentences"]
    return Chart(
        f"confusion {code}",
        panels,
        Table(["code", "model", "predictor", *counts], rows),
        f"Sentences of the {evaluations[0].place} by what the coder and the model said about "
        f"{code}. {describe_predictors(evaluations)}",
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
        # The spaces that do not break keep the two rates on one line.
        rates = f"{name}: " + f"P1 = {line.p1:.2f}, P2 = {line.p2:.3f}".replace(" ", "\u00a0")
        panels.append(Panel(rates, across, up, marks))
    if not panels:
        return None
    repeats = any(e.line and e.check and e.check.repeats for e in evaluations)
    header = ["code", "model", "kind", "slope", "intercept", "bank prevalence", "E_C", "E_C - E_H"]
    return Chart(
        f"correction {code}",
        _on_one_scale(panels),
        Table(header, rows),
        f"How far the model over-counts (above zero) or under-counts {code}. The line follows from "
        "P1 and P2, the shares of sentences with and without the code to which it says yes, in the "
        f"{evaluations[0].place}. The points are samples of those sentences at fixed prevalences"
        + (", some used more than once, as there are few. " if repeats else ". ")
        + describe_predictors(evaluations),
    )


def describe_predictors(evaluations: Sequence[Evaluation]) -> str:
    if len({evaluation.predictor for evaluation in evaluations}) == 1:
        return f"Predictor: {evaluations[0].predictor}."
    names = zip(run_names(evaluations), evaluations, strict=True)
    return "Predictor: " + "; ".join(f"{name}, {e.predictor}" for name, e in names) + "."


def resources_in_brief(runs: Sequence[Run]) -> Table:
    """The paper's resource table, with a column for each run."""
    used = [run.resources for run in runs]
    rows: list[list[Cell]] = [
        ["Parameters", *(own.parameters for own in used)],
        ["Labelled sentences", *(run.labelled for run in runs)],
        ["Trials", *(len(run.trials) for run in runs)],
        ["Codes", *(len(run.codes) for run in runs)],
        ["Fitting", *(duration(own.seconds) for own in used)],
        ["Time in all", *(duration(own.seconds_in_all) for own in used)],
        ["Device", *(own.device for own in used)],
        ["Peak memory", *(size(own.peak_memory) for own in used)],
    ]
    return Table(["", *(run.name for run in runs)], rows)


def resources_table(runs: Sequence[Run]) -> Table:
    header = ["run", "finished", "recipe", "base", "trials", "seed", "labelled sentences"]
    header += ["parameters", "fitting seconds", "device", "peak memory (MB)", "versions"]
    header += ["all seconds", "expected seconds"]
    rows: list[list[Cell]] = [
        [
            *(run.title, run.finished[:10], run.settings.recipe.value, run.base),
            *(len(run.trials), run.settings.seed, run.labelled, run.resources.parameters),
            *(math.ceil(run.resources.seconds), run.resources.device),
            round(run.resources.peak_memory / 1e6),
            ", ".join(f"{name} {version}" for name, version in run.resources.versions.items()),
            *(x and math.ceil(x) for x in (run.resources.total_seconds, run.expected_seconds)),
        ]
        for run in runs
    ]
    return Table(header, rows)
