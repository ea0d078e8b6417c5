"""Writing one figure, or all of a study's, to files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.names import fold, unused_name
from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import Run
from labcoder.domain.tables import Table
from labcoder.figures.agreement import kappa_chart, kappa_table, pair_chart
from labcoder.figures.chart import Chart
from labcoder.figures.paper import FileFormat, Width
from labcoder.figures.performance import (
    confusion_chart,
    correction_chart,
    metrics_chart,
    resources_table,
)
from labcoder.figures.prevalence import prevalence_chart, prevalence_notes
from labcoder.formats.writing import write_file, write_table
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows.agreement import agreement, band
from labcoder.workflows.prevalence import prevalence_by
from labcoder.workflows.runs import latest_runs, run_notes, trained_codes


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-").lower()[:80]


def draw_figure(chart: Chart, file_format: FileFormat, width: Width) -> bytes:
    from labcoder.figures.export import render  # matplotlib is slow to import.

    return render(chart, file_format, width)


def export_figure(
    chart: Chart, path: Path, width: Width, numbers: str | None = ".csv"
) -> list[Path]:
    """The format follows the file's ending. `numbers` is the ending of the table beside it."""
    ending = path.suffix.lower().lstrip(".")
    if ending not in list(FileFormat):
        raise UserError(f"The name {path.name} must end in .pdf, .svg or .png.")
    write_file(path, draw_figure(chart, FileFormat(ending), width))
    if numbers is None:
        return [path]
    write_table(numbers_path(path, numbers), chart.table)
    return [path, numbers_path(path, numbers)]


def numbers_path(figure: Path, ending: str) -> Path:
    return figure.with_name(f"{figure.stem}-numbers{ending}")


@dataclass(frozen=True)
class Report:
    charts: Sequence[Chart]
    tables: Mapping[str, Table]
    notes: Sequence[str]


def build_report(
    study: Study, chosen: Sequence[Run] = (), by: str | None = None, trial: int | None = None
) -> Report:
    """For the chosen runs, else for each code's latest run of each model."""
    agreements = agreement(study)
    charts = [kappa_chart(agreements)]
    charts += [pair_chart(a.code, pair) for a in agreements for pair in a.pairs if pair.n]
    tables = {"kappa": kappa_table(agreements)} if any(a.pairs for a in agreements) else {}
    notes: list[tuple[Run, Sequence[str]]] = []
    for code in trained_codes(study, chosen or runs(study)):
        own = [run for run in chosen if code.id in run.codes] or latest_runs(study, code)
        results = [prevalence_by(study, run, code, by, trial) for run in own]
        evaluations = [result.evaluation for result in results]
        charts += [
            metrics_chart(code.name, evaluations, band(study, code)),
            confusion_chart(code.name, evaluations),
            correction_chart(code.name, evaluations),
            prevalence_chart(code.name, by, results),
        ]
        for run, result in zip(own, results, strict=True):
            notes.append((run, [f"{code.name}: {note}" for note in prevalence_notes(result)]))
    if notes:
        tables["resources"] = resources_table(list({run.id: run for run, _ in notes}.values()))
    if not tables:
        raise UserError("There is nothing to report yet. Train a model, or add a second coder.")
    return Report([chart for chart in charts if chart], tables, run_notes(study, notes))


def new_report_folder(parent: Path, study: Study) -> Path:
    return parent / unused_name(f"{study.name} figures", {fold(p.name) for p in parent.glob("*")})


def write_report(report: Report, folder: Path, width: Width, on_progress: OnProgress) -> None:
    """Each figure in every format with its numbers, the tables, and the captions."""
    stems: set[str] = set()
    captions = []
    for done, chart in enumerate(report.charts):
        on_progress(done / len(report.charts))
        stem = unused_name(file_stem(chart.name), stems)
        stems.add(fold(stem))
        for ending in FileFormat:
            numbers = ".csv" if ending is FileFormat.PDF else None
            export_figure(chart, folder / f"{stem}.{ending}", width, numbers)
        captions.append(f"{stem}\n{chart.caption}")
    for name, table in report.tables.items():
        write_table(folder / f"{name}.csv", table)
    notes = ["Notes\n" + "\n".join(report.notes)] if report.notes else []
    write_file(
        folder / "captions.txt", ("\n\n".join([*captions, *notes]) + "\n").encode("utf-8-sig")
    )
