"""The study's adapted base models: finding one, and which texts it has seen."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Flags
from labcoder.domain.names import fold
from labcoder.domain.runs import TrainSettings
from labcoder.domain.scoring import NO_ITEM, Adaptation, is_telling
from labcoder.study import documents
from labcoder.study.runs import run_folder
from labcoder.study.scoring import adaptations
from labcoder.study.store import Change, Study


def known_as(study: Study, base: str) -> str:
    """An adapted base's name, also where it was given as its folder."""
    folder = Path(base).expanduser().resolve()
    return next((name for name in adaptations(study) if run_folder(study, name) == folder), base)


def base_place(study: Study, base: str) -> str:
    """The folder of an adapted base; any other base stays as it is named."""
    return str(run_folder(study, base)) if base in adaptations(study) else base


def with_base_place(study: Study, settings: TrainSettings) -> TrainSettings:
    return replace(settings, base=base_place(study, settings.base))


def text_print(text: str) -> str:
    """By this a text is known again if it is imported anew. Empty for a short one."""
    return hashlib.sha256(fold(text).encode()).hexdigest()[:16] if is_telling(text) else ""


def seen_rows(study: Study, adaptation: Adaptation) -> Flags:
    rows, prints = documents.layout(study), set(adaptation.prints)
    again = np.array([text_print(text) in prints for text in documents.texts(study)], bool)
    # Sentences can have been split or joined since.
    whole = (rows.items == NO_ITEM) & np.isin(rows.documents, adaptation.documents)
    return np.asarray(np.isin(rows.segments, adaptation.segments) | whole | again)


def remove_adaptation(study: Study, adaptation: Adaptation) -> None:
    """Its files go when the study is closed. Runs that started from it are whole without it."""
    with study.action("delete an adapted model", Change.RUNS):
        study.remove([adaptation.id])
