"""Setting one run beside another, and a run's groups beside each other."""

from dataclasses import replace

import numpy as np

from labcoder.domain.arrays import positions
from labcoder.domain.errors import UserError
from labcoder.stats.agreement import cohen_kappa
from labcoder.stats.evaluation import Evaluation
from labcoder.stats.resampling import Comparison, GroupScores, metric_intervals, paired_differences
from labcoder.study.documents import layout
from labcoder.study.store import Study
from labcoder.workflows.groups import group_of_rows, looks


def compare_runs(first: Evaluation, second: Evaluation) -> Comparison:
    """On the segments that both were scored on, with the same label."""
    if first.levels != second.levels:
        raise UserError("The code’s levels changed between these runs, so they cannot be compared.")
    a, b = first.pooled, second.pooled
    twin = positions(a.segments, b.segments)
    shared = (twin >= 0) & (np.append(b.truth, -1)[twin] == a.truth)
    if not shared.any():
        raise UserError("These two runs were not scored on any of the same sentences.")
    a = a.where(shared)
    b = replace(a, chances=b.chances[twin[shared]], decisions=b.decisions[twin[shared]])
    differences = paired_differences(a, b, first.graded and second.graded)
    kappas = cohen_kappa(a.table), cohen_kappa(b.table)
    sizes = len(a.truth), len(np.unique(a.documents))
    return Comparison(first, second, *sizes, differences, kappas)


def scores_by_group(study: Study, evaluation: Evaluation, by: str) -> dict[str, GroupScores]:
    judged = evaluation.pooled
    rows = layout(study).rows_of(judged.segments)
    groups = group_of_rows(study, by)[rows]
    result = {}
    for look in looks(study, by):
        own = judged.where((groups == look.value) & (rows >= 0))
        if len(own.truth):
            sizes = len(own.truth), len(np.unique(own.documents))
            result[look.label or look.value] = GroupScores(*sizes, metric_intervals([own], False))
    return result
