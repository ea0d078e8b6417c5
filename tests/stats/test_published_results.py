"""The lab-notes paper's own outputs and counts give its published values."""

import json

import pandas as pd
import pytest

from benchmarks.paper_figures import figures
from labcoder.figures.chart import Bars
from labcoder.stats.correction import correction_line
from labcoder.stats.metrics import Confusion, Metric, as_chances, decide, score, spread
from labcoder.stats.prevalence import prevalence

pytestmark = pytest.mark.parametrize("code", ["QC", "PI"])


@pytest.fixture
def expected(real_data):
    return json.loads((real_data / "fussell" / "expected.json").read_bytes())


def scored(truth, outputs, graded=True):
    chances = as_chances(outputs.astype(float)[:, None])
    return score(truth, chances, decide(chances), graded)


def line_of(entry):
    return correction_line(Confusion(*(entry[cell] for cell in ("tp", "fn", "fp", "tn"))))


def test_hold_out_means(real_data, expected, code):
    table = pd.read_csv(real_data / "fussell" / f"holdout_{code}.csv")
    assert len(expected["holdout_means"][code]) == 5
    for model, means in expected["holdout_means"][code].items():
        if model == "few_shot":
            trials = [
                scored(table.few_shot_human.to_numpy(), table.few_shot.to_numpy(), graded=False)
            ]
        else:
            trials = [
                scored(table.human.to_numpy(), table[f"{model}_{n}"].to_numpy()) for n in range(5)
            ]
        found = {name: spread(trial[Metric(name)] for trial in trials) for name in means}
        found = {name: summary and summary.mean for name, summary in found.items()}
        assert found == pytest.approx(means, abs=5.1e-5)


def test_correction_lines(expected, code):
    assert len(expected["p1_p2"][code]) == 3
    for entry in expected["p1_p2"][code].values():
        for name in ("p1", "p2", "slope", "intercept"):
            assert getattr(line_of(entry), name) == pytest.approx(entry[name], abs=5.1e-7)


def test_prevalence_by_lab(real_data, expected, code):
    counts = pd.read_csv(real_data / "fussell" / f"document_counts_{code}.csv")
    checked = 0
    for model, labs in expected["figure_4_F22"][code].items():
        for lab, entry in labs.items():
            own = counts[(counts.semester == "F22") & (counts.lab == lab)]
            fractions = (own[model] / own.sentences).to_numpy()
            found = prevalence(fractions, line_of(expected["p1_p2"][code][model]))
            assert entry == pytest.approx(
                {
                    "documents": found.documents,
                    "mean": found.raw,
                    "standard_error": found.standard_error,
                    "corrected": found.corrected,
                },
                abs=5.1e-6,
            )
            assert found.out_of_bounds == (entry["corrected"] < 0)
            checked += 1
    assert checked == 15


def test_figure_4_as_the_product_draws_it(real_data, expected, code):
    (panel,) = figures(real_data / "fussell", code)[f"figure-4-{code}"].panels
    published = [
        labs[lab] for labs in expected["figure_4_F22"][code].values() for lab in sorted(labs)
    ]
    heights = [top for mark in panel.marks if isinstance(mark, Bars) for top in mark.heights]
    ends = [mark.end[0] for mark in panel.marks if mark.label.startswith("Systematic")]
    assert heights == pytest.approx([entry["mean"] for entry in published], abs=5.1e-6)
    assert ends == pytest.approx([max(entry["corrected"], 0) for entry in published], abs=5.1e-6)
