"""What a report says about scorers."""

import itertools
from collections.abc import Sequence
from contextlib import suppress

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.runs import Run
from labcoder.domain.tables import Table
from labcoder.figures import scorer_comparison as comparison
from labcoder.figures import scoring
from labcoder.figures.chart import Chart
from labcoder.formats.word_report import Block, Heading, Listing, Text
from labcoder.stats.evaluation import Part
from labcoder.stats.scoring import ScoreCard, review_curve
from labcoder.study.store import Study
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.runs import best_run
from labcoder.workflows.score_cards import card_of, grouping_attributes, item_wording, standings_by

_MATRICES_IN_A_FIGURE = 6


def scorer_findings(
    study: Study, code: Code, runs: Sequence[Run], trial: int | None
) -> list[Block | Chart]:
    content: list[Block | Chart | None] = [Heading("How good the scorers are", 3)]
    cards: dict[int, ScoreCard] = {}
    for run in runs:
        evaluation = evaluate(study, run, code, Part.TEST, trial)
        try:
            cards[run.id] = card = card_of(study, code, evaluation)
        except UserError as error:
            content.append(Text(str(error)))
            continue
        about = " ".join([scoring.card_verdict(card), *evaluation.notes])
        caption = f"{run.title} for {code.name}, on the {evaluation.place}. {about}"
        content.append(_listing(scoring.card_table(card), caption))
    if cards:
        best = cards[best_run(study, code, [run for run in runs if run.id in cards]).id]
        content += [scoring.items_chart(code.name, list(cards.values()))]
        content += _comparisons(study, code, list(cards.values()))
        content += _in_detail(study, code, best, several=len(cards) > 1)
    return [part for part in content if part]


def _comparisons(study: Study, code: Code, cards: list[ScoreCard]) -> list[Block | Chart | None]:
    content: list[Block | Chart | None] = []
    for pair in itertools.combinations(cards, 2):
        with suppress(UserError):
            content.append(Text(comparison.paired_verdict(*pair)))
            content.append(comparison.paired_chart(code.name, *pair))
    wording = item_wording(study)
    if chart := comparison.wording_chart(code.name, cards, wording):
        content += [chart, *(Text(comparison.wording_verdict(card, wording)) for card in cards)]
    return content


def _in_detail(
    study: Study, code: Code, card: ScoreCard, several: bool
) -> list[Block | Chart | None]:
    title, items = card.evaluation.run.title, list(card.items)
    content: list[Block | Chart | None] = [Heading(f"{title} in detail", 3)]
    content += [Text("Of these scorers it did best on validation data.")] * several
    for start in range(0, len(items), _MATRICES_IN_A_FIGURE):
        shown = items[start : start + _MATRICES_IN_A_FIGURE]
        content.append(scoring.confusion_chart(code.name, card, shown))
    for by in grouping_attributes(study):
        if len(groups := standings_by(study, code, card.evaluation, by)) > 1:
            caption = f"{title} by {by}. {scoring.groups_verdict(groups)}"
            content.append(_listing(scoring.standings_table(by, groups), caption))
            content.append(scoring.groups_chart(code.name, by, card, groups))
    return [
        *content,
        scoring.review_chart(code.name, card.evaluation, review_curve(card.evaluation)),
    ]


def _listing(table: Table, caption: str) -> Listing:
    return Listing(table, f"{caption} SMD is the standardised mean difference from the raters.")
