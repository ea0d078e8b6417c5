"""Times a step of BERT base, with random weights, alone and beside a program that fills one core.

python -m benchmarks.busy_computer SENTENCES.csv

The table is that of `neural_speed.py`. For Linux, whose torch uses GNU OpenMP.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.contenders import Task, labcoder_training
from benchmarks.neural_speed import apart, read_sentences
from benchmarks.random_models import write_random_model
from labcoder.domain.runs import ModelKind, Recipe, preset
from labcoder.models import catalogue

WAITING = {"torch's default": {"GOMP_SPINCOUNT": "300000"}, "labcoder": {}}


def spin() -> None:
    while True:
        pass


def step_seconds(task: Task) -> float:
    os.nice(5)  # As a worker does.
    return labcoder_training(task).seconds / task.count


def compare(title: str, task: Task) -> None:
    for name, variables in WAITING.items():
        with mock.patch.dict(os.environ, variables):
            seconds = apart(step_seconds, task)
        print(f"{title}, {name}: {seconds:.1f} s a step", flush=True)


def main(path: Path) -> None:
    texts, labels = read_sentences(path)
    with tempfile.TemporaryDirectory() as folder:
        apart(write_random_model, Path(folder), catalogue.shape_of("bert-base-uncased"), texts)
        task = Task(preset(ModelKind.BERT, Recipe.PUBLISHED, folder), texts, labels, 1, 8)
        compare("alone", task)
        multiprocessing.get_context("spawn").Process(target=spin, daemon=True).start()
        compare("beside a busy program", task)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
