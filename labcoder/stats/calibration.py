"""Turning models' scores into probabilities and a threshold, on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.runs import THRESHOLD

_CANDIDATES = np.arange(0.02, 0.805, 0.01).round(2)
_BLUR = 0.25


@dataclass(frozen=True)
class Calibration:
    """softmax(Σ weight · scores + bias), where each model gives a score for each level."""

    weights: tuple[float, ...]
    bias: tuple[float, ...]
    loss: float
    """Mean cross-entropy on the validation data."""

    def probabilities(self, scores: Sequence[Floats]) -> Floats:
        return np.asarray(np.exp(_log_chances(np.array(self.weights + self.bias), scores)))


def calibrate(scores: Sequence[Floats], truth: Ints) -> Calibration:
    """Platt scaling, which for several models is also their blend.

    Weights cannot be negative. A standard normal prior around an equal blend without bias keeps
    a small validation set from deciding much.
    """
    models, levels = len(scores), scores[0].shape[1]
    start = np.append(np.full(models, 1 / models), np.zeros(levels))
    wanted = np.eye(levels)[truth]

    def objective(values: Floats) -> tuple[float, Floats]:
        logs = _log_chances(values, scores)
        excess = np.exp(logs) - wanted
        slope = np.append([(excess * own).sum() for own in scores], excess.sum(axis=0))
        return -(logs * wanted).sum() + ((values - start) ** 2).sum() / 2, slope + values - start

    bounds = [(0, None)] * models + [(None, None)] * levels
    best = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    loss = -(_log_chances(best, scores) * wanted).sum() / max(len(truth), 1)
    return Calibration(tuple(best[:models].tolist()), tuple(best[models:].tolist()), float(loss))


def best_threshold(truth: Ints, chances: Floats) -> float:
    """Where kappa is highest, for calibrated chances of yes.

    The highest point of a raw kappa curve is mostly luck. So each decision is blurred over nearby
    thresholds, and each label is averaged with its chance.
    """
    if not len(truth):
        return THRESHOLD
    said = expit((logit(chances) - logit(_CANDIDATES)[:, None]) / _BLUR)
    is_yes = (truth + chances) / 2
    both, says, has = said @ is_yes / len(truth), said.mean(axis=1), is_yes.mean()
    kappas = 2 * (both - says * has) / (says + has - 2 * says * has + 1e-12)
    return float(_CANDIDATES[kappas.argmax()])


def _log_chances(values: Floats, scores: Sequence[Floats]) -> Floats:
    blend = sum(weight * own for weight, own in zip(values, scores, strict=False))
    return np.asarray(log_softmax(blend + values[len(scores) :], axis=1))
