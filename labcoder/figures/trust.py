"""Whether a model is good enough, overall and in each group, and whether more coding would help."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from labcoder.domain.phrases import count, figure, quoted, signed
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import PALETTE, Axis, Band, Chart, Line, Mark, Panel, Points, Whiskers
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.metrics import Metric
from labcoder.stats.resampling import Bounded, GroupScores
from labcoder.stats.results import HumanBand, LearningCurve

if TYPE_CHECKING:
    import pandas as pd

_WORTH_HAVING = 0.02
"""A gain in kappa."""
_SUBSTANTIAL = 0.61
_WORDS = (
    (0.81, "almost perfect"),
    (_SUBSTANTIAL, "substantial"),
    (0.41, "moderate"),
    (0.21, "fair"),
    (0, "slight"),
)
"""Landis and Koch's, each from the kappa at which it begins. They go by two decimals."""


def good_enough(kappa: Bounded | None, band: HumanBand | None) -> str:
    if kappa is None:
        return "There is no telling yet: kappa is undefined on these sentences."
    low, high = kappa.interval or (kappa.value, kappa.value)
    size = f"kappa {kappa.value:.2f}" + (f", from {low:.2f} to {high:.2f}" if low < high else "")
    if human := band and band.metrics.get(Metric.KAPPA):
        coders = f"({size}; the coders reach {human.mean:.2f})."
        if kappa.value >= human.mean - (human.sd or 0) and round(human.mean, 2) < _SUBSTANTIAL:
            return (
                f"It is about as good as a second coder {coders} But the coders agree too little "
                "to set a standard: sharpen the code’s definition first."
            )
        if kappa.value >= human.mean - (human.sd or 0):
            return f"Yes, it agrees with a coder about as well as a second coder does {coders}"
        if high >= human.mean:
            return f"Perhaps: it is below a second coder, but within the uncertainty {coders}"
        return f"It is not as good as a second coder {coders}"
    word = next((word for least, word in _WORDS if round(kappa.value, 2) >= least), "poor")
    return (
        f"Its agreement with the coder is {word} ({size}). A second coder would give a yardstick."
    )


def groups_verdict(groups: Mapping[str, GroupScores], overall: float | None) -> str:
    weak = _weak(groups, overall)
    if weak:
        return f"It does clearly worse than overall in {quoted(weak)}."
    return "No group stands out as clearly worse than the whole."


def groups_chart(
    code: str,
    by: str,
    evaluation: Evaluation,
    groups: Mapping[str, GroupScores],
    overall: float | None,
) -> Chart:
    weak, lows = _weak(groups, overall), [0.05]
    marks: list[Mark] = [] if overall is None else [Band(overall, 0, "All groups together")]
    names = list(groups)
    for x, (name, own) in enumerate(groups.items()):
        if (kappa := own.metrics.get(Metric.KAPPA)) is None:
            names[x] += " (undefined)"
            continue
        if kappa.interval:
            marks.append(Whiskers([x], kappa.interval[:1], kappa.interval[1:], 0.16))
        is_weak = name in weak
        colour, label = (PALETTE[5], "Clearly worse") if is_weak else (PALETTE[0], "")
        marks.append(Points([x], [kappa.value], colour, cross=is_weak, label=label))
        lows += [kappa.value, *(kappa.interval or ())]
    shown = (Metric.KAPPA, Metric.PRECISION, Metric.RECALL, Metric.ACCURACY)
    header = [by, "documents", "sentences", *(x for m in shown for x in bounded_header(m.label))]
    rows: list[list[Cell]] = [
        [name, own.documents, own.sentences, *(x for m in shown for x in cells(own.metrics.get(m)))]
        for name, own in groups.items()
    ]
    return Chart(
        f"kappa {code} by {by} {evaluation.run.name}",
        [Panel("", Axis.of_names(by, names), Axis("Kappa", min(lows) - 0.05, 1.02), marks)],
        Table(header, rows),
        f"Kappa between {evaluation.run.title} and the coder for {code} in each group, on the "
        f"{evaluation.place}. Groups of five documents or more have a 95% interval from resampling "
        f"them. Predictor: {evaluation.predictor}.",
    )


def curve_verdict(curve: LearningCurve) -> str:
    table = _points(curve)
    if table.empty or not {0.5, 1.0} <= set(table["share"]):
        return "There are too few coded documents to tell, so more coding will surely help."
    kappas = table.groupby("share")["kappa"].mean()
    gain, half = kappas[1.0] - kappas[0.5], round(table["documents"].max() / 2)
    evidence = f"the last {count(half, 'document')}, half of all, changed kappa by {signed(gain)}"
    if gain >= _WORTH_HAVING:
        return f"Yes: {evidence}. Expect a somewhat smaller gain from doubling them again."
    if kappas[1.0] < 0.2:
        return (
            f"There is no telling: the model has hardly begun to learn (kappa {kappas[1.0]:.2f})."
        )
    return f"Probably little: {evidence}. More coding still narrows the intervals in Results."


def curve_chart(code: str, curve: LearningCurve, band: HumanBand | None) -> Chart | None:
    if not curve.points:
        return None
    table = _points(curve)
    means = table.groupby("share")[["documents", "sentences", "kappa"]].mean()
    x, y = means["documents"].tolist(), means["kappa"].tolist()
    repeats = (table["documents"].tolist(), table["kappa"].tolist())
    marks: list[Mark] = [
        Points(*repeats, PALETTE[0], faint=True, label="One random choice of documents"),
        Line(x, y, PALETTE[0], label="Their mean"),
    ]
    if human := band and band.metrics.get(Metric.KAPPA):
        marks.insert(0, Band(human.mean, human.sd or 0, "Two coders (mean ± SD)"))
    across = Axis("Documents to learn from", 0, 1.05 * max(repeats[0]))
    rows: list[list[Cell]] = [[round(d), round(s), k] for d, s, k in np.array(means).tolist()]
    return Chart(
        f"learning curve {code}",
        [Panel("", across, Axis("Kappa", min(0, *repeats[1]) - 0.02, 1.02), marks)],
        Table(["documents", "labelled sentences", "kappa"], rows),
        f"Kappa for {code} on validation data, when {curve.model.lower()} learns from only some of "
        f"the training documents. With all of them it reaches {figure(y[-1])}.",
    )


def bounded_header(name: str) -> list[str]:
    return [name, f"{name} low", f"{name} high"]


def cells(value: Bounded | None) -> list[Cell]:
    return [value.value, *(value.interval or (None, None))] if value else [None] * 3


def _points(curve: LearningCurve) -> "pd.DataFrame":
    import pandas as pd  # Slow to import.

    return pd.DataFrame(curve.points)


def _weak(groups: Mapping[str, GroupScores], overall: float | None) -> list[str]:
    """An interval wholly below the overall kappa; without one, under half of it."""
    weak = []
    for name, own in groups.items():
        if overall is not None and (kappa := own.metrics.get(Metric.KAPPA)):
            below = kappa.interval[1] < overall if kappa.interval else kappa.value < overall / 2
            weak += [name] if below and (kappa.interval or own.sentences >= 100) else []
    return weak
