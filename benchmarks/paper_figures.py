"""Redraws figures 2 to 6 of Fussell et al. from their published outputs and counts (CC0).

python -m benchmarks.paper_figures FUSSELL_FOLDER OUT_FOLDER

Their second coder's labels are not public, so there is no human band.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from labcoder.domain.codes import PRESENCE_LEVELS, Code, CodeKind
from labcoder.domain.questions import Grouping, measures
from labcoder.domain.runs import THRESHOLD, ModelKind, Resources, Run, TrainSettings
from labcoder.figures.chart import Chart
from labcoder.figures.paper import Width
from labcoder.figures.performance import confusion_chart, correction_chart, metrics_chart
from labcoder.figures.prevalence import Way, prevalence_chart
from labcoder.stats.evaluation import Evaluation, Judged, Part
from labcoder.stats.findings import RunPrevalence
from labcoder.stats.groups import Correction, Group
from labcoder.stats.metrics import as_chances, decide
from labcoder.stats.powered import Sample
from labcoder.workflows.reporting import export_figure

MODELS = dict(zip(("bow", "bert", "llama", "llama_prompted", "few_shot"), ModelKind, strict=True))


def judged(truth: np.ndarray, outputs: np.ndarray) -> Judged:
    rows, chances = np.arange(len(truth)), as_chances(np.asarray(outputs, float)[:, None])
    return Judged(rows, 0 * rows, 0 * rows, np.asarray(truth), chances, decide(chances))


def evaluation(model: str, trials: list[Judged], predictor: str) -> Evaluation:
    run = Run(
        0, model, "", TrainSettings(MODELS[model]), {}, (), (), 0, "", Resources(0, 0, "", 0, {})
    )
    threshold = None if model == "few_shot" else THRESHOLD
    return Evaluation(run, Part.TEST, PRESENCE_LEVELS, trials, predictor, trials[0], threshold)


def figures(folder: Path, code: str) -> dict[str, Chart]:
    outputs = pd.read_csv(folder / f"holdout_{code}.csv")
    counts = pd.read_csv(folder / f"document_counts_{code}.csv").query("semester == 'F22'")
    tested = [
        evaluation(
            model, [judged(outputs.human, outputs[f"{model}_{n}"]) for n in range(5)], "trial 1"
        )
        for model in list(MODELS)[:4]
    ]
    tested.append(
        evaluation("few_shot", [judged(outputs.few_shot_human, outputs.few_shot)], "trial 1")
    )
    measure, results = measures(Code(0, code, CodeKind.PRESENCE, PRESENCE_LEVELS, "", ""))[0], []
    # Their P1 and P2 come from runs of their own, of which only the counts are known.
    for model, cells in json.loads((folder / "expected.json").read_bytes())["p1_p2"][code].items():
        sizes = [cells[cell] for cell in ("tp", "fn", "fp", "tn")]
        pairs = judged(np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 1, 0], sizes))
        own, groups = evaluation(model, [pairs], "the authors’ run"), {}
        for lab, notes in counts.groupby("lab"):
            fractions, none = (notes[model] / notes.sentences).to_numpy(), np.zeros(len(notes), int)
            sample = Sample(none + np.nan, fractions, none > 0, none, none, none, none)
            groups[lab,] = Group(sample, none, fractions, 0, Correction(own.line, own.by_document))
        results.append(
            RunPrevalence(measure, Grouping(("lab",)), own, groups, {k: k for k in groups})
        )
    first, last = (2, 5) if code == "QC" else (3, 6)
    return {
        f"figure-{first}-{code}": metrics_chart(code, tested, None),
        f"figure-4-{code}": prevalence_chart(Way.PUBLISHED, results),
        f"figure-{last}-{code}": correction_chart(code, [each.evaluation for each in results]),
        f"confusion-{code}": confusion_chart(code, [each.evaluation for each in results]),
    }


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    for name, chart in (figures(source, "QC") | figures(source, "PI")).items():
        export_figure(chart, target / f"{name}.png", Width.DOUBLE.size)
