"""Gathering all that a report says. This reads the study; writing the report then does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from labcoder.domain.codes import Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.questions import Grouping, measures
from labcoder.domain.runs import Run
from labcoder.domain.tables import Table
from labcoder.figures.agreement import kappa_chart, kappa_table, pair_chart
from labcoder.figures.chart import Chart
from labcoder.figures.differences import difference_verdict, differences_chart
from labcoder.figures.outputs import outputs_chart, roc_chart
from labcoder.figures.performance import (
    AGREEMENT_METRICS,
    confusion_chart,
    correction_chart,
    metrics_chart,
    resources_table,
)
from labcoder.figures.prevalence import Way, prevalence_chart, prevalence_notes
from labcoder.formats.word_report import Block, Heading, Listing, Text
from labcoder.stats.evaluation import Part
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.resampling import metric_intervals
from labcoder.study.documents import layout
from labcoder.study.runs import runs
from labcoder.study.store import Study
from labcoder.workflows import report_tables as printed
from labcoder.workflows.agreement import agreement, band
from labcoder.workflows.hold_out import Look, note_look
from labcoder.workflows.methods_text import codebook_section, methods_section, references_section
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.prevalence import MAX_PAIRS, answers_of, best_answer, contrasts, under_each
from labcoder.workflows.questions import scores_answers
from labcoder.workflows.reliability import item_table, reliability, reliability_table
from labcoder.workflows.replication import replication_tables
from labcoder.workflows.runs import latest_runs, run_notes, trained_codes
from labcoder.workflows.sample_study import NOTICE, is_sample
from labcoder.workflows.scoring_findings import scorer_findings

Content = list[Block | Chart]


@dataclass(frozen=True)
class Report:
    content: Sequence[Block | Chart]
    """Of the Word file."""
    tables: Mapping[str, Table]
    notes: Sequence[str]
    replication: Mapping[str, Table]

    @property
    def charts(self) -> list[Chart]:
        return [part for part in self.content if isinstance(part, Chart)]


def build_report(
    study: Study, chosen: Sequence[Run], grouping: Grouping, trial: int | None = None
) -> Report:
    """For the chosen runs, else for each code's latest run of each model."""
    agreements, content = agreement(study), Content()
    tables = {"kappa": kappa_table(agreements)} if any(a.pairs for a in agreements) else {}
    if tables:
        content += [Heading("Agreement between coders", 2), printed.kappas(tables["kappa"])]
        content += filter(None, [kappa_chart(agreements)])
        content += _team_agreement(study)
        content += [
            pair_chart(a.code, pair, layout(study).unit)
            for a in agreements
            for pair in a.pairs
            if pair.n
        ]
    results: list[RunPrevalence] = []
    shown: dict[int, Run] = {}
    for code in trained_codes(study, chosen or runs(study)):
        own = [run for run in chosen if code.id in run.codes] or latest_runs(study, code)
        scored = scores_answers(study, code)
        performance = scorer_findings if scored else _performance
        content += [Heading(code.name, 2), *performance(study, code, own, trial)]
        # Of a score, the mean is what a reader looks for; the window has each level's share.
        for measure in measures(code)[: 1 if scored else None]:
            knowing = [run for run in own if measure.is_known_to(run)]
            answers = answers_of(study, knowing, measure, grouping, trial)
            content += _prevalence(study, answers) if answers else []
            results += answers
        shown |= {run.id: run for run in own}
    used = list(shown.values())
    if used:
        tables["resources"] = resources_table(used)
        content += [Heading("Resources", 2), printed.resources(used)]
    if not tables:
        raise UserError("There is nothing to report yet. Train a model, or add a second coder.")
    note_look(study, used, Look.SCORES)
    notes = run_notes(
        study,
        [
            (own.run, [f"{own.measure.name}: {note}" for note in prevalence_notes(way, own)])
            for own in results
            for way in (Way.ESTIMATE, Way.PUBLISHED)
        ],
    )
    cautions: Content = [Heading("Cautions", 2), *map(Text, notes)] if notes else []
    content = [
        Heading(study.name, 0),
        *map(Text, [NOTICE] * is_sample(study)),
        *methods_section(study, used, results),
        Heading("Results"),
        *content,
        *cautions,
        *codebook_section(study),
        *references_section(used),
    ]
    return Report(content, tables, notes, replication_tables(study, used, results))


def _team_agreement(study: Study) -> Content:
    results, content = reliability(study), Content()
    content.append(Listing(reliability_table(results), "All coders together, from blind labels."))
    if (by_item := item_table(results)).rows:
        content.append(Listing(by_item, "How well the raters agree on each item."))
    return content


def _performance(study: Study, code: Code, own: Sequence[Run], trial: int | None) -> Content:
    tested, human = [evaluate(study, run, code, Part.TEST, trial) for run in own], band(study, code)
    intervals = [metric_intervals(each.trials, each.graded) for each in tested]
    content: list[Block | Chart | None] = [
        Heading("How good the models are", 3),
        printed.scores(code.name, tested, intervals, human),
        metrics_chart(code.name, tested, human),
        metrics_chart(code.name, tested, human, intervals, AGREEMENT_METRICS),
        confusion_chart(code.name, tested),
    ]
    if code.kind is CodeKind.PRESENCE:
        content += [outputs_chart(code.name, e, e.threshold) for e in tested if e.threshold]
        content += [roc_chart(code.name, tested), correction_chart(code.name, tested)]
    return [part for part in content if part]


def _prevalence(study: Study, answers: Sequence[RunPrevalence]) -> Content:
    result = best_answer(study, answers)
    estimate = prevalence_chart(Way.ESTIMATE, [result])
    content: Content = [Heading(f"Prevalence: {result.measure.name}", 3)]
    if len(answers) > 1:
        chosen = "was chosen for the estimates, by coverage and then by kappa on validation data."
        content.append(Text(f"{result.run.title} {chosen}"))
    content += [estimate, printed.estimates(result), prevalence_chart(Way.BY_HAND, [result])]
    content.append(prevalence_chart(Way.PUBLISHED, answers))
    if 0 < len(result.groups) * (len(result.groups) - 1) / 2 <= MAX_PAIRS:
        pairs = contrasts(result, under_each(study, result, runs(study)), None)
        chart = differences_chart(result, pairs)
        caption = f"Differences in {result.measure.name}. {difference_verdict(result, pairs)}"
        content += [chart, Listing(chart.table, caption)]
    return content
