"""Charts of how often a code occurs: the estimate with its interval, and the paper's figure 4."""

from collections.abc import Mapping, Sequence
from enum import Enum

from labcoder.domain.phrases import count, quoted
from labcoder.domain.questions import GroupKey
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
from labcoder.figures.performance import describe_predictors, short_names
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.groups import Method
from labcoder.stats.powered import MIN_RANDOM

_MUCH_LEARNED = 0.25
_LEFT_OUT = "Documents that no draw has reached are left out."


class Way(Enum):
    ESTIMATE = "Best estimate"
    BY_HAND = "Hand-coded only"
    PUBLISHED = "As in the paper"


def prevalence_chart(way: Way, results: Sequence[RunPrevalence]) -> Chart:
    """The results answer one question, each by another run."""
    if way is Way.PUBLISHED:
        return _published_chart(results)
    return _estimate_chart(results[:1] if way is Way.BY_HAND else results, way is Way.BY_HAND)


def prevalence_notes(way: Way, result: RunPrevalence) -> list[str]:
    def named(*methods: Method) -> str:
        return quoted(result.name(k) for k, g in result.groups.items() if g.method in methods)

    notes = []
    if result.not_covered:
        notes.append(
            f"Left out: {count(result.not_covered, 'document')} imported after this run. "
            "Apply the run to include them."
        )
    if way is Way.PUBLISHED:
        return [*notes, *_published_notes(result)]
    few = f"fewer than {MIN_RANDOM} random documents are coded by hand"
    if way is Way.BY_HAND:
        lacking = quoted(result.name(k) for k, g in result.groups.items() if not g.by_hand)
        notes += [f"No estimate for {lacking}: {few}."] if lacking else []
        partly = named(Method.MIXED, Method.CHECKED_ONLY)
        return [*notes, f"Partly unchecked: {partly}. {_LEFT_OUT}"] if partly else notes
    if groups := named(Method.CORRECTED):
        notes.append(
            f"Unchecked: {groups}, where {few}. The published correction stands in, and assumes "
            "that the model errs there as it does elsewhere."
        )
    if groups := named(Method.NONE):
        why = "there are too few documents for the published correction"
        if not any(group.correction for group in result.groups.values()):
            why = (
                "the published correction needs a level that the model clearly tells from the rest"
            )
        notes.append(f"Unchecked, and no estimate: {groups}, where {few}, and {why}.")
    if groups := named(Method.MIXED):
        notes.append(
            f"Partly unchecked: {groups}. For documents that no draw has reached, the published "
            "correction stands in."
        )
    if groups := named(Method.CHECKED_ONLY):
        notes.append(f"Partly unchecked: {groups}. {_LEFT_OUT}")
    estimates = {result.name(k): g.estimate for k, g in result.groups.items()}
    if outside := [name for name, e in estimates.items() if e and e.value != e.bounded]:
        notes.append(
            f"The estimate passes a bound for {quoted(outside)}; it is shown at the bound."
        )
    return notes


def assumption(way: Way, result: RunPrevalence) -> str:
    if way is Way.PUBLISHED:
        return (
            "The statistical bar is one standard error and leaves out the model’s own error. The "
            "grey systematic bar ends at the corrected value, which assumes that the model errs "
            "alike in every group."
        )
    imported = f", the {result.imported:,} with imported labels included" if result.imported else ""
    model = "" if way is Way.BY_HAND else "; it does not assume that the model is right"
    return (
        f"It assumes that each group’s hand-coded documents are a random sample{imported}{model}."
    )


class _Slots:
    """Where the bars stand. A second attribute makes the series, and runs then get a panel each."""

    def __init__(self, results: Sequence[RunPrevalence]) -> None:
        labels = {
            k: v for r in sorted(results, key=lambda r: r.not_covered) for k, v in r.labels.items()
        }
        self.two = len(results[0].grouping.by) == 2
        self.names = list({own[0]: 0 for own in labels.values()})
        self.runs = short_names([result.run for result in results])
        seconds = {own[-1]: 0 for own in labels.values()}
        first = [name for name in results[0].second_order if name in seconds]
        self.series = list(dict.fromkeys([*first, *seconds])) if self.two else self.runs
        self.width = min(0.8 / len(self.series), 0.16 * (len(self.names) + 1))
        self._labels = labels

    def place(self, run: int, key: GroupKey) -> tuple[int, int, float]:
        """Panel, series and x."""
        own = self._labels[key]
        series = self.series.index(own[1]) if self.two else run
        shift = (series - (len(self.series) - 1) / 2) * self.width
        return run * self.two, series, self.names.index(own[0]) + shift

    def panels(
        self,
        result: RunPrevalence,
        bars: Mapping[tuple[int, int], Mapping[float, float]],
        marks: Sequence[tuple[int, Mark]],
        top: float,
        named: bool = True,
    ) -> list[Panel]:
        by, (low, _) = result.grouping.by, result.measure.span
        what = "Mean fraction of sentences" if result.measure.level else "Mean score"
        y = Axis(what, low, low + max(top - low, result.stretched(0.01)) * 1.08)
        panels = []
        for panel in range(len(self.runs) if self.two else 1):
            own: list[Mark] = [
                Bars(
                    list(heights),
                    list(heights.values()),
                    self.width * 0.94,
                    series_colour(series),
                    pattern=series,
                    label=self.series[series] if named or self.two else "",
                    floor=low,
                )
                for (where, series), heights in sorted(bars.items())
                if where == panel
            ]
            own += [mark for where, mark in marks if where == panel]
            title = result.measure.name + f", {self.runs[panel]}" * (self.two and named)
            panels.append(Panel(title, Axis.of_names(by[0] if by else "", self.names), y, own))
        return panels


