from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from labcoder.figures.comparison import comparison_chart, comparison_verdict
from labcoder.figures.performance import AGREEMENT_METRICS, correction_chart, metrics_chart
from labcoder.stats.evaluation import Part
from labcoder.workflows.comparing import compare_runs
from labcoder.workflows.outputs import evaluate
from tests.notes import coded_rows, import_rows, only_code, train


@pytest.fixture
def perfect(study):
    import_rows(study, coded_rows(60))
    return evaluate(study, train(study), only_code(study), Part.VALIDATION)


def saying_yes_to_every(nth, evaluation):
    judged = evaluation.pooled
    said = judged.truth | (np.arange(len(judged.truth)) % nth == 0)
    judged = replace(judged, decisions=said)
    return replace(evaluation, pooled=judged, trials=[judged])


@pytest.mark.parametrize(("order", "word"), [(1, "clearly better"), (-1, "clearly worse")])
def test_the_verdict_gives_both_kappas_on_the_sentences_that_the_runs_share(perfect, order, word):
    poor, good = saying_yes_to_every(2, perfect), saying_yes_to_every(11, perfect)
    shared = np.arange(len(good.pooled.truth)) < 200
    kappas = [
        cohen_kappa_score(own.pooled.truth[shared], own.pooled.decisions[shared])
        for own in (poor, good)
    ]
    good = replace(good, pooled=good.pooled.where(shared))
    comparison, (before, after) = compare_runs(*(poor, good)[::order]), kappas[::order]
    verdict = comparison_verdict(comparison)
    assert f"is {word} than" in verdict
    assert f"{abs(after - before):.2f} in kappa" in verdict
    assert f"{after:.2f} against {before:.2f}" in verdict
    caption = comparison_chart("more", comparison).caption
    assert "the same 200 sentences" in caption
    assert caption.count("mean of 5 trials") == 1


def test_metrics_side_by_side_have_one_scale_that_holds_the_lowest(perfect):
    poor = saying_yes_to_every(2, perfect)
    panels = metrics_chart("more", [poor], None, metrics=AGREEMENT_METRICS).panels
    ((low, high),) = {(panel.y.low, panel.y.high) for panel in panels}
    assert low < cohen_kappa_score(poor.pooled.truth, poor.pooled.decisions) < 0.5 < 1 <= high


def test_two_runs_corrections_have_one_scale_that_holds_the_larger(perfect):
    panels = correction_chart("more", [perfect, saying_yes_to_every(2, perfect)]).panels
    ((low, high),) = {(panel.y.low, panel.y.high) for panel in panels}
    # With P1 = 1 and P2 near 1/2, the line is about 1 - E_C. The perfect run's lies on zero.
    assert low < 0
    assert high > 0.8
