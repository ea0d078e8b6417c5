"""A model's help with coding, kept away from everything that is measured."""

from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Flags, Ints
from labcoder.domain.assistance import MIN_EXAMPLES, Aim, Answer, Corpus, Question
from labcoder.domain.codes import UNREAD, Code, item_levels
from labcoder.domain.codings import UNAIDED, Basis, Coder, Coding, View
from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.domain.sampling import Placement, Side
from labcoder.domain.tables import Cell, Table
from labcoder.study import codings, samples
from labcoder.study.codebook import items
from labcoder.study.documents import documents, layout, texts
from labcoder.study.handouts import home_study
from labcoder.study.settings import settings
from labcoder.study.sightings import add_sightings
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.notes import segments_by_id
from labcoder.workflows.questions import suits_folds
from labcoder.workflows.route import WorkQueue, blind_documents
from labcoder.workflows.sampling import place_undrawn, units

FIND, CHECK = "Find more examples", "Check my coding"
MAX_SENTENCES = 100_000
"""Of uncoded documents. A larger study gets help on a random part of them."""
_FOR_A_HOLD_OUT = 10


@dataclass(frozen=True)
class Pool:
    corpus: Corpus
    rows: Ints
    """The layout's row for each of its texts."""
    segments: Ints
    open: Flags
    """Whether the model may pick it, or suggest its label."""


def title(aim: Aim, code: Code) -> str:
    return f"{FIND if aim is Aim.TEACH else CHECK} of {code.name}"


def why_no_help(study: Study) -> str:
    return "A packet is coded without a model’s help." if home_study(study) else ""


def set_hold_out_aside(study: Study) -> None:
    """As a training does, before the model has seen any coded document that has no side yet."""
    if refusal := why_no_help(study):
        raise UserError(refusal)
    if new := new_sides(study):
        study.limit_undo(to=Change.LABELS)
        with study.action("set the hold-out aside", Change.SAMPLES, undoable=False):
            samples.add_placements(study, new)


@cached(Change.ALL & ~Change.RUNS)
def new_sides(study: Study) -> dict[int, Placement]:
    """None for answers that will be tested in folds."""
    if suits_folds(study):
        return {}
    waiting = codings.blindly_coded_documents(study)[0] - samples.placements(study).keys()
    return place_undrawn(study, waiting) if len(waiting) >= _FOR_A_HOLD_OUT else {}


@cached(Change.DOCUMENTS | Change.SAMPLES | Change.SETTINGS)
def pool(study: Study) -> Pool:
    """Neither the hold-out nor its teams and copies, and nothing that a split leaves out."""
    rows, placed, coded = (
        layout(study),
        samples.placements(study),
        codings.coded_documents(study)[0],
    )
    sides = {document: placement.side for document, placement in placed.items()}
    unit_of = {
        document: number
        for number, unit in enumerate(units(study))
        if all(sides.get(document) is not Side.HOLD_OUT for document in unit)
        for document in unit
        if sides.get(document) is not Side.LEFT_OUT
    }
    uncoded = np.random.default_rng(0).permutation([d for d in unit_of if d not in coded]).tolist()
    sizes = np.cumsum([rows.spans[d].stop - rows.spans[d].start for d in uncoded])
    beyond = uncoded[int(sizes.searchsorted(MAX_SENTENCES)) + 1 :]
    kept = np.flatnonzero(rows.within(unit_of.keys() - set(beyond)))
    every, owners = texts(study), rows.documents[kept]
    parts = np.split(kept, np.flatnonzero(np.diff(owners)) + 1)
    corpus = Corpus(
        [[every[row] for row in part.tolist()] for part in parts],
        settings(study).language,
        rows.items[kept],
        np.array([unit_of[owner] for owner in owners.tolist()], np.int64),
    )
    return Pool(corpus, kept, rows.segments[kept], ~rows.within(blind_documents(study))[kept])


def known_labels(study: Study, code: Code) -> Ints:
    return codings.labels(study, code, View.FINAL)[pool(study).rows]


def can_learn(study: Study, labels: Ints) -> bool:
    read = labels != UNREAD
    pairs, times = np.unique(
        [pool(study).corpus.items[read], labels[read]], axis=1, return_counts=True
    )
    items = pairs[0][times >= MIN_EXAMPLES]
    return len(np.unique(items)) < len(items)