def _estimate_chart(results: Sequence[RunPrevalence], by_hand: bool) -> Chart:
    slots, first = _Slots(results), results[0]
    bars: dict[tuple[int, int], dict[float, float]] = {}
    marks: list[tuple[int, Mark]] = []
    rows: list[list[Cell]] = []
    top = first.shown(0)
    for index, result in enumerate(results):
        for key, group in result.groups.items():
            found = group.by_hand if by_hand else group.estimate
            panel, series, x = slots.place(index, key)
            values: list[Cell] = [None] * 3
            height = first.shown(0)
            if found:
                height, low, high = map(result.shown, (found.bounded, found.low, found.high))
                values, top = [height, low, high], max(top, high)
                bars.setdefault((panel, series), {})[x] = height
                marks.append(
                    (panel, Whiskers([x], [low], [high], slots.width / 3, label="95% interval"))
                )
            if not found or group.unchecked:
                marks.append((panel, Points([x], [height], INK, cross=True, label="Unchecked")))
            sizes: list[Cell] = [len(group.documents), group.hand_coded, group.random]
            how: list[Cell] = [] if by_hand else [group.method.value, group.slope, result.run.title]
            rows.append([first.measure.name, *result.labels[key], *sizes, *values, *how])
    header = ["code", *(first.grouping.by or ["group"]), "documents", "hand-coded", "at random"]
    header += ["estimate", "95% low", "95% high", *([] if by_hand else ["method", "b", "model"])]
    how_ = (
        "From the hand-coded documents alone"
        if by_hand
        else "Prediction-powered: hand-coded documents, sharpened by the model’s outputs for all"
    )
    return Chart(
        _name("hand-coded" if by_hand else "estimate", first),
        slots.panels(first, bars, marks, top, named=not by_hand),
        Table(header, rows),
        f"{_subject(first)} {first.grouping.limits}{how_}, with a 95% interval. "
        + assumption(Way.BY_HAND if by_hand else Way.ESTIMATE, first),
    )


def _published_chart(results: Sequence[RunPrevalence]) -> Chart:
    slots, first = _Slots(results), results[0]
    bars: dict[tuple[int, int], dict[float, float]] = {}
    marks: list[tuple[int, Mark]] = []
    top, cap = first.shown(0), slots.width / 5
    for index, result in enumerate(results):
        for key, group in result.groups.items():
            value, (panel, series, x) = group.published, slots.place(index, key)
            raw, error = result.shown(value.raw), result.stretched(value.standard_error or 0)
            bars.setdefault((panel, series), {})[x] = raw
            top, left, right = (
                max(top, raw + error, value.bounded or 0),
                x - slots.width / 7,
                x + slots.width / 7,
            )
            own: list[Mark] = []
            if value.standard_error is not None:
                own.append(
                    Whiskers(
                        [left], [raw - error], [raw + error], cap, label="Statistical (± 1 SE)"
                    )
                )
            if value.bounded is not None:
                own.append(
                    Whiskers(
                        [right], [raw], [value.bounded], cap, GREY, True, "Systematic (correction)"
                    )
                )
                if value.out_of_bounds:
                    own.append(
                        Points(
                            [right],
                            [value.bounded],
                            INK,
                            cross=True,
                            label="Correction passes 0 or 1",
                        )
                    )
            marks += [(panel, mark) for mark in own]
    return Chart(
        _name("prevalence", first),
        slots.panels(first, bars, marks, top),
        _published_table(results),
        f"{_subject(first)} {first.grouping.limits}The bars count the model’s decisions. "
        f"{assumption(Way.PUBLISHED, first)} "
        f"{describe_predictors([r.evaluation for r in results])}",
    )


def _published_notes(result: RunPrevalence) -> list[str]:
    notes, values = (
        list(result.evaluation.notes),
        {result.name(k): g.published for k, g in result.groups.items()},
    )
    if any(g.correction for g in result.groups.values()) and result.learned_from > _MUCH_LEARNED:
        notes.append(
            f"The model learned from {result.learned_from:.0%} of these documents. It errs less on "
            "those than on the hold-out, so the correction may overshoot."
        )
    if outside := [name for name, value in values.items() if value.out_of_bounds]:
        notes.append(
            f"The correction passes 0 or 1 for {quoted(outside)}; it is shown at the bound."
        )
    if single := [name for name, value in values.items() if value.documents == 1]:
        notes.append(f"A single document has no standard error: {quoted(single)}.")
    return notes


def _published_table(results: Sequence[RunPrevalence]) -> Table:
    header = ["code", "model", *(results[0].grouping.by or ["group"]), "documents", "hand-coded"]
    header += ["raw", "standard error", "corrected", "95% low", "95% high", "predictor", "note"]
    rows: list[list[Cell]] = []
    for result in results:
        for key, group in result.groups.items():
            value, bar, error = group.published, group.corrected, group.published.standard_error
            note = f"shown at the bound; the formula gives {value.corrected or 0:.4f}"
            rows.append(
                [
                    *(result.measure.name, result.run.title, *result.labels[key]),
                    *(value.documents, group.hand_coded, result.shown(value.raw)),
                    *(error and result.stretched(error), value.bounded),
                    *((bar.low, bar.high) if bar else (None, None)),
                    *(result.evaluation.predictor, note if value.out_of_bounds else ""),
                ]
            )
    return Table(header, rows)


def _subject(result: RunPrevalence) -> str:
    if result.measure.level is None:
        return f"A document’s {result.measure.name}, averaged over documents."
    name = result.measure.name
    return f"The fraction of a document’s sentences with {name}, averaged over documents."


def _name(kind: str, result: RunPrevalence) -> str:
    by = result.grouping.title
    return f"{kind} {result.measure.name}" + (f" by {by}" if by else "")
