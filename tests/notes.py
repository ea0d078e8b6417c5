"""Small made-up studies. A sentence has the code exactly if it holds the word "than"."""

import csv
import random
import re
from dataclasses import replace

from labcoder.domain.documents import Language
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import ModelKind, Recipe, preset
from labcoder.formats.columns import Columns
from labcoder.models.computer import known_computer
from labcoder.study.codebook import codes
from labcoder.workflows import importing
from labcoder.workflows.orders import plan
from labcoder.workflows.queue import Queue

THINGS = ["string", "spring", "filter", "clamp", "ruler", "timer", "ball", "cart", "ramp", "mass"]
_WITH = ["The {} was longer than the {}.", "Our {} is heavier than the {} today."]
_WITHOUT = ["We tied the {} to the {}.", "Then we fetched a {} and a {}.", "The {} hit our {}."]
VOCABULARY = sorted({*THINGS, *re.findall(r"[a-z]+", " ".join(_WITH + _WITHOUT).lower())})


def sentences(seed, number=9, every=3):
    rng = random.Random(seed)
    return [
        rng.choice(_WITHOUT if index % every else _WITH).format(*rng.sample(THINGS, 2))
        for index in range(number)
    ]


def coded_rows(documents=25, first=0):
    """In lab 1 every third sentence has the code, and in lab 2 every ninth."""
    return [
        {
            "document": f"note {n}",
            "lab": f"lab {n % 2 + 1}",
            "text": text,
            "more": int("than" in text),
        }
        for n in range(first, first + documents)
        for text in sentences(n, every=9 if n % 2 else 3)
    ]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def import_paths(study, *paths, columns=None):
    sources = importing.survey(paths)
    while sources.unmapped:
        sources = sources.mapping(sources.unmapped[0], columns)
    batches = importing.read_sources(sources, Language.ENGLISH, ignore_progress)
    return importing.store_batches(study, batches)


def import_rows(study, rows, **columns):
    usual = {role: role for role in ("document", "coder", "split", "item") if role in rows[0]}
    usual["codes"] = {"more": None} if "more" in rows[0] else {}
    path = write_csv(study.folder.parent / "rows.csv", rows)
    return import_paths(study, path, columns=Columns("text", **usual | columns))


def only_code(study):
    (code,) = codes(study).values()
    return code


def planned(study, model="bow", recipe="published", base="", **changes):
    settings = replace(preset(ModelKind(model), Recipe(recipe), str(base)), **changes)
    return plan(study, settings, (), known_computer())


def finish(work):
    while not work.done:
        work.poll(1)
    return work


def train(study, *model, **changes):
    queue = Queue(study)
    entry = queue.add(planned(study, *model, **changes))
    finish(queue)
    assert not entry.problem
    return queue.finished[0]
