"""The chart of a training's loss."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import Axis, Chart, Line, Mark, Panel, Points, series_colour

_MOST_POINTS = 80

Losses = Mapping[tuple[str, int], Sequence[tuple[float, float]]]
"""For each code and trial: the share of its fitting done, and the loss at that step."""


def loss_chart(losses: Losses) -> Chart:
    """A curve for each trial; or, for a model that learns in one step, a curve across trials."""
    codes = list(dict.fromkeys(code for code, _ in losses))
    one_step = all(steps[0][0] == 1 for steps in losses.values())
    marks: list[Mark] = []
    rows: list[list[Cell]] = []
    top = 0.01
    for (code, trial), steps in losses.items():
        shares, y = _smoothed(steps)
        colour, x = series_colour(codes.index(code)), [100 * share for share in shares]
        if one_step:
            marks.append(Points([trial], y, colour, label=code))
            if before := losses.get((code, trial - 1)):
                marks.append(Line([trial - 1, trial], [before[0][1], *y], colour))
        else:
            marks.append(Line(x, y, colour, label=code))
        rows += [[code, trial, *point] for point in zip(x, y, strict=True)]
        top = max(top, *y)
    if one_step:
        last = max(trial for _, trial in losses)
        across = Axis("Trial", 0.5, last + 0.5, [(n, str(n)) for n in range(1, last + 1)])
        caption = "How wrong each trial’s model still is on the text that it learned from."
    else:
        reached = 100 * max(steps[-1][0] for steps in losses.values())
        across = Axis(
            "Share of the trial done (%)", 0, next(x for x in (2, 5, 20, 50, 100) if x >= reached)
        )
        caption = "How wrong the model still is on the text that it learns from. It should fall."
    panel = Panel("", across, Axis("Training loss", 0, 1.1 * top), marks)
    return Chart(
        "training loss", [panel], Table(["code", "trial", "percent done", "loss"], rows), caption
    )


def _smoothed(steps: Sequence[tuple[float, float]]) -> tuple[list[float], list[float]]:
    """Single batches are noisy, so neighbouring steps are averaged."""
    each = math.ceil(len(steps) / _MOST_POINTS)
    means = [np.mean(steps[start : start + each], axis=0) for start in range(0, len(steps), each)]
    return [float(mean[0]) for mean in means], [float(mean[1]) for mean in means]
