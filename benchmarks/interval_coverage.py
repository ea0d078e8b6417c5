"""How often the prevalence intervals hold the truth, in simulated studies on real labels.

python -m benchmarks.interval_coverage DATA_FOLDER [--draws 300]

Two groups of documents are the populations. Each draw samples a study from them with replacement,
reveals some documents' labels, and runs labcoder's own splitting, training and estimating.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from labcoder.domain.codes import PRESENCE_LEVELS, UNREAD, Code, CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.progress import ignore_progress
from labcoder.domain.questions import measures
from labcoder.domain.runs import ModelKind, Recipe, Resources, Run, preset
from labcoder.jobs.coding import classifier_type
from labcoder.jobs.folders import Job, JobCode, JobDocument
from labcoder.stats.evaluation import Part
from labcoder.stats.groups import Group, difference
from labcoder.stats.metrics import as_chances
from labcoder.stats.splits import choose_hold_out, link_units
from labcoder.study.documents import Layout
from labcoder.workflows.frames import Frames
from labcoder.workflows.outputs import Outputs
from labcoder.workflows.planning import Division, split_trials
from labcoder.workflows.prevalence import estimate_groups
from labcoder.workflows.snapshots import Snapshot

SAMPLED = 150
CODE = Code(1, "code", CodeKind.PRESENCE, PRESENCE_LEVELS, "", "")


@dataclass(frozen=True)
class Source:
    """A document of a population."""

    texts: list[str]
    labels: np.ndarray
    group: int
    stratum: int


@dataclass(frozen=True)
class Scenario:
    name: str
    population: list[Source]
    revealed: tuple[int, ...]
    """In each group: one number, or one for each stratum."""

    @property
    def truths(self) -> list[float]:
        groups = ([d.labels.mean() for d in self.population if d.group == g] for g in (0, 1))
        return [float(np.mean(own)) for own in groups]


def simulate(scenario: Scenario, seed: int) -> dict[int, Group]:
    rng = np.random.default_rng([seed, *scenario.revealed])
    members = [[i for i, d in enumerate(scenario.population) if d.group == g] for g in (0, 1)]
    origins = np.concatenate([rng.choice(own, SAMPLED) for own in members]).tolist()
    sources = [scenario.population[origin] for origin in origins]
    unequal = len(scenario.revealed) > 1
    strata = np.array([2 * own.group + own.stratum * unequal for own in sources])
    drawn = {
        document
        for stratum in np.unique(strata)
        for document in rng.permutation(np.flatnonzero(strata == stratum))[
            : scenario.revealed[stratum % 2]
        ].tolist()
    }
    owners = np.repeat(np.arange(len(sources)), [len(own.texts) for own in sources])
    rows = Layout(np.arange(len(owners)), owners, 0 * owners, np.ones(len(owners), bool))
    labels = np.where(rows.within(drawn), np.concatenate([own.labels for own in sources]), UNREAD)
    snapshot = Snapshot(rows, labels[None], labels[None])

    units = link_units({document: [origins[document]] for document in sorted(drawn)})
    held = choose_hold_out({u: (str(strata[u[0]]),) for u in units}, seed, at_least_one=True)
    hold_out = tuple(document for unit in held for document in unit)
    division = Division({}, [unit for unit in units if unit not in held], (), hold_out, {}, ())
    settings = replace(preset(ModelKind.BAG_OF_WORDS, Recipe.RECOMMENDED), seed=seed)
    trials = split_trials(division, snapshot, settings)

    taught = [
        JobDocument(d, sources[d].texts, labels[rows.spans[d], None].tolist())
        for d in sorted(drawn)
    ]
    job = Job(settings, Language.ENGLISH, (JobCode(CODE.name, 2),), trials, taught)
    # Copies get the same outputs, so each document is coded once.
    distinct, copy_of = np.unique(origins, return_inverse=True)
    texts = [scenario.population[origin].texts for origin in distinct]
    outputs, tunings = [], []
    for fit in job.fits:
        model = classifier_type(settings)(settings, job.language)
        model.fit(job.lesson(fit), lambda *_: None)
        each = np.split(model.predict(texts, ignore_progress), np.cumsum(list(map(len, texts))))
        outputs.append(np.concatenate([each[index] for index in copy_of]))
        tunings += model.facts([]).tunings
    unused = Resources(0, 0, "", 0, {})
    run = Run(
        0, "", "", settings, {1: ""}, trials, hold_out, 0, "", unused, tunings={1: tuple(tunings)}
    )
    found = Outputs(run, CODE.id, snapshot, rows.segments, as_chances(np.array(outputs)))
    alone, copies = dict(enumerate(range(len(sources)))), dict(enumerate(origins))
    frames = Frames(frozenset(drawn), frozenset(), dict(enumerate(strata.tolist())), alone, copies)
    groups = np.array([own.group for own in sources])[owners]
    evaluation = found.evaluate(Part.TEST)
    return estimate_groups(found, evaluation, measures(CODE)[0], rows, labels, groups, frames)


def summarise(scenario: Scenario, studies: list[dict[int, Group]]) -> dict[str, float]:
    """Shares of intervals that hold the truth, and their mean width against hand coding alone."""
    first, second = scenario.truths
    held, widths = [], []
    for groups in studies:
        by_hand = [replace(group, slope=0, slope_variance=0) for group in groups.values()]
        ours, theirs = (
            (a.estimate, b.estimate, difference(a, b)) for a, b in (groups.values(), by_hand)
        )
        truths = (first, second, second - first)
        held.append([e.low <= truth <= e.high for e, truth in zip(ours, truths, strict=True)])
        widths.append([[each.high - each.low for each in own] for own in (ours, theirs)])
    ours, theirs = np.mean(widths, axis=0)
    ratios = {
        "width": ours[:2].sum() / theirs[:2].sum(),
        "width of difference": ours[2] / theirs[2],
    }
    return dict(zip(("first", "second", "difference"), np.mean(held, axis=0), strict=True)) | ratios


def scenarios(data: Path) -> Iterator[Scenario]:
    for name, population in (("sofc", _sofc(data)), ("csabstruct", _csabstruct(data))):
        yield Scenario(f"{name}, 20 coded", population, (20,))
        yield Scenario(f"{name}, 40 coded", population, (40,))
        yield Scenario(f"{name}, 10 and 30 by stratum", population, (10, 30))
        yield Scenario(f"{name}, 20 coded, thinned to 5%", thinned(population, 0.05), (20,))


def thinned(population: list[Source], share: float) -> list[Source]:
    rng, keep = np.random.default_rng(0), share / np.mean([d.labels.mean() for d in population])
    return [replace(d, labels=d.labels * (rng.random(len(d.labels)) < keep)) for d in population]


def _sofc(data: Path) -> list[Source]:
    """Pieces of 30 sentences; older and newer articles; an article's first half and its second."""
    table = pd.read_csv(data / "sofc" / "sentences.csv")
    middle = table["year"].median()
    return [
        Source(
            own["text"].tolist(),
            own["experiment"].to_numpy(),
            int(year > middle),
            int(2 * start >= len(article)),
        )
        for (_, year), article in table.groupby(["document", "year"])
        for start in range(0, len(article) - 29, 30)
        for own in [article[start : start + 30]]
    ]


def _csabstruct(data: Path) -> list[Source]:
    """Abstracts; the published training part and the rest; short and long ones."""
    table = pd.read_csv(data / "csabstruct" / "sentences.csv")
    return [
        Source(
            own["text"].tolist(), own["result"].to_numpy(), int(split != "train"), int(len(own) > 6)
        )
        for (_, split), own in table.groupby(["document", "split"])
    ]


def run_all(scenario: Scenario, draws: int) -> list[dict[int, Group]]:
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        return list(pool.map(partial(simulate, scenario), range(draws), chunksize=15))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=300)
    options = parser.parse_args()
    for scenario in scenarios(options.data):
        found = summarise(scenario, run_all(scenario, options.draws))
        print(
            f"{scenario.name:40}", "  ".join(f"{k} {v:.1%}" for k, v in found.items()), flush=True
        )


if __name__ == "__main__":
    main()
