"""The Models page's questions about scorers of answers."""

from labcoder.domain.errors import UserError
from labcoder.figures import scorer_comparison as comparison
from labcoder.figures import scoring
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.scoring import ScoreCard
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.wording import ScientificWordsDialog
from labcoder.ui.messages import attempt
from labcoder.ui.pages.models.questions import Tab
from labcoder.ui.pages.models.sentence_list import SentenceList
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.widgets import Choice, button, column, label, row
from labcoder.workflows.score_cards import card_of, grouping_attributes, item_wording, standings_by

_MOST_VERDICTS = 3


class ScorerTab(Tab):
    def card(self, evaluation: Evaluation) -> ScoreCard:
        return card_of(self.study, self.shown.code, evaluation)

    def cards(self) -> list[ScoreCard]:
        """Of the shown runs that were tested on anything."""
        everything = self.shown.evaluations
        return list(
            map(self.card, [own for own in everything if len(own.pooled.truth)] or everything)
        )


class GoodScores(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.by, self.run = Choice("Break down by", self.redraw), Choice("Run", self.redraw)
        self.view = ChartView(desk, "Agreement with the raters")
        controls = row(label("Break down by", wrap=False), self.by, self.run, None)
        self.setLayout(column(self.answer, controls, self.view, grow=self.view))

    def redraw(self) -> None:
        code = self.shown.code
        self.by.offer([("Item", None), *((name, name) for name in grouping_attributes(self.study))])
        self.run.setVisible(bool(self.by.value))
        if by := self.by.value:
            card = self.card(self.pick(self.run))
            groups = standings_by(self.study, code, card.evaluation, by)
            self.answer.say(scoring.groups_verdict(groups))
            chart = scoring.groups_chart(code.name, by, card, groups) if groups else None
            self.view.show_chart(chart, "No scored answer is in this part.")
            return
        cards = self.cards()
        ranked = sorted(cards, key=lambda card: -(card.overall.qwk or 0))
        verdicts = (f"{own.evaluation.run.title}: {scoring.card_verdict(own)}" for own in ranked)
        self.answer.say(*verdicts, most=_MOST_VERDICTS)
        self.view.show_chart(scoring.items_chart(code.name, cards))


class BetterScorer(ScorerTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.second, self.first = Choice("This run", self.redraw), Choice("Against", self.redraw)
        self.view = ChartView(desk, "Difference")
        controls = row(self.second, label("against", wrap=False), self.first, None)
        self.setLayout(column(self.answer, controls, self.view, grow=self.view))

    def redraw(self) -> None:
        first, second = self.pick(self.first, self.shown.best - 1), self.pick(self.second)
        self.answer.say()
        try:
            if first is second:
                raise UserError("Choose two different runs. If there is only one, train another.")
            pair = self.card(first), self.card(second)
            self.answer.say(comparison.paired_verdict(*pair))
            self.view.show_chart(comparison.paired_chart(self.shown.code.name, *pair))
        except UserError as error:
            self.view.show_chart(None, str(error))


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
        card = self.card(self.pick(self.run))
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
        cards, wording = self.cards(), item_wording(self.study)
        verdicts = (comparison.wording_verdict(card, wording) for card in cards)
        self.answer.say(*verdicts, most=_MOST_VERDICTS)
        chart = comparison.wording_chart(self.shown.code.name, cards, wording)
        self.view.show_chart(chart, "This figure compares items, so it needs several.")
