"""Planting names and sentences, and looking for them byte by byte."""

from labcoder.domain.progress import ignore_progress
from labcoder.workflows import importing


def holders(folder, *planted):
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(
        path.relative_to(folder).as_posix()
        for path in files
        if any(own.lower().encode() in path.read_bytes().lower() for own in planted)
    )


def bring(study, files=None, path=None):
    """Writes text files into a folder beside the study, and imports it."""
    path = path or study.folder.parent / "notes"
    for name, text in (files or {}).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return importing.import_sources(study, importing.survey([path]), ignore_progress)
