"""Fitting a classifier directly, on made-up notes."""

from dataclasses import replace

import numpy as np

from labcoder.domain.documents import Language
from labcoder.domain.progress import ignore_progress
from labcoder.domain.prompts import Prompt
from labcoder.domain.runs import Device, ModelKind, Precision, Recipe, preset
from labcoder.jobs.coding import classifier_type
from labcoder.models.classifier import Examples, Lesson, flatten
from tests.notes import sentences

TAUGHT, CHECKED, FRESH = (
    [sentences(n) for n in range(*span)] for span in ((20,), (30, 36), (50, 56))
)
PROMPT = Prompt("Is the ball longer than the string", Language.ENGLISH)


def truth(documents):
    return np.array([["than" in text, "tied" in text] for text in flatten(documents)], int)


def quick(kind, recipe, base, **changes):
    usual = {"precision": Precision.FP32, "device": Device.CPU, "epochs": 4, "learning_rate": 0.005}
    return replace(preset(ModelKind(kind), Recipe(recipe), str(base)), **usual | changes)


def lesson(settings):
    codes = 2 if settings.recommended else 1
    training, validation = (Examples(own, truth(own)[:, :codes]) for own in (TAUGHT, CHECKED))
    return Lesson(
        training, validation, [2] * codes, 1, PROMPT if settings.model.has_prompt else None
    )


def new(settings):
    return classifier_type(settings)(settings, Language.ENGLISH)


def fitted(settings, given=None, on_step=lambda *_: None, checkpoint=None):
    model = new(settings)
    model.fit(given or lesson(settings), on_step, checkpoint)
    return model


def predict(model, documents=FRESH):
    return model.predict(documents, ignore_progress)
