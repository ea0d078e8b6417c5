"""Charts of a model's outputs for a yes/no code: against the threshold, ROC, and its words."""

from collections.abc import Mapping, Sequence

import numpy as np

from labcoder.domain.phrases import figure
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import (
    GREY,
    PALETTE,
    Axis,
    Chart,
    Cut,
    Line,
    Mark,
    Panel,
    Points,
    Stroke,
    series_colour,
    series_stroke,
)
from labcoder.figures.performance import describe_predictors, run_names
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.metrics import Metric, operating_points, score

_MOST_POINTS = 1500
_MOST_CORNERS = 400
WORDS = 25


def outputs_chart(code: str, evaluation: Evaluation, threshold: float | None) -> Chart:
    """Fussell et al.'s figure 1. Without a threshold, the decisions are the model's own."""
    judged, rng = evaluation.pooled, np.random.default_rng(0)
    outputs = judged.chances[:, 1]
    marks: list[Mark] = []
    for label, name in enumerate(("Coder: no", "Coder: yes")):
        own = rng.permutation(outputs[judged.truth == label])[:_MOST_POINTS]
        heights = (label + rng.uniform(-0.33, 0.33, len(own))).tolist()
        marks.append(Points(own.tolist(), heights, PALETTE[5 * label], faint=True, label=name))
    marks += [] if threshold is None else [Cut(threshold, "Threshold")]
    y = Axis("Coder", -0.5, 1.5, [(0, "no"), (1, "yes")])
    edges = np.linspace(0, 1, 21)
    counts = [np.histogram(outputs[judged.truth == label], edges)[0].tolist() for label in (0, 1)]
    rows = list(zip(edges.round(2).tolist(), edges[1:].round(2).tolist(), *counts, strict=False))
    some = f", at most {_MOST_POINTS:,} in a row" if max(map(sum, counts)) > _MOST_POINTS else ""
    return Chart(
        f"outputs {code} {evaluation.run.name}",
        [Panel("", Axis("Model’s output", -0.01, 1.01), y, marks)],
        Table(["output from", "to", "coder: no", "coder: yes"], rows),
        f"The output of {evaluation.run.title} for {code}: a point for each sentence of the "
        f"{evaluation.place}{some}. "
        + ("" if threshold is None else "It says yes to the right of the threshold. ")
        + describe_predictors([evaluation]),
    )


def at_threshold(evaluation: Evaluation, threshold: float) -> str:
    judged = evaluation.pooled
    said = (judged.chances[:, 1] > threshold).astype(np.int64)
    values = score(judged.truth, judged.chances, said, graded=False)
    shown = [f"{m} {figure(values[m])}" for m in (Metric.KAPPA, Metric.PRECISION, Metric.RECALL)]
    return (
        f"At {threshold:.2f}: {', '.join(shown)}. It finds {said.sum():,} sentences where the "
        f"coder found {judged.truth.sum():,}."
    )


def roc_chart(code: str, evaluations: Sequence[Evaluation]) -> Chart | None:
    """With the precision-recall curve beside it."""
    roc: list[Mark] = [Line([0, 1], [0, 1], GREY, Stroke.DOTTED)]
    precision: list[Mark] = []
    rows: list[list[Cell]] = []
    for index, (name, own) in enumerate(zip(run_names(evaluations), evaluations, strict=True)):
        counts, judged, colour = own.confusion, own.pooled, series_colour(index)
        if counts.p1 is None or counts.p2 is None:
            continue
        label = "" if own.graded else name
        roc.append(Points([counts.p2], [counts.p1], colour, label=label))
        if counts.tp + counts.fp:
            precision.append(Points([counts.p1], [counts.tp / (counts.tp + counts.fp)], colour))
        if own.graded:
            points = operating_points(judged.truth, judged.chances[:, 1])
            # Even steps in recall, and the last point.
            steps = np.unique((points[:, 2] * _MOST_CORNERS).astype(int), return_index=True)[1]
            points = points[np.unique([*steps, *(steps[1:] - 1), len(points) - 1])]
            _, false, true, right = points.T.tolist()
            roc.append(Line([0, *false], [0, *true], colour, series_stroke(index), name))
            precision.append(Line(true, right, colour, series_stroke(index)))
            rows += [[own.run.title, *point] for point in points.tolist()]
    if len(roc) == 1:
        return None

    def axis(name: str) -> Axis:
        return Axis(name, -0.01, 1.01)

    return Chart(
        f"roc {code}",
        [
            Panel("ROC", axis("False positive rate"), axis("Recall"), roc),
            Panel("Precision and recall", axis("Recall"), axis("Precision"), precision),
        ],
        Table(["model", "lowest output", "false positive rate", "recall", "precision"], rows),
        f"What each threshold would give for {code} on the {evaluations[0].place}. A dot marks "
        f"the decisions that the model really makes. {describe_predictors(evaluations)}",
    )


def words_table(weights: Mapping[str, float]) -> Table:
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    sides = [pair for pair in ranked if pair[1] > 0], [p for p in reversed(ranked) if p[1] < 0]

    def entry(side: list[tuple[str, float]], rank: int) -> list[Cell]:
        if rank >= len(side):
            return ["", ""]
        word, weight = side[rank]
        return [word.replace("^ ", "(starts with) "), weight]

    ranks = range(min(WORDS, max(map(len, sides))))
    rows = [[cell for side in sides for cell in entry(side, rank)] for rank in ranks]
    return Table(["For the code", "Weight", "Against it", "Weight"], rows)
