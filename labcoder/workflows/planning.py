"""Working out what a training will learn from and be tested on, before it starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import NO, UNREAD, YES, Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.domain.runs import MAX_SEED, Trial
from labcoder.domain.sampling import Placement, Side
from labcoder.stats.results import FEW_POSITIVES
from labcoder.stats.splits import Unit, choose_validation
from labcoder.study import codebook, codings, samples
from labcoder.study.documents import layout
from labcoder.study.store import Study
from labcoder.workflows import sampling
from labcoder.workflows.snapshots import Snapshot

MIN_EXAMPLES = 5
_SPLIT_ATTEMPTS = 50


@dataclass(frozen=True)
class Examples:
    """How many sentences there are for one code."""

    code: Code
    yes: int
    no: int
    hold_out_yes: int
    problem: str
    """Why the code cannot be trained, if it cannot."""

    @property
    def warning(self) -> str:
        if self.hold_out_yes >= FEW_POSITIVES or self.problem:
            return ""
        return (
            f"The hold-out has {count(self.hold_out_yes, 'sentence')} with “{self.code.name}”. "
            f"With fewer than {FEW_POSITIVES}, its figures are rough or undefined."
        )


@dataclass(frozen=True)
class Division:
    """The study's coded documents, on their sides. Nothing is stored until a training starts."""

    new_placements: Mapping[int, Placement]
    pool: Sequence[Unit]
    """For training, and for validation unless a table gave that."""
    validation: tuple[int, ...]
    hold_out: tuple[int, ...]
    examples: Mapping[int, Examples]
    notices: tuple[str, ...]


def divide(study: Study) -> Division:
    rows, codes = layout(study), list(codebook.codes(study).values())
    coded, _ = codings.coded_documents(study)
    new = sampling.place_undrawn(study, coded)
    placed = samples.placements(study) | new
    sides = {
        side: [d for d in rows.spans if d in coded and placed[d].side is side] for side in Side
    }
    pool, tied, leaking = [], 0, 0
    for unit in sampling.units(study):
        training = tuple(d for d in unit if d in coded and placed[d].side is Side.TRAINING)
        held = [placed[d] for d in unit if d in placed and placed[d].side is Side.HOLD_OUT]
        # Teams that were named after the hold-out was drawn can straddle it. A table's own
        # split is taken as it is.
        kept = tuple(d for d in training if not held or (placed[d].given and held[0].given))
        tied += len(training) - len(kept)
        leaking += len(kept) if held else 0
        pool += [kept] if kept else []
    notices = []
    if tied:
        notices.append(
            f"Not learning from {count(tied, 'document')} with the team or text of a hold-out one."
        )
    if leaking:
        notices.append(
            f"The imported split trains on {count(leaking, 'document')} with the team or text of "
            "a test document, which flatters the model."
        )
    if left_out := len(sides[Side.LEFT_OUT]):
        notices.append(f"The imported split leaves out {count(left_out, 'coded document')}.")
    validation, hold_out = tuple(sides[Side.VALIDATION]), tuple(sides[Side.HOLD_OUT])
    examples = {code.id: _examples(study, code, pool, hold_out) for code in codes}
    return Division(new, pool, validation, hold_out, examples, tuple(notices))


def split_trials(
    division: Division, snapshot: Snapshot, trials: int, seed: int
) -> tuple[Trial, ...]:
    """A fresh division of the pool for each trial, unless a table gave the validation set."""
    pool = [document for unit in division.pool for document in unit]
    result = []
    for trial in range(trials):
        rng = np.random.default_rng([seed, trial])
        for _ in range(_SPLIT_ATTEMPTS):
            carved = set() if division.validation else choose_validation(division.pool, rng)
            training = tuple(document for document in pool if document not in carved)
            labels = snapshot.final[:, snapshot.layout.within(training)]
            if all(YES in row and NO in row for row in labels):
                break
        else:
            raise UserError(
                "The codes occur in too few documents to train them together. "
                "Train one at a time, or code more documents."
            )
        validation = division.validation or tuple(d for d in pool if d in carved)
        result.append(Trial(int(rng.integers(MAX_SEED)), training, validation))
    return tuple(result)


def _examples(study: Study, code: Code, pool: Sequence[Unit], hold_out: Sequence[int]) -> Examples:
    if code.kind is not CodeKind.PRESENCE:
        problem = f"“{code.name}” is a {code.kind} code. The models learn yes/no codes only."
        return Examples(code, 0, 0, 0, problem)
    snapshot = Snapshot.take(study, [code])
    in_pool = snapshot.layout.within(document for unit in pool for document in unit)
    yes, no = _yes_and_no(snapshot.final[0, in_pool])
    held_yes, _ = _yes_and_no(snapshot.reference[0, snapshot.layout.within(hold_out)])
    problem = ""
    if (snapshot.final == UNREAD).all():
        problem = f"No sentence has been coded for “{code.name}” yet. Code some documents first."
    elif min(yes, no) < MIN_EXAMPLES:
        problem = (
            f"Too few examples of “{code.name}” to learn from: outside the hold-out it has "
            f"{count(yes, 'sentence')} coded yes and {no:,} coded no, and a model needs at least "
            f"{MIN_EXAMPLES} of each. Code more documents."
        )
    elif len(pool) < 2:
        problem = (
            f"“{code.name}” is coded in too few different documents. Whole documents are set aside "
            "to test a model, so code at least three."
        )
    return Examples(code, yes, no, held_yes, problem)


def _yes_and_no(labels: Ints) -> tuple[int, int]:
    return int((labels == YES).sum()), int((labels == NO).sum())
