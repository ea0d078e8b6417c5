"""How long each recipe's BERT needs for all four codes of CSAbstruct, from timed steps.

python -m benchmarks.recipe_cost SENTENCES.csv [BASE]...
"""

import contextlib
import sys
import time
from dataclasses import replace

import pandas as pd

from labcoder.domain.documents import Language
from labcoder.domain.errors import Cancelled
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import ModelKind, Recipe, preset
from labcoder.jobs.coding import classifier_type
from labcoder.models import catalogue
from labcoder.models.classifier import Examples, Lesson
from labcoder.models.workload import recommended_epochs, validation_checks

CODES = ["background", "objective", "method", "result"]


def examples(table: pd.DataFrame, codes: list[str]) -> Examples:
    documents = [own["text"].tolist() for _, own in table.groupby("document", sort=False)]
    return Examples(documents, table[codes].to_numpy())


def seconds(table: pd.DataFrame, base: str, recipe: Recipe, warm_up: int, steps: int) -> float:
    training, validation = (table[table["split"] == part] for part in ("train", "validation"))
    settings = preset(ModelKind.BERT, recipe, str(catalogue.locate(base)))
    epochs = settings.epochs or recommended_epochs(len(training), settings.batch_size)
    settings, codes = replace(settings, epochs=epochs), CODES if settings.recommended else CODES[:1]
    model, marks = classifier_type(settings)(settings, Language.ENGLISH), []

    def on_step(share: float, loss: float) -> None:
        marks.append((share, time.perf_counter()))
        if len(marks) == warm_up + steps:
            raise Cancelled

    lesson = Lesson(examples(training, codes), examples(validation, codes), [2] * len(codes), 0)
    with contextlib.suppress(Cancelled):
        model.fit(lesson, on_step)
    (share_before, before), (share, after) = marks[warm_up - 1], marks[-1]
    total = (after - before) / (share - share_before) * len(CODES) / len(codes)
    if settings.recommended:
        some, started = lesson.validation.documents[::10], time.perf_counter()
        model.network.eval().logits(model.passages(some), ignore_progress)
        total += 10 * (time.perf_counter() - started) * len(validation_checks(epochs))
    return total


if __name__ == "__main__":
    data = pd.read_csv(sys.argv[1])
    for name in sys.argv[2:] or ["ModernBERT-base", "bert-base-uncased"]:
        published = seconds(data, name, Recipe.PUBLISHED, 12, 24) / 60
        ours = seconds(data, name, Recipe.RECOMMENDED, 6, 12) / 60
        print(
            f"{name}: {ours:.0f} min against {published:.0f} as published: {ours / published:.2f}"
        )
