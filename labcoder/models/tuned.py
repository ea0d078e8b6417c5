"""The last step of every recommended model: from scores to outputs, tuned on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.runs import THRESHOLD, Tuning
from labcoder.models.classifier import columns
from labcoder.stats.calibration import Calibration, best_threshold, calibrate


@dataclass(frozen=True)
class Tuned:
    """For one code. The bag of words' scores come first, then a network's if there is one."""

    calibration: Calibration
    tuning: Tuning

    @classmethod
    def on(cls, scores: Sequence[Floats], truth: Ints, context: bool) -> "Tuned":
        calibration = calibrate(scores, truth)
        chances, weights = calibration.probabilities(scores), calibration.weights
        threshold = best_threshold(truth, chances[:, 1]) if chances.shape[1] == 2 else THRESHOLD
        share = weights[0] / sum(weights) if len(weights) > 1 and any(weights) else None
        return cls(calibration, Tuning(threshold, context, share))

    def outputs(self, scores: Sequence[Floats]) -> Floats:
        chances = self.calibration.probabilities(scores)
        return np.asarray(chances[:, -columns(chances.shape[1]) :])
