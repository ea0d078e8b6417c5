"""The chart of a training's loss."""

from collections.abc import Mapping, Sequence

import numpy as np

from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import Axis, Chart, Line, Mark, Panel, Points, series_colour

_MOST_POINTS = 80

Losses = Mapping[tuple[str, int], Sequence[tuple[float, float]]]
"""For each code and trial: the share of its fitting done, and the loss at that step."""


def loss_chart(losses: Losses) -> Chart:
    codes = list(dict.fromkeys(code for code, _ in losses))
    marks: list[Mark] = []
    rows: list[list[Cell]] = []
    top = 0.1
    for (code, trial), steps in losses.items():
        # Single batches are noisy, so neighbouring steps are averaged.
        each = max(1, round(1 / steps[0][0] / _MOST_POINTS))
        means = [
            np.mean(steps[start : start + each], axis=0) for start in range(0, len(steps), each)
        ]
        x, y = [100 * float(m[0]) for m in means], [float(m[1]) for m in means]
        colour = series_colour(codes.index(code))
        marks.append(
            Line(x, y, colour, label=code) if len(x) > 1 else Points(x, y, colour, label=code)
        )
        rows += [[code, trial, *point] for point in zip(x, y, strict=True)]
        top = max(top, *y)
    return Chart(
        "training loss",
        [
            Panel(
                "",
                Axis("Share of the trial done (%)", 0, 103),
                Axis("Training loss", 0, 1.1 * top),
                marks,
            )
        ],
        Table(["code", "trial", "percent done", "loss"], rows),
        "How wrong the model still is on what it learns from, for each trial. It should fall. "
        "Bag of words learns in one step, so each of its trials is one point.",
    )
