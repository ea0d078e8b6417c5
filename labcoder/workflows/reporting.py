"""Writing one figure, or a whole report, to files."""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.names import fold, unused_name
from labcoder.domain.progress import OnProgress
from labcoder.figures.chart import Chart
from labcoder.figures.paper import FileFormat, Size
from labcoder.formats.word_report import Block, Picture, word_file
from labcoder.formats.writing import write_file, write_table
from labcoder.study.store import Study
from labcoder.workflows.findings import Report

WORD_FILE = "report.docx"


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-").lower()[:80]


def draw_figure(chart: Chart, file_format: FileFormat, size: Size) -> bytes:
    from labcoder.figures.export import render  # matplotlib is slow to import.

    return render(chart, file_format, size)


def font_notes(charts: Iterable[Chart]) -> list[str]:
    from labcoder.figures.export import undrawable

    return list(dict.fromkeys(filter(None, map(undrawable, charts))))


def export_figure(chart: Chart, path: Path, size: Size, numbers: str | None = ".csv") -> list[Path]:
    """The format follows the file's ending. `numbers` is the ending of the table beside it."""
    ending = path.suffix.lower().lstrip(".")
    if ending not in list(FileFormat):
        raise UserError(f"The name {path.name} must end in .pdf, .svg or .png.")
    write_file(path, draw_figure(chart, FileFormat(ending), size))
    if numbers is None:
        return [path]
    write_table(numbers_path(path, numbers), chart.table)
    return [path, numbers_path(path, numbers)]


def numbers_path(figure: Path, ending: str) -> Path:
    return figure.with_name(f"{figure.stem}-numbers{ending}")


def new_report_folder(parent: Path, study: Study) -> Path:
    return parent / unused_name(f"{study.name} report", {fold(p.name) for p in parent.glob("*")})


def write_report(report: Report, folder: Path, size: Size, on_progress: OnProgress) -> list[str]:
    """The Word file, each figure in every format with its numbers, and the replication data.

    Returns what the user should know of it.
    """
    stems: set[str] = set()
    blocks: list[Block] = []
    captions = []
    for part in report.content:
        if not isinstance(part, Chart):
            blocks.append(part)
            continue
        on_progress(0.9 * len(stems) / len(report.charts))
        stem = unused_name(file_stem(part.name), stems)
        stems.add(fold(stem))
        for ending in FileFormat:
            numbers = ".csv" if ending is FileFormat.PDF else None
            export_figure(part, folder / f"{stem}.{ending}", size, numbers)
        blocks.append(Picture((folder / f"{stem}.png").read_bytes(), size.width, part.caption))
        captions.append(f"{stem}\n{part.caption}")
    for name, table in report.tables.items():
        write_table(folder / f"{name}.csv", table)
    for name, table in report.replication.items():
        on_progress(0.9)
        write_table(folder / "replication" / f"{name}.csv", table)
    guide = (files("labcoder") / "resources/replication.txt").read_bytes()
    write_file(folder / "replication" / "README.txt", guide)
    said = [*report.notes, *font_notes(report.charts)]
    captions += ["Notes\n" + "\n".join(said)] if said else []
    write_file(folder / "captions.txt", ("\n\n".join(captions) + "\n").encode("utf-8-sig"))
    write_file(folder / WORD_FILE, word_file(blocks))
    return said
