"""How often a code occurs, by group."""

import numpy as np
import pandas as pd

from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.names import natural_order, one_spelling
from labcoder.domain.runs import Run
from labcoder.stats.metrics import decide
from labcoder.stats.prevalence import corrected_interval, prevalence
from labcoder.stats.results import GroupPrevalence, RunPrevalence
from labcoder.study.codings import labels
from labcoder.study.documents import attribute_values, layout
from labcoder.study.store import Study
from labcoder.workflows.runs import evaluate_outputs, outputs
from labcoder.workflows.sampling import ALL, NOT_SET

MAX_GROUPS = 200


def prevalence_by(
    study: Study, run: Run, code: Code, by: str | None, trial: int | None = None
) -> RunPrevalence:
    """Where an attribute varies within a document, each of its parts counts in its own group."""
    rows, found = layout(study), outputs(study, run, code)
    evaluation, values = evaluate_outputs(found, trial), found.for_study(study, trial)
    covered = ~np.isnan(values)
    if not (covered & rows.counted).any():
        raise UserError(f"The documents that {run.name} coded are gone. Train again.")
    sentences = pd.DataFrame(
        {
            "group": one_spelling(v or NOT_SET for v in attribute_values(study, by)) if by else ALL,
            "document": rows.documents,
            "fraction": decide(values),
            "coded": labels(study, code, View.REFERENCE) != UNREAD,
        }
    )[covered & rows.counted]
    if (number := sentences["group"].nunique()) > MAX_GROUPS:
        raise UserError(
            f"“{by}” has {number:,} values. At most {MAX_GROUPS} groups can be compared."
        )
    parts = sentences.groupby(["group", "document"], sort=False).agg(
        {"fraction": "mean", "coded": "all"}
    )
    groups = {}
    for name, own in parts.groupby(level="group"):
        fractions = own["fraction"].to_numpy()
        interval = (
            corrected_interval(fractions, evaluation.by_document) if evaluation.line else None
        )
        value = prevalence(fractions, evaluation.line)
        groups[str(name)] = GroupPrevalence(value, int(own["coded"].sum()), interval)
    order = sorted(groups, key=lambda name: (name == NOT_SET, natural_order(name)))
    not_covered = len(np.unique(rows.documents[rows.counted & ~covered]))
    owners = sentences["document"].unique()
    learned = float(np.mean([np.isin(owners, each.training) for each in run.trials]))
    return RunPrevalence(evaluation, {name: groups[name] for name in order}, not_covered, learned)
