"""A scorer's figures for each item and group, beside the raters' own."""

import itertools

import numpy as np

from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.errors import UserError
from labcoder.domain.scoring import NO_ITEM
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.scoring import RaterPairs, ScoreCard, Standing, group_standing, score_card
from labcoder.study import codings, documents
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.groups import group_of_rows, looks
from labcoder.workflows.questions import questions
from labcoder.workflows.wording import scientific_words

MIN_DOUBLE_SCORED = 10
MAX_GROUPS = 30


def card_of(study: Study, code: Code, evaluation: Evaluation) -> ScoreCard:
    names = {item: own.name for item, own in questions(study, code).items()}
    if card := score_card(evaluation, names, rater_pairs(study, code)):
        return card
    raise UserError(
        f"No answer in the {evaluation.place} is scored, so {evaluation.run.name} is untested. "
        "Score more answers, or train with five folds."
    )


def rater_pairs(study: Study, code: Code) -> dict[int, RaterPairs]:
    """Every pair of blind scores, for the items that have enough of them."""
    rows, found = documents.layout(study), {}
    raters = list(codings.independent_labels(study, code).values())
    for item, question in questions(study, code).items() if len(raters) > 1 else ():
        at = np.flatnonzero(rows.counted & (rows.items == item))
        index = np.full(len(code.levels) + 1, UNREAD)
        index[list(question.places)] = range(len(question.places))
        each = itertools.combinations((index[own[at]] for own in raters), 2)
        table = np.hstack([np.array([rows.segments[at], first, second]) for first, second in each])
        table = table[:, (table[1:] != UNREAD).all(axis=0)]
        if len(set(table[0])) >= MIN_DOUBLE_SCORED:
            found[item] = RaterPairs(table[0], table[1], table[2], len(question.places))
    return found


def grouping_attributes(study: Study) -> list[str]:
    """Those that make groups, unlike an id or a time of day."""
    names = documents.all_attributes(study)
    return [name for name in names if 1 < len(looks(study, name)) <= MAX_GROUPS]


def standings_by(study: Study, code: Code, evaluation: Evaluation, by: str) -> list[Standing]:
    segments, groups = documents.layout(study).segments, group_of_rows(study, by)
    raters = rater_pairs(study, code)
    found = (
        group_standing(look.label or look.value, evaluation, segments[groups == look.value], raters)
        for look in looks(study, by)
    )
    return [own for own in found if own]


@cached(Change.DOCUMENTS | Change.SETTINGS)
def item_wording(study: Study) -> dict[int, tuple[float, float]]:
    """The mean number of words in each item's answers, and of scientific words."""
    from labcoder.text.terms import count_terms  # Slow to import.

    rows, texts = documents.layout(study), documents.texts(study)
    inside = np.flatnonzero(rows.counted & (rows.items != NO_ITEM))
    answers, owners = [texts[row] for row in inside], rows.items[inside]
    terms = count_terms(answers, scientific_words(study), settings(study).language)
    counts = np.array([[len(answer.split()) for answer in answers], terms])
    means = {item: counts[:, owners == item].mean(axis=1) for item in set(owners.tolist())}
    return {item: (float(words), float(own)) for item, (words, own) in means.items()}
