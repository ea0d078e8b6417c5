"""How a model's agreement with the coder grows with the number of coded documents."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import THRESHOLD
from labcoder.jobs import folders
from labcoder.jobs.coding import classifier_type
from labcoder.jobs.messages import Progress
from labcoder.stats.metrics import Metric, as_chances, decide, score
from labcoder.stats.results import CurvePoint, LearningCurve

SHARES = (0.125, 0.25, 0.5, 0.75, 1.0)
REPEATS = 5


def write_curve(job_folder: Path, target: Path, send: Callable[[Progress], None]) -> None:
    """For a job of one code. Each repeat adds documents in one random order."""
    job = folders.read_job(job_folder)
    points = []
    for repeat in range(REPEATS):
        fit = job.fits[repeat % len(job.fits)]
        lesson, training = job.lesson(fit), job.trials[fit.trial].training
        order = np.random.default_rng([lesson.seed, repeat]).permutation(len(training))
        rows = lesson.validation.read(0)
        for step, share in enumerate(SHARES):
            send(Progress("Training on fewer documents", (repeat + step / len(SHARES)) / REPEATS))
            chosen = [training[index] for index in order[: max(round(share * len(order)), 1)]]
            examples = job.examples(chosen, [0])
            model = classifier_type(job.settings)(job.settings, job.language)
            try:
                model.fit(replace(lesson, training=examples), lambda *_: None)
            except UserError:
                continue  # These few documents lack the code.
            outputs = model.predict(lesson.validation.documents, ignore_progress)
            chances, tunings = as_chances(outputs[rows]), model.facts([]).tunings
            decisions = decide(chances, tunings[0].threshold if tunings else THRESHOLD)
            kappa = score(lesson.validation.labels[rows, 0], chances, decisions)[Metric.KAPPA]
            if kappa is not None:
                points.append(CurvePoint(repeat, share, len(chosen), len(examples.read(0)), kappa))
    folders.write_record(target, LearningCurve(job.settings.title, tuple(points)))
