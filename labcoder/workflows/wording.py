"""The words of students' answers: which are scientific, and which spelling correction changes."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress
from labcoder.domain.sampling import Side
from labcoder.study import codebook, documents, samples
from labcoder.study.scoring import scoring_words, store_scoring_words
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study

MAX_WORDS = 50_000


@dataclass(frozen=True)
class Correction:
    written: str
    read: str
    times: int
    example: str
    kept: bool
    """The researcher wants it read as written."""


def scientific_words(study: Study) -> tuple[str, ...]:
    if own := scoring_words(study).scientific:
        return own
    listed = files("labcoder") / f"resources/scientific-words-{settings(study).language}.txt"
    return tuple(listed.read_text(encoding="utf-8").split())


def set_scientific_words(study: Study, typed: str) -> None:
    """Words apart by spaces, commas or lines. None at all brings the built-in list back."""
    words = tuple(dict.fromkeys(re.findall(r"[^\W\d_]+", typed)))
    if len(words) > MAX_WORDS:
        raise UserError(f"The list has {len(words):,} words, and at most {MAX_WORDS:,} are taken.")
    with study.action("change the scientific words", Change.SETTINGS):
        store_scoring_words(study, replace(scoring_words(study), scientific=words or None))


def read_word_list(path: Path) -> str:
    from labcoder.formats.plain_text import read_text  # Slow to import.

    return read_text(path)


def protected_words(study: Study) -> tuple[str, ...]:
    return (*scientific_words(study), *scoring_words(study).kept)


def keep_words(study: Study, words: Iterable[str]) -> None:
    """These and no others are to be left alone from the next training on."""
    kept = tuple(sorted({word.strip().lower() for word in words} - {""}))
    if kept != scoring_words(study).kept:
        with study.action("review the spelling", Change.SETTINGS):
            store_scoring_words(study, replace(scoring_words(study), kept=kept))


def corrections(study: Study, on_progress: OnProgress) -> list[Correction]:
    """What a scorer that learns from all answers outside the hold-out would change in those."""
    from labcoder.text.spelling import Speller  # Slow to import.

    rows, texts, items = documents.layout(study), documents.texts(study), codebook.items(study)
    held = (id_ for id_, place in samples.placements(study).items() if place.side is Side.HOLD_OUT)
    open_, given = rows.counted & ~rows.within(held), scientific_words(study)
    times, examples, done = Counter[tuple[str, str]](), dict[tuple[str, str], str](), 0
    for id_ in np.unique(rows.items[open_]).tolist():
        answers = [texts[row] for row in np.flatnonzero(open_ & (rows.items == id_))]
        own = [items[id_].task, items[id_].rubric] if id_ in items else []
        speller = Speller.learn(settings(study).language, answers, [*own, *given])
        for answer in answers:
            on_progress((done := done + 1) / open_.sum())
            for written, read in speller.corrections(answer):
                times[pair := (written.lower(), read.lower())] += 1
                examples.setdefault(pair, answer)
    kept = scoring_words(study).kept
    return [
        Correction(*pair, number, examples[pair], pair[0] in kept)
        for pair, number in sorted(times.items(), key=lambda entry: (-entry[1], entry[0]))
    ]
