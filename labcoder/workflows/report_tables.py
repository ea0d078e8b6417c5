"""The report's tables, cut to fit a printed page. Their whole numbers go beside the figures."""

from collections.abc import Sequence

from labcoder.domain.phrases import duration, figure, size
from labcoder.domain.runs import Run
from labcoder.domain.tables import Cell, Table
from labcoder.figures.performance import Intervals
from labcoder.formats.word_report import Listing
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.metrics import Metric
from labcoder.stats.powered import Estimate
from labcoder.stats.results import HumanBand


def kappas(table: Table) -> Listing:
    wanted = ["code", "first coder", "second coder", "shared sentences", "shared documents"]
    wanted += ["kappa", "low", "high"]
    columns = [table.header.index(name) for name in wanted]
    rows = [[row[column] for column in columns] for row in table.rows]
    return Listing(Table(wanted, rows), "Cohen’s kappa with its 95% interval, from blind labels.")


def scores(
    code: str, evaluations: Sequence[Evaluation], intervals: Intervals, band: HumanBand | None
) -> Listing:
    rows: list[list[Cell]] = [
        [
            evaluation.run.title,
            *(_ranged(own[m].value, own[m].interval, 2) if m in own else None for m in Metric),
        ]
        for evaluation, own in zip(evaluations, intervals, strict=True)
    ]
    if band:
        spreads = (band.metrics.get(metric) for metric in Metric)
        rows.append(
            ["Two coders", *(f"{s.mean:.2f} ± {figure(s.sd)}" if s else None for s in spreads)]
        )
    return Listing(
        Table(["Model", *(metric.label for metric in Metric)], rows),
        f"{code} on the {evaluations[0].place}: means over trials, with 95% intervals from "
        "resampling documents.",
    )


def estimates(result: RunPrevalence) -> Listing:
    def cell(own: Estimate | None) -> Cell:
        if own is None:
            return None
        return _ranged(
            result.shown(own.bounded), (result.shown(own.low), result.shown(own.high)), 3
        )

    rows: list[list[Cell]] = [
        [
            *(result.name(key), len(group.documents), group.hand_coded, cell(group.estimate)),
            *(cell(group.by_hand), result.shown(group.published.raw), group.method.value),
        ]
        for key, group in result.groups.items()
    ]
    header = [result.grouping.title or "Group", "Documents", "Hand-coded", "Estimate"]
    return Listing(
        Table([*header, "Hand-coded only", "Model alone", "Method"], rows),
        f"{result.measure.name} under {result.run.title}, with 95% intervals.",
    )


def resources(runs: Sequence[Run]) -> Listing:
    rows: list[list[Cell]] = [
        [
            *(run.title, run.base, run.resources.parameters, run.labelled),
            *(len(run.trials), duration(run.resources.seconds), run.resources.device),
            size(run.resources.peak_memory),
        ]
        for run in runs
    ]
    header = ["Model", "Base", "Parameters", "Labelled sentences", "Trials", "Fitting", "Device"]
    caption = "What each run took. Fitting is summed over its codes and trials."
    return Listing(Table([*header, "Peak memory"], rows), caption)


def _ranged(value: float, interval: tuple[float, float] | None, places: int) -> str:
    ends = f" [{interval[0]:.{places}f},\u00a0{interval[1]:.{places}f}]" if interval else ""
    return f"{value:.{places}f}{ends}"
