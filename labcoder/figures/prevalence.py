"""The published chart of how often a code occurs (Fussell et al., figure 4)."""

from collections.abc import Sequence

from labcoder.domain.phrases import count, quoted
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import (
    GREY,
    INK,
    Axis,
    Bars,
    Chart,
    Mark,
    Panel,
    Points,
    Whiskers,
    series_colour,
)
from labcoder.figures.performance import describe_predictors, run_names
from labcoder.stats.results import RunPrevalence

_MUCH_LEARNED = 0.25


def prevalence_chart(code: str, by: str | None, results: Sequence[RunPrevalence]) -> Chart:
    groups = list(
        {group: 0 for r in sorted(results, key=lambda r: r.not_covered) for group in r.groups}
    )
    evaluations = [result.evaluation for result in results]
    width = min(0.8 / len(results), 0.16 * (len(groups) + 1))
    bars: list[Mark] = []
    statistical, systematic, bounded = [], [], []
    top = 0.01
    for index, (name, result) in enumerate(zip(run_names(evaluations), results, strict=True)):
        shift = (index - (len(results) - 1) / 2) * width
        values = {groups.index(g) + shift: found.value for g, found in result.groups.items()}
        heights = [value.raw for value in values.values()]
        bars.append(Bars(list(values), heights, width * 0.94, series_colour(index), index, name))
        for x, value in values.items():
            error = value.standard_error or 0
            top = max(top, value.raw + error, value.bounded or 0)
            if value.standard_error is not None:
                statistical.append((x - width / 7, value.raw - error, value.raw + error))
            if value.bounded is not None:
                systematic.append((x + width / 7, value.raw, value.bounded))
                bounded += [(x + width / 7, value.bounded)] if value.out_of_bounds else []
    marks = bars
    if statistical:
        x_, start, end = zip(*statistical, strict=True)
        marks.append(Whiskers(x_, start, end, width / 5, label="Statistical (± 1 SE)"))
    if systematic:
        x_, start, end = zip(*systematic, strict=True)
        marks.append(Whiskers(x_, start, end, width / 5, GREY, True, "Systematic (correction)"))
    if bounded:
        x_, end = zip(*bounded, strict=True)
        marks.append(Points(x_, end, INK, cross=True, label="Correction passes 0 or 1"))
    y = Axis("Mean fraction of sentences", 0, top * 1.08)
    return Chart(
        f"prevalence {code}" + (f" by {by}" if by else ""),
        [Panel(code, Axis.of_names(by or "", groups), y, marks)],
        _table(code, by, results),
        f"The fraction of a document’s sentences in which the model finds {code}, averaged over "
        "documents. The statistical bar is one standard error and leaves out the model’s own "
        "error. The grey systematic bar ends at the corrected value, which assumes that the model "
        f"errs alike in every group. {describe_predictors(evaluations)}",
    )


def prevalence_notes(result: RunPrevalence) -> list[str]:
    notes = list(result.evaluation.notes)
    if result.not_covered:
        notes.append(
            f"Left out: {count(result.not_covered, 'document')} imported after this run. "
            "Train again to include them."
        )
    if result.evaluation.line and result.learned_from > _MUCH_LEARNED:
        notes.append(
            f"The model learned from {result.learned_from:.0%} of these documents. It errs less on "
            "those than on the hold-out, so the correction may overshoot."
        )
    if outside := [name for name, group in result.groups.items() if group.value.out_of_bounds]:
        notes.append(
            f"The correction passes 0 or 1 for {quoted(outside)}; it is shown at the bound."
        )
    if single := [name for name, group in result.groups.items() if group.value.documents == 1]:
        notes.append(f"A single document has no standard error: {quoted(single)}.")
    return notes


def _table(code: str, by: str | None, results: Sequence[RunPrevalence]) -> Table:
    header = ["code", "model", by or "group", "documents", "hand-coded", "raw", "standard error"]
    header += ["corrected", "95% low", "95% high", "predictor", "note"]
    rows: list[list[Cell]] = []
    for result in results:
        for name, group in result.groups.items():
            value = group.value
            note = (
                f"shown at the bound; the formula gives {value.corrected:.4f}"
                if value.out_of_bounds
                else ""
            )
            rows.append(
                [
                    *(code, result.evaluation.run.title, name, value.documents, group.hand_coded),
                    *(value.raw, value.standard_error, value.bounded),
                    *(group.interval or (None, None)),
                    *(result.evaluation.predictor, note),
                ]
            )
    return Table(header, rows)
