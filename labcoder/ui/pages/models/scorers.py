"""The Models page's questions about scorers of answers."""

from labcoder.domain.errors import UserError
from labcoder.figures import scorer_comparison as comparison
from labcoder.figures import scoring
from labcoder.stats.scoring import ScoreCard
from labcoder.study.store import Study
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.wording import ScientificWordsDialog
from labcoder.ui.messages import attempt
from labcoder.ui.pages.models.questions import Shown, Tab, Verdict
from labcoder.ui.pages.models.sentence_list import SentenceList
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.widgets import Choice, button, column, label, row
from labcoder.workflows.score_cards import card_of, grouping_attributes, item_wording, standings_by


class ScorerTab(Tab):
    """One of those that stand in for the usual tabs where a code scores answers."""


def _cards(study: Study, shown: Shown) -> list[ScoreCard]:
    """Of the shown runs that were tested on anything."""
    tested = [own for own in shown.evaluations if len(own.pooled.truth)]
    return [card_of(study, shown.code, own) for own in tested or shown.evaluations]


class GoodScores(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.by, self.run = Choice("Break down by", self.redraw), Choice("Run", self.redraw)
        self.view = ChartView(desk, "Agreement with the raters")
        controls = row(label("Break down by", wrap=False), self.by, self.run, None)
        self.setLayout(column(self.answer, controls, self.view, grow=self.view))

    def redraw(self) -> None:
        shown, code, own = self.shown, self.shown.code, self.pick(self.run)
        self.by.offer([("Item", None), *((name, name) for name in grouping_attributes(self.study))])
        self.run.setVisible(bool(by := self.by.value))

        def by_group(study: Study) -> Verdict:
            card, groups = card_of(study, code, own), standings_by(study, code, own, by)
            chart = scoring.groups_chart(code.name, by, card, groups) if groups else None
            return [scoring.groups_verdict(groups)], chart

        def by_item(study: Study) -> Verdict:
            cards = _cards(study, shown)
            ranked = sorted(cards, key=lambda card: -(card.overall.qwk or 0))
            verdicts = [f"{c.evaluation.run.title}: {scoring.card_verdict(c)}" for c in ranked]
            return verdicts, scoring.items_chart(code.name, cards)

        self.think(by_group if by else by_item, "No scored answer is in this part.")


class BetterScorer(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.second, self.first = Choice("This run", self.redraw), Choice("Against", self.redraw)
        self.view = ChartView(desk, "Difference")
        controls = row(self.second, label("against", wrap=False), self.first, None)
        self.setLayout(column(self.answer, controls, self.view, grow=self.view))

    def redraw(self) -> None:
        first, second = self.pick(self.first, self.shown.best - 1), self.pick(self.second)
        code = self.shown.code

        def compare(study: Study) -> Verdict:
            if first is second:
                raise UserError("Choose two different runs. If there is only one, train another.")
            pair = card_of(study, code, first), card_of(study, code, second)
            return [comparison.paired_verdict(*pair)], comparison.paired_chart(code.name, *pair)

        self.think(compare)


class ScoringErrors(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.item, self.run = Choice("Item", self.redraw), Choice("Run", self.redraw)
        self.view, self.answers = ChartView(desk, "Confusion", True), SentenceList(desk, "answer")
        self.view.canvas.cell_clicked.connect(self._cell_clicked)
        both = row(self.view, self.answers)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        controls = row(label("Item", wrap=False), self.item, self.run, None)
        self.setLayout(column(self.answer, controls, both, grow=both))

    def redraw(self) -> None:
        card = card_of(self.study, self.shown.code, self.pick(self.run))
        item = self.item.offer((own.name, id_) for id_, own in card.items.items()).value
        self.answer.say(scoring.closeness(card.items[item]))
        self.view.show_chart(scoring.confusion_chart(self.shown.code.name, card, [item]))
        self.answers.offer(card.evaluation.of_item(item))

    def _cell_clicked(self, _panel: int, down: int, across: int) -> None:
        attempt(self, lambda: self.answers.show_cell(across, down))


class HardItems(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.view = ChartView(desk, "Length and scientific words")
        self.words = button(
            "Scientific words…",
            lambda: ScientificWordsDialog(self, self.study).open(),
            "format-list-text",
        )
        top = row(self.answer, self.words, grow=self.answer)
        self.setLayout(column(top, self.view, grow=self.view))

    def redraw(self) -> None:
        shown = self.shown

        def compare(study: Study) -> Verdict:
            cards, wording = _cards(study, shown), item_wording(study)
            verdicts = [comparison.wording_verdict(card, wording) for card in cards]
            return verdicts, comparison.wording_chart(shown.code.name, cards, wording)

        self.think(compare, "This figure compares items, so it needs several.")
