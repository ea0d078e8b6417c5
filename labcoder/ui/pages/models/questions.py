"""The three questions of the Models page, each answered in words above its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import time_left
from labcoder.figures import trust
from labcoder.figures.comparison import comparison_chart, comparison_verdict
from labcoder.figures.performance import (
    AGREEMENT_METRICS,
    PUBLISHED_METRICS,
    metrics_chart,
    resources_in_brief,
)
from labcoder.stats.agreement import defined
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.metrics import Metric, table_metrics
from labcoder.stats.resampling import metric_intervals
from labcoder.study.documents import all_attributes
from labcoder.ui.desk import Desk
from labcoder.ui.messages import attempt
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import Choice, Notice, Switches, column, label, row
from labcoder.workflows.agreement import band
from labcoder.workflows.comparing import compare_runs, scores_by_group
from labcoder.workflows.evidence import learning_curve, start_curve

_MOST_VERDICTS = 3


@dataclass(frozen=True)
class Shown:
    code: Code
    evaluations: Sequence[Evaluation]
    best: int
    """Which of them did best on validation data."""


class Tab(QWidget):
    """Only the tab in view is kept up to date."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.study = desk, desk.study
        self.answer = Notice("info")
        self.shown: Shown

    def fill(self, shown: Shown) -> None:
        self.shown = shown
        self.redraw()

    def redraw(self) -> None:
        raise NotImplementedError

    def pick(self, choice: Choice, otherwise: int | None = None) -> Evaluation:
        """One of the shown runs; at first the best."""
        by_id = {own.run.id: own for own in self.shown.evaluations}
        known = choice.count() == len(by_id) and choice.value in by_id
        choice.offer((own.run.title, id_) for id_, own in by_id.items())
        if not known:
            choice.choose(list(by_id)[self.shown.best if otherwise is None else otherwise])
        choice.setMinimumContentsLength(27)
        return by_id[choice.value]


class GoodEnough(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.by, self.run = Choice("Break down by", self.redraw), Choice("Run", self.redraw)
        sets = {AGREEMENT_METRICS: "Kappa, precision, recall", PUBLISHED_METRICS: "AUC, accuracy"}
        self.metrics, self.view = Switches(sets, self.redraw), ChartView(desk, "Scores")
        controls = row(label("Break down by", wrap=False), self.by, self.run, None, self.metrics)
        self.setLayout(column(self.answer, controls, self.view, grow=self.view))

    def redraw(self) -> None:
        code, evaluations = self.shown.code, self.shown.evaluations
        self.by.offer([("Nothing", None), *((name, name) for name in all_attributes(self.study))])
        self.run.setVisible(bool(self.by.value))
        self.metrics.setVisible(not self.by.value)
        if by := self.by.value:
            own = self.pick(self.run)
            groups = scores_by_group(self.study, own, by)
            kappa = defined(table_metrics(own.pooled.table)[Metric.KAPPA])
            self.answer.say(trust.groups_verdict(groups, kappa))
            chart = trust.groups_chart(code.name, by, own, groups, kappa) if groups else None
            self.view.show_chart(chart, "No coded sentence is in this part.")
            return
        human = band(self.study, code)
        intervals = [metric_intervals(own.trials, own.graded) for own in evaluations]
        kappas = [
            (own.run, each.get(Metric.KAPPA))
            for own, each in zip(evaluations, intervals, strict=True)
        ]
        kappas.sort(key=lambda pair: -pair[1].value if pair[1] else 1)
        verdicts = (f"{run.title}: {trust.good_enough(kappa, human)}" for run, kappa in kappas)
        self.answer.say(*verdicts, most=_MOST_VERDICTS)
        self.view.show_chart(
            metrics_chart(code.name, evaluations, human, intervals, self.metrics.value)
        )


class WorthIt(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.second, self.first = Choice("This run", self.redraw), Choice("Against", self.redraw)
        self.view, self.costs = ChartView(desk, "Difference", compact=True), TableView("Resources")
        self.costs.setFixedWidth(440)
        controls = row(self.second, label("against", wrap=False), self.first, None)
        both = row(self.view, self.costs, grow=self.view)
        self.setLayout(column(self.answer, controls, both, grow=both))

    def redraw(self) -> None:
        sizes = [own.run.resources.parameters for own in self.shown.evaluations]
        by_size = sorted(range(len(sizes)), key=sizes.__getitem__)
        first, second = self.pick(self.first, by_size[0]), self.pick(self.second, by_size[-1])
        self.costs.show_table(
            resources_in_brief(list({e.run.id: e.run for e in (second, first)}.values()))
        )
        try:
            if first is second:
                raise UserError("Choose two different runs. If there is only one, train another.")
            comparison = compare_runs(first, second)
        except UserError as error:
            self.answer.say()
            self.view.show_chart(None, str(error))
            return
        self.answer.say(comparison_verdict(comparison))
        self.view.show_chart(comparison_chart(self.shown.code.name, comparison))


class MoreCoding(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.run, self.view = Choice("Run", self.redraw), ChartView(desk, "Learning curve")
        self.watcher = Watcher(self)
        self.watcher.changed.connect(self._show_progress)
        self.setLayout(column(self.answer, row(self.run, None), self.view, grow=self.view))

    def redraw(self) -> None:
        code, run = self.shown.code, self.pick(self.run, 0).run
        self.answer.say()
        if curve := learning_curve(self.study, run, code):
            stand_in = " A network would take days, so the quick model stands in for it."
            self.answer.say(trust.curve_verdict(curve) + stand_in * bool(run.base))
            chart = trust.curve_chart(code.name, curve, band(self.study, code))
            self.view.show_chart(chart, "There are too few coded documents for a curve.")
        elif not self.watcher.work:
            self.watcher.start(
                "Training on fewer documents",
                lambda: start_curve(self.study, run, code),
                lambda: attempt(self, self.redraw),
            )

    def _show_progress(self) -> None:
        news = self.watcher.progress
        going = f"{news.stage}: {news.share:.0%}{time_left(news.seconds_left)}"
        self.view.show_chart(None, self.watcher.problem or going)
