"""Tables from which a report's numbers can be recomputed, with no text and nobody's name."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from labcoder.domain.arrays import Floats, Ints, positions
from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import View
from labcoder.domain.runs import Run
from labcoder.domain.tables import Cell, Table
from labcoder.stats.findings import RunPrevalence
from labcoder.study import codebook, codings
from labcoder.study.documents import Layout, layout
from labcoder.study.store import Study
from labcoder.workflows.outputs import outputs
from labcoder.workflows.runs import trained_codes

Columns = dict[str, Sequence[Cell]]


class _Numbers:
    """Documents are numbered in the order of their random ids, since the order of importing
    follows the alphabet of the files' names."""

    def __init__(self, *ids: Ints) -> None:
        self._ids = np.unique(np.concatenate(ids))

    def of(self, documents: Ints) -> Ints:
        return positions(documents, self._ids) + 1

    def sentences(self, rows: Layout, columns: Columns) -> Table:
        places = [n for span in rows.spans.values() for n in range(1, span.stop - span.start + 1)]
        start: Columns = {"document": self.of(rows.documents).tolist(), "position": places}
        return _sorted(start | {"counted": rows.counted.astype(int).tolist()} | columns)


def replication_tables(
    study: Study, runs: Sequence[Run], results: Sequence[RunPrevalence]
) -> dict[str, Table]:
    found = {r.name: {c: outputs(study, r, c) for c in trained_codes(study, [r])} for r in runs}
    then = [own.snapshot.layout.documents for each in found.values() for own in each.values()]
    numbers = _Numbers(layout(study).documents, *then)
    tables = {"labels": numbers.sentences(layout(study), _coders(study))}
    thresholds: list[list[Cell]] = []
    for run in runs:
        columns: Columns = {}
        for code, own in found[run.name].items():
            rows = own.snapshot.layout
            reference = own.snapshot.reference[list(run.codes).index(code.id)]
            columns[f"{code.name}: reference"] = _named(reference, own.levels)
            for trial, values in enumerate(own.by_trial[:, : len(rows)], start=1):
                for level in range(len(own.levels) == 2, len(own.levels)):
                    name = f"{code.name} = {own.levels[level]}: trial {trial}"
                    columns[name] = _known(values[:, level])
                if own.decided is not None:
                    decided = own.decided[trial - 1, : len(rows)]
                    columns[f"{code.name}: score in trial {trial}"] = _named(decided, own.levels)
                    continue
                thresholds.append([run.name, code.name, trial, float(own.thresholds[trial - 1])])
        for trial, split in enumerate(run.trials, start=1):
            parts = {"hold-out": run.hold_out} | asdict(split)
            part_of = {d: name for name, ids in parts.items() if name != "seed" for d in ids}
            columns[f"part: trial {trial}"] = [part_of.get(d) for d in rows.documents.tolist()]
        if run.settings.scorer:
            names = {item.id: item.name for item in codebook.items(study).values()}
            columns["item"] = [names.get(item) for item in rows.items.tolist()]
        if run.untested:
            columns["seen by the base"] = np.isin(rows.segments, run.untested).astype(int).tolist()
        tables[f"outputs-{run.name}"] = numbers.sentences(rows, columns)
    if runs:
        tables["thresholds"] = Table(["run", "code", "trial", "threshold"], thresholds)
        tables["settings"] = Table(
            ["run", "setting", "value"], [x for r in runs for x in _settings(r)]
        )
        tables["documents"] = _documents(results, numbers)
    return tables


def _coders(study: Study) -> Columns:
    columns: Columns = {}
    for code in codebook.codes(study).values():
        reference = codings.labels(study, code, View.REFERENCE)
        columns[f"{code.name}: reference"] = _named(reference, code.levels)
        for number, own in enumerate(codings.independent_labels(study, code).values(), start=1):
            if (own != UNREAD).any():
                columns[f"{code.name}: coder {number}"] = _named(own, code.levels)
    return columns


def _documents(results: Sequence[RunPrevalence], numbers: _Numbers) -> Table:
    header = ["measure", "run", "group", "document", "sentences", "stratum", "stratum rate"]
    header += ["team", "random", "y", "f", "b", "variance of b", "model fraction"]
    rows: list[Sequence[Cell]] = []
    for result in results:
        for key, group in result.groups.items():
            own, documents = group.sample, numbers.of(group.documents)
            # A team goes by the lowest number among its documents, not by when it was imported.
            teams = _lowest(result, numbers)[own.teams]
            counts = (
                documents,
                own.sentences,
                own.strata,
                own.rates,
                teams,
                own.random.astype(int),
            )
            slopes = (np.full(len(own.y), each) for each in (group.slope, group.slope_variance))
            values = (own.y, own.f, *slopes, group.fractions)
            cells = zip(*(x.tolist() for x in counts), *map(_known, values), strict=True)
            start = (result.measure.name, result.run.name, result.name(key))
            rows += sorted(((*start, *row) for row in cells), key=lambda row: row[3])
    return Table(header, rows)


def _lowest(result: RunPrevalence, numbers: _Numbers) -> Ints:
    teams = np.concatenate([group.sample.teams for group in result.groups.values()])
    documents = numbers.of(np.concatenate([group.documents for group in result.groups.values()]))
    lowest = np.full(teams.max() + 1, documents.max())
    np.minimum.at(lowest, teams, documents)
    return lowest


def _settings(run: Run) -> list[list[Cell]]:
    values = asdict(run.settings) | {"base": run.base, "hardware": run.resources.device}
    values |= {f"seed of trial {n}": trial.seed for n, trial in enumerate(run.trials, start=1)}
    values |= {f"version of {name}": number for name, number in run.resources.versions.items()}
    return [[run.name, name, str(value)] for name, value in values.items() if value is not None]


def _named(labels: Ints, levels: Sequence[str]) -> list[Cell]:
    return [None if label == UNREAD else levels[label] for label in labels.tolist()]


def _known(values: Floats) -> list[Cell]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _sorted(columns: Columns) -> Table:
    return Table(
        list(columns), sorted(zip(*columns.values(), strict=True), key=lambda row: row[:2])
    )
