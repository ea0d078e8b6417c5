"""The window on a study the size of the lab-notes paper's, and ten times that.

    python -m benchmarks.large_study [TIMES]...

The text is the sample study's, shuffled. 23% of the documents are coded, for two codes. Each study
is opened in a new process, and drawn off screen unless QT_QPA_PLATFORM says otherwise.
"""

import compileall
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import labcoder
from labcoder.domain.codes import PRESENCE_LEVELS
from labcoder.domain.codings import View
from labcoder.domain.documents import Language
from labcoder.domain.imports import Batch, NewCode, NewDocument, NewLabel, NewSegment
from labcoder.study.codebook import codes
from labcoder.study.codings import labels
from labcoder.study.documents import texts
from labcoder.study.folder import open_study
from labcoder.workflows.importing import store_batches
from labcoder.workflows.protecting import keep_all
from labcoder.workflows.sample_study import create_sample
from labcoder.workflows.studies import create_study

DOCUMENTS, CODED, SENTENCES = 873, 205, 58_369


def write_study(folder: Path, times: int) -> None:
    with open_study(create_sample(folder.with_name(f"sample {times}"))) as sample:
        words, book = texts(sample), list(codes(sample).values())
        levels = {code.name: labels(sample, code, View.FINAL) for code in book}
    rng, documents = random.Random(0), []
    for number in range(DOCUMENTS * times):
        length = SENTENCES * (number + 1) // DOCUMENTS - SENTENCES * number // DOCUMENTS
        # A second coder has read a tenth of the coded documents.
        coders = ["A"] * (number < CODED * times) + ["B"] * (number < CODED * times // 10)
        segments = []
        for position, row in enumerate(rng.sample(range(len(words)), length)):
            given = tuple(
                NewLabel(name, coder, PRESENCE_LEVELS[bool(own[row] > 0) != (rng.random() < 0.02)])
                for name, own in levels.items()
                for coder in coders
            )
            segments.append(NewSegment(f"{words[row]} ({number})", position // 5, labels=given))
        name = f"note {number}"
        documents.append(NewDocument(name, name, tuple(segments), {"lab": f"Lab {number % 5}"}))
    folder.with_name("notes").mkdir(exist_ok=True)
    for number in range(50):
        text = " ".join([*rng.sample(words, 60), "Then Priya and Tobias swapped places."])
        (folder.with_name("notes") / f"{number}.txt").write_text(text, "utf-8")
    batch = Batch(tuple(documents), tuple(NewCode(c.name, c.kind, c.levels) for c in book))
    with create_study(folder, Language.ENGLISH) as study:
        store_batches(study, [batch])
        keep_all(study)  # Or the export would wait for a review of names.


def drive(study: Path) -> dict[str, list[float]]:
    variables = {"QT_QPA_PLATFORM": "offscreen"} | dict(os.environ)
    variables["XDG_CONFIG_HOME"] = str(study.parent)
    script = Path(__file__).with_name("timed_window.py")
    output = subprocess.check_output(
        [sys.executable, script, study, str(time.time())], env=variables
    )
    return json.loads(output)


def main(sizes: list[int], scratch: Path) -> None:
    compileall.compile_dir(Path(labcoder.__file__).parent, quiet=1)  # As pip does.
    found = []
    for times in sizes:
        write_study(scratch / str(times), times)
        found.append(drive(scratch / str(times)))
    print(f"{'sentences':34}", *(f"{SENTENCES * times:>36,}" for times in sizes))
    print(" " * 34, *["       s  CPU s  block ms  CPU ms  MB"] * len(sizes))
    for step in found[0]:
        cells = ("{:8.2f}{:7.2f}{:10.0f}{:8.0f}{:4.0f}".format(*own[step]) for own in found)
        print(f"{step:34}", *cells)
    print("CPU s counts the workers too. A block is the longest time in which the window could not")
    print(f"draw; MB is its peak memory so far. Load at the end: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main([int(times) for times in sys.argv[1:]] or [1, 10], Path(folder))
