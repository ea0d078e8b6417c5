"""A scorer's scores for the answers that no person has scored, and which of them to review."""

from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Flags, Floats, Ints
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.names import distinct_names
from labcoder.domain.runs import Run
from labcoder.domain.scoring import NO_ITEM
from labcoder.domain.tables import Cell, Table
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.stats.scoring import ReviewCurve, confidences, review_curve
from labcoder.study import codebook, codings, documents
from labcoder.study.store import Study
from labcoder.workflows.outputs import evaluate, outputs

_LISTED = 500


@dataclass(frozen=True)
class NewScores:
    """Each array has an entry for each row of the layout."""

    segments: Ints
    items: Ints
    answers: Flags
    """The rows that the code is for."""
    by_hand: Ints
    decisions: Ints
    """On today's levels. Unread where the run has no score."""
    confidence: Floats
    new: Flags
    """The answers that the run scored and that had no person's score when it was trained."""

    @property
    def unscored(self) -> int:
        """Answers that neither a person nor the run has scored."""
        return int((self.answers & (self.by_hand == UNREAD) & (self.decisions == UNREAD)).sum())

    @property
    def waiting(self) -> Ints:
        """The rows that only the run has scored, the least sure first."""
        return self.to_review(1)

    def to_review(self, share: float) -> Ints:
        """What is left of the least sure `share` of the new answers, so that reviewing ends."""
        if not 0 <= share <= 1:
            raise UserError("The share to review lies between 0 and 1.")
        rows = np.flatnonzero(self.new)
        rows = rows[self.confidence[rows].argsort(kind="stable")][: round(share * len(rows))]
        return np.asarray(rows[self.by_hand[rows] == UNREAD])

    def review_order(self, share: float) -> tuple[int, ...]:
        """Segments, item by item, so that a reviewer has one rubric in mind at a time."""
        rows = self.to_review(share)
        return tuple(self.segments[rows[self.items[rows].argsort(kind="stable")]].tolist())


def new_scores(study: Study, run: Run, code: Code) -> NewScores:
    rows, found = documents.layout(study), outputs(study, run, code)
    chances, decisions = found.for_rows(rows)
    today = [code.levels.index(x) if x in code.levels else UNREAD for x in found.levels]
    then, levels = found.snapshot, np.array([*today, UNREAD])[decisions]
    known = then.layout.segments[then.final[list(run.codes).index(code.id)] != UNREAD]
    by_hand = codings.labels(study, code, View.FINAL)
    return NewScores(
        rows.segments,
        rows.items,
        rows.counted & ((rows.items != NO_ITEM) | ~rows.items.any() | (levels != UNREAD)),
        by_hand,
        levels,
        confidences(chances, decisions),
        rows.counted & (levels != UNREAD) & ~(np.isin(rows.segments, known) & (by_hand != UNREAD)),
    )


def expected_gain(study: Study, run: Run, code: Code) -> tuple[Evaluation, ReviewCurve] | None:
    """What reviewing brings. It is a choice, so the hold-out has no part in it."""
    evaluation = evaluate(study, run, code, Part.TEST if run.settings.folds else Part.VALIDATION)
    return (evaluation, review_curve(evaluation)) if len(evaluation.pooled.truth) else None


def least_sure(study: Study, scores: NewScores, code: Code) -> Table:
    texts, items = documents.texts(study), codebook.items(study)
    rows: list[list[Cell]] = [
        [
            item.name if (item := items.get(int(scores.items[row]))) else None,
            *(code.levels[scores.decisions[row]], f"{scores.confidence[row]:.0%}", texts[row]),
        ]
        for row in scores.waiting[:_LISTED].tolist()
    ]
    return Table(["Item", "Score", "Confidence", "Answer"], rows)


def score_table(study: Study, run: Run, code: Code, share: float = 0) -> Table:
    """A row for each answer. A person's score counts where there is one, else the run's."""
    scores, segments = new_scores(study, run, code), documents.segments(study)
    owners, items = documents.documents(study), codebook.items(study)
    levels, doubtful = _as_cells(code), set(scores.to_review(share).tolist())
    names = documents.all_attributes(study)
    values = [documents.attribute_values(study, name) for name in names]
    header = ["document", "item", "text", code.name, "scored by", "model’s score", "confidence"]
    header.append("to review")
    rows: list[list[Cell]] = []
    for row in np.flatnonzero(scores.answers).tolist():
        segment, person, model = segments[row], scores.by_hand[row], scores.decisions[row]
        source = "a person" if person != UNREAD else run.name if model != UNREAD else None
        rows.append(
            [
                *(
                    owners[segment.document].name,
                    items[segment.item].name if segment.item else None,
                ),
                *(segment.text, levels[model if person == UNREAD else person], source),
                levels[model],
                None if model == UNREAD else round(float(scores.confidence[row]), 4),
                "yes" if row in doubtful else None,
                *(own[row] for own in values),
            ]
        )
    return Table(distinct_names([*header, *names]), rows)


def _as_cells(code: Code) -> list[Cell]:
    """Numbers as numbers. The last entry stands for unread."""
    try:
        numbers = [float(level) for level in code.levels]
    except ValueError:
        return [*code.levels, None]
    if not np.isfinite(numbers).all():
        return [*code.levels, None]
    return [*(int(own) if own.is_integer() else own for own in numbers), None]
