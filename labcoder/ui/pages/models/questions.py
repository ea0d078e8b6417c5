"""The three questions of the Models page, each answered in words above its evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import Code
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import time_left
from labcoder.figures import trust
from labcoder.figures.chart import Chart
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
from labcoder.stats.results import HumanBand
from labcoder.study.store import Study
from labcoder.ui.desk import Desk
from labcoder.ui.messages import attempt
from labcoder.ui.plots.chart_view import ChartView
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import breathe
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import Choice, Notice, Switches, column, label, row
from labcoder.workflows.comparing import compare_runs, scores_by_group
from labcoder.workflows.evidence import learning_curve, start_curve

_MOST_VERDICTS = 3
Verdict = tuple[Sequence[str], Chart | None]


@dataclass(frozen=True)
class Shown:
    code: Code
    evaluations: Sequence[Evaluation]
    best: int
    """Which of them did best on validation data."""
    human: HumanBand | None
    attributes: Sequence[str]


class Tab(QWidget):
    """Only the tab in view is kept up to date."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        breathe()  # The page makes nine of these while a study opens.
        self.desk, self.study = desk, desk.study
        self.answer = Notice("info")
        self.shown: Shown
        self.view: ChartView

    def fill(self, shown: Shown) -> None:
        self.shown = shown
        self.redraw()

    def redraw(self) -> None:
        raise NotImplementedError

    def think(self, work: Callable[[Study], Verdict], empty: str = "") -> None:
        """Work the answer and its chart out on a thread. `empty` stands for a missing chart."""

        def show(verdict: Verdict) -> None:
            self.answer.say(*verdict[0], most=_MOST_VERDICTS)
            self.view.show_chart(verdict[1], empty)

        def refused(reason: str) -> None:
            self.answer.say()
            self.view.show_chart(None, reason)

        self.desk.thinker.ask(work, show, refused)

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
        shown, metrics = self.shown, self.metrics.value
        by = self.by.offer([("Nothing", None), *((name, name) for name in shown.attributes)]).value
        self.run.setVisible(bool(by))
        self.metrics.setVisible(not by)
        name, own = shown.code.name, self.pick(self.run)

        def by_group(study: Study) -> Verdict:
            groups = scores_by_group(study, own, by)
            kappa = defined(table_metrics(own.pooled.table)[Metric.KAPPA])
            chart = trust.groups_chart(name, by, own, groups, kappa) if groups else None
            return [trust.groups_verdict(groups, kappa)], chart

        def overall(_: Study) -> Verdict:
            every, human = shown.evaluations, shown.human
            intervals = [metric_intervals(each.trials, each.graded) for each in every]
            kappas = [(e.run, x.get(Metric.KAPPA)) for e, x in zip(every, intervals, strict=True)]
            kappas.sort(key=lambda pair: -pair[1].value if pair[1] else 1)
            verdicts = [f"{run.title}: {trust.good_enough(kappa, human)}" for run, kappa in kappas]
            return verdicts, metrics_chart(name, every, human, intervals, metrics)

        self.think(by_group if by else overall, "No coded sentence is in this part.")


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
        name = self.shown.code.name

        def compare(_: Study) -> Verdict:
            if first is second:
                raise UserError("Choose two different runs. If there is only one, train another.")
            comparison = compare_runs(first, second)
            return [comparison_verdict(comparison)], comparison_chart(name, comparison)

        self.think(compare)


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
            chart = trust.curve_chart(code.name, curve, self.shown.human)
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
