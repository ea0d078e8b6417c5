"""How often a code occurs, by group."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.questions import Grouping, GroupKey, Measure
from labcoder.domain.runs import Run
from labcoder.stats.evaluation import Evaluation, Part
from labcoder.stats.findings import Contrast, RunPrevalence
from labcoder.stats.groups import Correction, Group, difference
from labcoder.stats.powered import Sample, pooled_slope
from labcoder.study.codings import labels
from labcoder.study.documents import Layout, layout
from labcoder.study.store import Study
from labcoder.workflows.frames import Frames, frames
from labcoder.workflows.groups import grouped_rows, looks, shown_as
from labcoder.workflows.outputs import Outputs, outputs
from labcoder.workflows.runs import best_run

MAX_PAIRS = 300


def prevalence_by(
    study: Study, run: Run, measure: Measure, grouping: Grouping, trial: int | None = None
) -> RunPrevalence:
    """Where an attribute varies within a document, each of its parts counts in its own group."""
    rows, found, drawn = layout(study), outputs(study, run, measure.code), frames(study)
    keys, group_of = grouped_rows(study, grouping)
    wanted = rows.counted & (group_of >= 0)
    covered = found.covers(rows)
    if not wanted.any():
        raise UserError("The filters leave no documents.")
    if not (wanted & covered).any():
        raise UserError(f"{run.name} has coded none of these documents. Apply it, or train again.")
    if not measure.is_known_to(run):
        raise UserError(f"The level “{measure.level}” is newer than {run.name}. Train again.")
    evaluation = found.evaluate(Part.TEST, trial)
    if measure.level is not None:
        evaluation = evaluation.of_level(found.levels.index(measure.level))
    reference = labels(study, measure.code, View.REFERENCE)
    group_of = np.where(wanted & covered, group_of, -1)
    groups = estimate_groups(found, evaluation, measure, rows, reference, group_of, drawn, trial)
    owners = np.unique(rows.documents[group_of >= 0])
    return RunPrevalence(
        measure,
        grouping,
        evaluation,
        {keys[index]: group for index, group in groups.items()},
        {keys[index]: shown_as(study, grouping.by, keys[index]) for index in groups},
        [look.label or look.value for name in grouping.by[1:] for look in looks(study, name)],
        not_covered=len(np.unique(rows.documents[wanted & ~covered])),
        learned_from=float(np.mean([np.isin(owners, own.training) for own in run.trials])),
        imported=len(
            drawn.imported & {d for g in groups.values() for d in g.documents[g.sample.random]}
        ),
    )


def estimate_groups(
    found: Outputs,
    evaluation: Evaluation,
    measure: Measure,
    rows: Layout,
    reference: Ints,
    group_of: Ints,
    drawn: Frames,
    trial: int | None = None,
) -> dict[int, Group]:
    """`reference` and `group_of` have an entry for each row; group -1 is left out."""
    worth, (chances, decisions) = measure.worth(found.levels), found.for_rows(rows, trial)
    by_hand = np.append(measure.worth(measure.code.levels), np.nan)[reference]
    kept = group_of >= 0
    # In reading order, so that no result depends on the documents' random ids.
    part_of, parts = _numbered(_numbered(rows.documents)[0][kept] * len(rows) + group_of[kept])
    sizes = np.bincount(part_of)
    documents = np.empty(len(parts), np.int64)
    documents[part_of] = rows.documents[kept]

    def means(values: Floats) -> Floats:
        return np.bincount(part_of, values[kept]) / sizes

    def each(numbers: Mapping[int, int]) -> Ints:
        return np.array([numbers[document] for document in documents.tolist()])

    y, f = means(by_hand), means(found.unseen(rows, drawn.units, trial) @ worth)
    f = np.where(np.isnan(f) & np.isnan(y), means(chances @ worth), f)
    imported = np.isin(documents, list(drawn.imported)) & ~np.isnan(y)
    random = imported | (np.isin(documents, list(drawn.drawn)) & ~np.isnan(y))
    groups, strata = parts % len(rows), each(drawn.strata)
    if imported.any():
        strata = _numbered(strata * len(rows) + groups)[0]
    rates = np.bincount(strata, random)[strata] / np.bincount(strata)[strata]
    everything = Sample(y, f, random, strata, rates, sizes, each(drawn.teams))
    fractions = means(np.where(decisions == UNREAD, np.nan, worth[decisions]))
    members = {int(group): groups == group for group in np.unique(groups)}
    samples = {group: everything.where(own) for group, own in members.items()}
    slope, doubt = pooled_slope(samples.values())
    line = measure.level is not None and evaluation.line
    correction = Correction(line, evaluation.by_document) if line else None
    return {
        group: Group(samples[group], documents[own], fractions[own], slope, correction, doubt)
        for group, own in members.items()
    }


def _numbered(values: Ints) -> tuple[Ints, Ints]:
    """Each value's number in order of first appearance, and the distinct values in that order."""
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    distinct, first, inverse = np.unique(values[starts], return_index=True, return_inverse=True)
    order = np.argsort(first)
    return np.repeat(np.argsort(order)[inverse], np.diff(starts, append=len(values))), distinct[
        order
    ]


def contrasts(
    result: RunPrevalence, others: Sequence[RunPrevalence], pair: tuple[GroupKey, GroupKey] | None
) -> list[Contrast]:
    """One pair of groups; or all pairs, with intervals that hold together."""
    pairs = [pair] if pair else list(itertools.combinations(result.groups, 2))
    if len(pairs) > MAX_PAIRS:
        raise UserError(
            f"There are {len(pairs):,} pairs of groups. Choose one, or filter some out."
        )
    return [
        Contrast(
            a,
            b,
            difference(result.groups[a], result.groups[b], len(pairs)),
            [
                (own.run, difference(own.groups[a], own.groups[b], len(pairs)))
                for own in others
                if a in own.groups and b in own.groups
            ],
        )
        for a, b in pairs
    ]


def answers_of(
    study: Study,
    runs: Sequence[Run],
    measure: Measure,
    grouping: Grouping,
    trial: int | None = None,
) -> list[RunPrevalence]:
    """From those of the runs that can answer: one may lack a new level, or these documents."""
    answers, refusals = [], []
    for run in runs:
        try:
            answers.append(prevalence_by(study, run, measure, grouping, trial))
        except UserError as refusal:
            refusals.append(refusal)
    if refusals and not answers:
        raise refusals[-1]
    return answers


def best_answer(study: Study, answers: Sequence[RunPrevalence]) -> RunPrevalence:
    """Of the runs that cover the most documents, the best on validation data."""
    fewest = min(own.not_covered for own in answers)
    whole = {own.run.id: own for own in answers if own.not_covered == fewest}
    return whole[best_run(study, answers[0].measure.code, [own.run for own in whole.values()]).id]


def under_each(study: Study, result: RunPrevalence, runs: Sequence[Run]) -> list[RunPrevalence]:
    """The same question put to each run of the code."""
    others = [r for r in runs if r.id != result.run.id and result.measure.code.id in r.codes]
    with suppress(UserError):
        return [result, *answers_of(study, others, result.measure, result.grouping)]
    return [result]
