"""Working out what a training will learn from and be tested on, before it starts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import NO, UNREAD, YES, Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, quoted
from labcoder.domain.runs import MAX_SEED, MAX_TRIALS, TrainSettings, Trial
from labcoder.domain.sampling import Placement, Side
from labcoder.domain.scoring import NO_ITEM, Question
from labcoder.stats.evaluation import FEW_POSITIVES
from labcoder.stats.splits import (
    MIN_UNITS,
    VALIDATION_SHARE,
    Unit,
    choose_validation,
    deal_stratified,
)
from labcoder.study import codebook, codings, samples
from labcoder.study.documents import Layout, layout
from labcoder.study.store import Study
from labcoder.workflows import sampling
from labcoder.workflows.questions import questions, scores_answers
from labcoder.workflows.snapshots import Snapshot

MIN_EXAMPLES = 5
MIN_ANSWERS = 15
_ENOUGH = (
    f"an item needs {MIN_ANSWERS} scored answers outside the hold-out, {MIN_EXAMPLES} of them "
    "with another score than its commonest."
)
_SPLIT_ATTEMPTS = 50
_INNER_VALIDATION = 0.2


@dataclass(frozen=True)
class Examples:
    """How many sentences there are for one code."""

    code: Code
    counts: tuple[int, ...]
    """Of each level, outside the hold-out."""
    problem: str
    """Why the code cannot be trained, if it cannot."""
    warning: str = ""
    scored: bool = False
    """It gets scorers, not a model that codes sentences."""
    questions: Mapping[int, Question] = field(default_factory=dict)
    """The items that have enough scored answers."""

    @property
    def summary(self) -> str:
        if self.questions.keys() - {NO_ITEM}:
            return f"{count(sum(self.counts), 'answer')} to {count(len(self.questions), 'item')}"
        if self.code.kind is CodeKind.PRESENCE:
            return f"{self.counts[YES]:,} yes and {self.counts[NO]:,} no"
        return f"{sum(self.counts):,} in {count(len(self.counts), 'level')}"

    def problem_for(self, settings: TrainSettings) -> str:
        if self.scored and settings.model.has_prompt:
            return f"{settings.model.label} says only yes or no, so it cannot score answers."
        learnable = settings.recommended or self.scored or self.code.kind is CodeKind.PRESENCE
        if self.problem or learnable:
            return self.problem
        return (
            f"“{self.code.name}” is a {self.code.kind} code. The published recipes learn yes/no "
            "codes only; the recommended ones learn it."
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


def divide(study: Study, folds: bool = False) -> Division:
    """Cross-validation sets no new hold-out aside, and takes in an imported validation set."""
    rows, codes = layout(study), list(codebook.codes(study).values())
    coded, _ = codings.coded_documents(study)
    new = {} if folds else sampling.place_undrawn(study, coded)
    placed = dict.fromkeys(coded, Placement(Side.TRAINING)) | samples.placements(study) | new
    if folds:
        given = [d for d, placement in placed.items() if placement.side is Side.VALIDATION]
        placed |= dict.fromkeys(given, Placement(Side.TRAINING, given=True))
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
    examples = {code.id: _examples(study, code, pool, hold_out, folds) for code in codes}
    return Division(new, pool, validation, hold_out, examples, tuple(notices))


def split_trials(
    division: Division,
    snapshot: Snapshot,
    settings: TrainSettings,
    pinned: Collection[int] = (),
    items: Sequence[Collection[int]] = (),
) -> tuple[Trial, ...]:
    """Each trial's documents. The `pinned` ones are always for training.

    `items` has those of each code that gets scorers.
    """
    rows, needed = snapshot.layout, snapshot.final
    if items:
        pairs = [(own, item) for own, each in zip(needed, items, strict=True) for item in each]
        needed = np.array([np.where(rows.items == item, own, UNREAD) for own, item in pairs])
    pool = [document for unit in division.pool for document in unit]
    free = [unit for unit in division.pool if not any(d in pinned for d in unit)]
    strata = {unit: rows.items[rows.spans[unit[0]].start] if items else 0 for unit in free}
    if settings.folds and len(free) < max(settings.folds, MIN_UNITS + 1):
        raise UserError(
            f"{settings.folds} folds need at least {max(settings.folds, MIN_UNITS + 1)} different "
            f"coded documents outside the hold-out, and there are {len(free)}."
        )
    # Recommended trials each leave a fold out, so that a coded document has an output from a
    # model that never saw it. A single trial cannot give that, and keeps its data.
    by_folds = settings.recommended and settings.trials > 1 and len(free) >= MAX_TRIALS
    # The number of folds in each attempt. Trials can do without any, cross-validation cannot.
    if settings.folds:
        attempts = [settings.folds] * _SPLIT_ATTEMPTS
    else:
        attempts = [*[MAX_TRIALS] * _SPLIT_ATTEMPTS, 0] if by_folds else [0]
    for attempt, number in enumerate(attempts):
        rng = np.random.default_rng([settings.seed, MAX_SEED, attempt])
        # The scorer that is kept, the first trial's, learns from the largest units.
        spared = 2 if items else 0
        folds = (
            deal_stratified(strata, number, rng, spared=spared)
            if number
            else [[]] * settings.trials
        )
        trials = []
        for index, fold in enumerate(folds[: settings.folds or settings.trials]):
            left_out = set(fold)
            rest = [unit for unit in free if unit not in left_out]
            share = _INNER_VALIDATION if settings.recommended else VALIDATION_SHARE
            if number == MAX_TRIALS:
                # The next fold validates, so that each document does so once.
                rest, share = folds[(index + 1) % number], 1
            test = tuple(document for unit in fold for document in unit)
            rng = np.random.default_rng([settings.seed, index])
            if not (trial := _trial(division, rows, needed, pool, rest, share, test, rng)):
                break
            trials.append(trial)
        else:
            return tuple(trials)
    raise UserError(
        "The codes occur in too few documents to train them together. "
        "Train one at a time, or code more documents."
    )


def _trial(
    division: Division,
    rows: Layout,
    needed: Ints,
    pool: Sequence[int],
    free: Sequence[Unit],
    share: float,
    test: tuple[int, ...],
    rng: np.random.Generator,
) -> Trial | None:
    """Validation is this share of `free`, unless a table gave it. Training gets two levels of
    each row of `needed`."""
    for _ in range(1 if division.validation or share == 1 else _SPLIT_ATTEMPTS):
        carved = set() if division.validation or not free else choose_validation(free, rng, share)
        left_out = carved | set(test)
        training = tuple(document for document in pool if document not in left_out)
        labels = needed[:, rows.within(training)]
        if all(len(np.unique(row[row != UNREAD])) > 1 for row in labels):
            validation = division.validation or tuple(d for d in pool if d in carved)
            return Trial(int(rng.integers(MAX_SEED)), training, validation, test)
    return None


def _examples(
    study: Study, code: Code, pool: Sequence[Unit], hold_out: Sequence[int], folds: bool
) -> Examples:
    snapshot = Snapshot.take(study, [code])
    inside = snapshot.layout.within(d for unit in pool for d in unit)
    labels, scored = snapshot.final[0, inside], scores_answers(study, code)
    asked, lacking = (
        _scorable(study, code, labels, snapshot.layout.items[inside]) if scored else ({}, [])
    )
    counts = tuple(np.bincount(labels[labels != UNREAD], minlength=len(code.levels)).tolist())
    problem = warning = ""
    if (snapshot.final == UNREAD).all():
        problem = f"No sentence has been coded for “{code.name}” yet. Code some documents first."
    elif sorted(counts)[-2] < MIN_EXAMPLES:
        has = f"only one level or none with {MIN_EXAMPLES} sentences, and a model needs two"
        if code.kind is CodeKind.PRESENCE:
            has = (
                f"{count(counts[YES], 'sentence')} coded yes and {counts[NO]:,} coded no, and a "
                f"model needs at least {MIN_EXAMPLES} of each"
            )
        problem = (
            f"Too few examples of “{code.name}” to learn from: outside the hold-out it has {has}. "
            "Code more documents."
        )
    elif scored and not asked:
        problem = f"No item has enough answers scored for “{code.name}”: {_ENOUGH}"
    elif len(pool) < 2:
        problem = (
            f"“{code.name}” is coded in too few different documents. Whole documents are set aside "
            "to test a model, so code at least three."
        )
    elif lacking:
        warning = f"No scorer for {quoted(lacking)}: {_ENOUGH}"
    elif code.kind is CodeKind.PRESENCE and not folds:
        held = int((snapshot.reference[0, snapshot.layout.within(hold_out)] == YES).sum())
        if held < FEW_POSITIVES:
            warning = (
                f"The hold-out has {count(held, 'sentence')} with “{code.name}”. With fewer than "
                f"{FEW_POSITIVES} its figures are rough. Cross-validation, an advanced setting, "
                "gives firmer ones."
            )
    return Examples(code, counts, problem, warning, scored, asked)


def _scorable(
    study: Study, code: Code, labels: Ints, items: Ints
) -> tuple[dict[int, Question], list[str]]:
    """The items that can get a scorer, and the names of those with too few scores."""
    asked, lacking = {}, []
    for item, question in questions(study, code).items():
        counts = (labels[items == item, None] == np.array(question.places)).sum(axis=0)
        if counts.sum() >= MIN_ANSWERS and counts.sum() - counts.max() >= MIN_EXAMPLES:
            asked[item] = question
        elif counts.any():
            lacking.append(question.name or "answers without an item")
    return asked, lacking
