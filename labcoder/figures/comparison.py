"""Whether one run is better than another."""

from labcoder.domain.phrases import count, duration, figure, signed
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import GREY, PALETTE, Axis, Chart, Line, Mark, Panel, Points, Whiskers
from labcoder.figures.performance import describe_predictors
from labcoder.stats.metrics import Metric
from labcoder.stats.resampling import Comparison


def comparison_verdict(comparison: Comparison) -> str:
    first, second = comparison.first.run, comparison.second.run
    gain = comparison.differences.get(Metric.KAPPA)
    if gain is None:
        return "There is no telling: kappa is undefined on the sentences that both were scored on."
    if gain.interval is None:
        verdict = f"Kappa differs by {signed(gain.value)}, with too little variety for an interval."
    else:
        low, high = gain.interval
        size = f"{signed(gain.value)} in kappa (95% interval {signed(low)} to {signed(high)})"
        kind = (
            "clearly better" if low > 0 else "clearly worse" if high < 0 else "not clearly better"
        )
        verdict = f"{second.title} is {kind} than {first.title}: {size}."
    before, after = comparison.kappas
    times = (duration(run.resources.seconds_in_all) for run in (second, first))
    return (
        f"{verdict} On the sentences that both were scored on, kappa is {figure(after)} against "
        f"{figure(before)}. It took {' against '.join(times)}."
    )


def comparison_chart(code: str, comparison: Comparison) -> Chart:
    first, second = comparison.first, comparison.second
    found = comparison.differences
    bars = {x: own.interval for x, own in enumerate(found.values()) if own.interval}
    values = [own.value for own in found.values()]
    reach = 1.15 * max(0.02, *map(abs, values), *(abs(end) for bar in bars.values() for end in bar))
    marks: list[Mark] = [
        Line([-1, len(found)], [0, 0], GREY),
        Whiskers(list(bars), [a for a, _ in bars.values()], [b for _, b in bars.values()], 0.14),
        Points(range(len(found)), values, PALETTE[0]),
    ]
    rows: list[list[Cell]] = [
        [metric.label, own.value, *(own.interval or (None, None))] for metric, own in found.items()
    ]
    x = Axis.of_names("", [metric.label for metric in found])
    y = Axis(f"{second.run.name} minus {first.run.name}", -reach, reach)
    return Chart(
        f"difference {code} {second.run.name} {first.run.name}",
        [Panel("", x, y, marks)],
        Table(["metric", "difference", "95% low", "95% high"], rows),
        f"{second.run.title} minus {first.run.title} for {code}, on the same "
        f"{count(comparison.sentences, 'sentence')} of the {first.place}. The 95% intervals come "
        f"from resampling their {count(comparison.documents, 'document')}. "
        + describe_predictors([second, first]),
    )
