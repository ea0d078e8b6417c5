"""Adapting a base model to the students' writing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Item
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.domain.phrases import count, duration
from labcoder.domain.records import from_json
from labcoder.domain.runs import ModelKind, Recipe, TrainSettings, base_name, preset
from labcoder.domain.sampling import Side
from labcoder.domain.scoring import NO_ITEM, Adaptation
from labcoder.jobs import folders
from labcoder.jobs.folders import Adapted, AdaptJob, model_folder
from labcoder.models import catalogue, workload
from labcoder.models.computer import Computer
from labcoder.study import codebook, codings, documents, runs, samples
from labcoder.study.scoring import adaptations, add_adaptation
from labcoder.study.settings import settings as study_settings
from labcoder.study.store import Change, Study, new_id, now
from labcoder.workflows.bases import text_print, with_base_place
from labcoder.workflows.forecast import check_disk, within_memory
from labcoder.workflows.orders import with_base_folder
from labcoder.workflows.tasks import Task

MIN_TEXTS = 20
_KEPT_BACK, _MOST_KEPT_BACK = 0.1, 500


@dataclass(frozen=True)
class AdaptPlan:
    settings: TrainSettings
    items: tuple[str, ...]
    rows: Ints
    """Of the layout."""
    job: AdaptJob
    scored: int
    """How many of the texts have a label."""
    seconds: float

    @property
    def summary(self) -> str:
        text = (
            f"It learns from {count(len(self.job.training), 'text')} and keeps "
            f"{len(self.job.kept_back):,} back to measure itself. About {duration(self.seconds)}."
        )
        lost = (
            f" {self.scored:,} of them are scored by hand. A model that starts from this one can "
            "learn from those, but will never be evaluated on them."
        )
        return text + lost * bool(self.scored)


def adapt_settings(base: str) -> TrainSettings:
    return replace(preset(ModelKind.BERT, Recipe.PUBLISHED, base), epochs=3)


def plan_adaptation(
    study: Study, settings: TrainSettings, items: Sequence[Item], uncoded: bool, computer: Computer
) -> AdaptPlan:
    """On the answers to some items, and on text without labels. Never on the hold-out."""
    rows, texts = documents.layout(study), documents.texts(study)
    labelled = np.zeros(len(rows), bool)
    for code in codebook.codes(study).values():
        labelled |= codings.labels(study, code, View.FINAL) != UNREAD
    sides = samples.placements(study)
    held = rows.within(id_ for id_, place in sides.items() if place.side is Side.HOLD_OUT)
    # A note that is begun or drawn will be coded, and a model should be tested on it.
    awaited = rows.within([*set(rows.documents[labelled].tolist()), *samples.sample(study)])
    free = ~labelled & ~(awaited & (rows.items == NO_ITEM))
    chosen = (np.isin(rows.items, [item.id for item in items]) | (free & uncoded)) & ~held
    reserved = {fold(texts[row]) for row in np.flatnonzero(~chosen & (labelled | held | awaited))}
    tasks = {item.id: item.task for item in codebook.items(study).values()}
    own = [
        row
        for row in np.flatnonzero(chosen & rows.counted).tolist()
        if texts[row].strip() and fold(texts[row]) not in reserved
    ]
    # Each text once, so that none is both learned and kept back.
    pairs = list({fold(texts[r]): (tasks.get(rows.items[r], ""), texts[r]) for r in own}.values())
    if len(pairs) < MIN_TEXTS:
        raise UserError(
            f"Adapting needs at least {MIN_TEXTS} different texts outside the hold-out, and this "
            f"choice has {len(pairs)}. Choose more items, or import text that is not coded."
        )
    pairs = [pairs[index] for index in np.random.default_rng(settings.seed).permutation(len(pairs))]
    kept = min(round(_KEPT_BACK * len(pairs)), _MOST_KEPT_BACK)
    fitted = within_memory(
        with_base_place(study, settings), computer, study_settings(study).language
    )
    amount = workload.Amount(len(pairs), sum(len(task) + len(text) for task, text in pairs))
    work = workload.Workload(amount, amount, amount)
    seconds = workload.neural_seconds(catalogue.shape_of(fitted.base), fitted, computer, work)[0]
    job = AdaptJob(fitted, pairs[kept:], pairs[:kept])
    names = tuple(item.name for item in items)
    return AdaptPlan(settings, names, np.array(own), job, int(labelled[own].sum()), seconds)


class Adapting(Task):
    """Once it is done, `adaptation` is set."""

    def __init__(self, study: Study, planned: AdaptPlan) -> None:
        self.adaptation: Adaptation | None = None
        self._study, self._plan = study, planned
        job = replace(planned.job, settings=with_base_folder(planned.job.settings))
        check_disk(study, 5 * catalogue.shape_of(job.settings.base).parameters)
        rows, texts = documents.layout(study), documents.texts(study)
        self._segments = set(rows.segments[planned.rows].tolist())
        self._documents = set(rows.documents[planned.rows].tolist())
        self._prints = {text_print(texts[row]) for row in planned.rows} - {""}
        if earlier := adaptations(study).get(planned.settings.base):
            self._segments.update(earlier.segments)
            self._documents.update(earlier.documents)
            self._prints.update(earlier.prints)
        super().__init__(study, "adapt", job, study.folder, self._keep_model)

    def _keep_model(self, job: Path) -> None:
        study, planned, settings = self._study, self._plan, self._plan.settings
        results = from_json(Adapted, folders.results_path(job).read_bytes())
        adaptation = Adaptation(
            id=new_id(),
            name=runs.next_name(study, "adapted"),
            finished=now(),
            base=base_name(settings.base),
            items=planned.items,
            texts=len(planned.job.training),
            epochs=settings.epochs or 0,
            seed=settings.seed,
            **vars(results),
            segments=tuple(sorted(self._segments)),
            documents=tuple(sorted(self._documents)),
            prints=tuple(sorted(self._prints)),
        )
        with study.action("adapt a model", Change.RUNS, undoable=False):
            add_adaptation(study, adaptation)
            model_folder(job).rename(runs.run_folder(study, adaptation.name))
        self.adaptation = adaptation
