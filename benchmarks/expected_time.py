"""The expected time of a network's training steps, beside the time that they take.

python -m benchmarks.expected_time SENTENCES.csv BASE...

The weights are random, so nothing is downloaded. A training is projected once it has run for ten
seconds. The table needs the columns split, document, text and result, as CSAbstruct has them.
"""

import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.neural_speed import SENTENCES
from benchmarks.random_models import write_random_model
from benchmarks.recipe_cost import examples
from labcoder.domain.documents import Language
from labcoder.domain.errors import Cancelled
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import Device, Family, ModelKind, Precision, Recipe, Switch, preset
from labcoder.domain.runs import TrainSettings as Settings
from labcoder.jobs.coding import classifier_type
from labcoder.models import catalogue, footprint, workload
from labcoder.models.classifier import Lesson
from labcoder.models.computer import Computer
from labcoder.models.neural.rehearsal import rehearse
from labcoder.models.shape import read_shape

SECONDS = 10


def trainings(folder: Path) -> Iterator[tuple[str, Settings]]:
    is_bert = read_shape(folder).family is Family.BERT
    for recipe in Recipe:
        settings = preset(ModelKind.BERT if is_bert else ModelKind.LLAMA, recipe, str(folder))
        epochs = settings.epochs or workload.recommended_epochs(SENTENCES, settings.batch_size)
        yield recipe, (settings := replace(settings, epochs=epochs))
        thrifty = replace(settings, gradient_checkpointing=Switch.ON)
        yield f"{recipe}, checkpointing", thrifty
        if not is_bert and footprint.has_four_bit():
            yield f"{recipe}, checkpointing, 4 bits", replace(thrifty, four_bit=Switch.ON)
        if not settings.recommended:
            yield f"{recipe}, batches too large to record", replace(settings, batch_size=96)


def expected(settings: Settings, computer: Computer, texts: list[str]) -> float:
    folder, amount = Path(settings.base), workload.Amount(len(texts), sum(map(len, texts)))
    rate, shape = workload.tokens_per_character(folder, texts), read_shape(folder)
    work = workload.Workload(amount, workload.Amount(0, 0), amount, 0, rate)
    fitting, _ = workload.neural_seconds(shape, settings, computer, work)
    return fitting - workload.loading_seconds(shape)


def taken(settings: Settings, table: pd.DataFrame) -> float:
    """From the first step on. The pace of the second half stands for the steps that are not run."""
    marks = []

    def on_step(share: float, loss: float) -> None:
        marks.append((share, time.perf_counter()))
        if share == 1 or (len(marks) > 3 and marks[-1][1] - marks[0][1] > SECONDS):
            raise Cancelled

    lesson = Lesson(examples(table, ["result"]), examples(table[:0], ["result"]), [2], 0)
    with contextlib.suppress(Cancelled):
        classifier_type(settings)(settings, Language.ENGLISH).fit(lesson, on_step)
    (half, then), (share, now) = marks[len(marks) // 2], marks[-1]
    return now - marks[0][1] + (1 - share) * (now - then) / (share - half)


def main() -> None:
    table = pd.read_csv(sys.argv[1]).query("split == 'train'")[:SENTENCES]
    texts = table["text"].tolist()
    computer = rehearse(Device.AUTO, Precision.AUTO, ignore_progress)
    print(computer.description, flush=True)
    for base in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            write_random_model(Path(folder), catalogue.shape_of(base), texts)
            for name, settings in trainings(Path(folder)):
                guess, real = expected(settings, computer, texts), taken(settings, table)
                print(f"{base}, {name}: expected {guess:.0f} s, took {real:.0f} s", flush=True)


if __name__ == "__main__":
    main()