def teaching_question(study: Study, code: Code, labels: Ints) -> Question:
    _check_examples(study, code, labels)
    among = pool(study).open & (labels == UNREAD)
    if not among.any():
        raise UserError(
            f"No sentence is left to find for “{code.name}”. All are coded, or belong to the "
            "sample, a round or the hold-out, which are coded without help."
        )
    return Question(Aim.TEACH, labels, len(code.levels), among)


def suggesting_question(study: Study, code: Code, labels: Ints) -> Question:
    return Question(Aim.SUGGEST, labels, len(code.levels), pool(study).open)


def checking_question(study: Study, code: Code, coder: Coder) -> Question:
    """Not what is settled or was checked before, nor a document that she is still coding blind."""
    labels, own, rows = known_labels(study, code), pool(study), layout(study)
    _check_examples(study, code, labels)
    hers = codings.coder_labels(study, code, coder)
    unaided = codings.labels_made(study, code, coder, UNAIDED) != UNREAD
    unfinished = rows.within(rows.documents[rows.counted & ~unaided].tolist())[own.rows]
    among = (hers != UNREAD) & (codings.settled_labels(study, code) == UNREAD)
    among &= ~unaided | (codings.labels_made(study, code, coder, [Basis.MODEL_HELP]) == UNREAD)
    among = among[own.rows] & (own.open | ~unfinished)
    if not among.any():
        raise UserError(f"{coder.name} has no labels for “{code.name}” that are left to check.")
    return Question(Aim.CHECK, labels, len(code.levels), among, hers[own.rows])


def work_queue(own: Pool, code: Code, question: Question, answer: Answer) -> WorkQueue:
    segments = tuple(own.segments[answer.texts].tolist())
    if question.aim is Aim.TEACH:
        return WorkQueue(title(Aim.TEACH, code), segments, code.id)
    hints = tuple(
        f"For {code.name}, a model that never saw this label expects “{code.levels[level]}”. It "
        "may well be wrong: change your label, or keep it with Space."
        for level in answer.levels.tolist()
    )
    return WorkQueue(title(Aim.CHECK, code), segments, code.id, hints)


def listed_help(study: Study, aim: Aim, code: Code, coder: Coder, most: int) -> Table:
    """A queue as a table, worked out in this process."""
    from labcoder.models.quick import QuickModel

    set_hold_out_aside(study)
    own = pool(study)
    if aim is Aim.CHECK:
        question = checking_question(study, code, coder)
    else:
        question = teaching_question(study, code, known_labels(study, code))
    answer = QuickModel(own.corpus).answer(question)
    chosen = own.segments[answer.texts[:most]].tolist()
    every, names = segments_by_id(study, chosen), documents(study)
    header = ["document", "position", "text"]
    rows: list[list[Cell]] = [
        [names[each.document].name, each.position, each.text]
        for each in map(every.__getitem__, chosen)
    ]
    if question.checked is not None:
        blind = codings.coder_labels(study, code, coder, blind_only=True)[own.rows] != UNREAD
        seen = own.segments[answer.texts[:most][blind[answer.texts[:most]]]].tolist()
        add_sightings(study, ((id_, code.id, coder.id) for id_ in seen), Basis.MODEL_HELP)
        header += ["label", "the model expects", "chance"]
        for row, text, level, chance in zip(
            rows, answer.texts, answer.levels, answer.chances, strict=False
        ):
            row += [code.levels[question.checked[text]], code.levels[level], float(chance)]
    return Table(header, rows)


def give_helped_label(study: Study, segment: Segment, code: Code, coder: Coder, level: int) -> None:
    if level not in item_levels(code, items(study).get(segment.item or 0)):
        raise UserError(f"“{code.levels[level]}” is not on this item’s scale.")
    made = Coding(segment.id, code.id, coder.id, code.levels[level], Basis.MODEL_HELP)
    with study.action("code a sentence", Change.LABELS, segment=segment.id):
        codings.add_codings(study, [made], [code])


def _check_examples(study: Study, code: Code, labels: Ints) -> None:
    if not can_learn(study, labels):
        raise UserError(
            f"The model needs at least {MIN_EXAMPLES} sentences with each of two labels for "
            f"“{code.name}”, outside the hold-out. Code a few more first; searching for a telling "
            "word finds examples quickly."
        )
