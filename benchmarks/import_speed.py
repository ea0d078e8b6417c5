"""`labcoder import` of as many Word files as the lab-notes paper has, and ten times as many.

    python -m benchmarks.import_speed [TIMES]...

The text is the sample study's, shuffled, in python-docx's template and cut into runs as Word cuts
it. Every file is named after a student on the roster and mentions two. The time is the whole
command's, with the start of Python, name removal and the closing backup.
"""

import io
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import docx

from benchmarks.large_study import DOCUMENTS, SENTENCES
from labcoder.study.documents import texts
from labcoder.study.folder import open_study
from labcoder.workflows.sample_study import create_sample

BODY = "word/document.xml"


def paragraph(sentences: list[str]) -> str:
    text = " ".join(sentences)
    runs = (escape(text[start : start + 60]) for start in range(0, len(text), 60))
    look = '<w:rPr><w:sz w:val="22"/></w:rPr>'
    cut = "".join(f'<w:r>{look}<w:t xml:space="preserve">{run}</w:t></w:r>' for run in runs)
    return f"<w:p>{cut}</w:p>"


def write_files(folder: Path, times: int, pool: list[str]) -> None:
    rng, whole, shell = random.Random(0), io.BytesIO(), io.BytesIO()
    docx.Document().save(whole)
    with ZipFile(whole) as template, ZipFile(shell, "w", ZIP_DEFLATED) as others:
        head, tail = template.read(BODY).decode().split("<w:body>")
        for name in set(template.namelist()) - {BODY}:
            others.writestr(name, template.read(name))

    def word() -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=8)).title()

    names = [f"{word()} {word()}" for _ in range(DOCUMENTS * times)]
    (folder / "notes").mkdir(parents=True)
    (folder / "roster.txt").write_text("\n".join(names))
    for number, name in enumerate(names):
        length = SENTENCES * (number + 1) // DOCUMENTS - SENTENCES * number // DOCUMENTS
        own = [f"This is by {name} and {rng.choice(names)}.", *rng.sample(pool, length - 1)]
        body = "".join(paragraph(own[start : start + 5]) for start in range(0, length, 5))
        path = folder / "notes" / f"{name}.docx"
        path.write_bytes(shell.getvalue())
        with ZipFile(path, "a", ZIP_DEFLATED) as archive:
            archive.writestr(BODY, f"{head}<w:body>{body}{tail}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with open_study(create_sample(Path(scratch) / "sample")) as sample:
            pool = [text for text in texts(sample) if text[0].isupper() and text.endswith(".")]
        for times in map(int, sys.argv[1:] or ["1", "10"]):
            folder = Path(scratch) / str(times)
            write_files(folder, times, pool)
            command = [sys.executable, "-m", "labcoder", "import", "study", "notes"]
            started, before = time.perf_counter(), sum(os.times()[2:4])
            done = subprocess.run(
                [*command, "--roster", "roster.txt"], cwd=folder, capture_output=True, check=True
            )
            wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
            print(f"{done.stdout.decode().strip()} {wall:.1f} s, {cpu:.1f} s of processor time.")


if __name__ == "__main__":
    main()
