"""Saving a training now and then, so that it can go on after a crash."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from labcoder.domain.records import from_json, to_json

EVERY_SECONDS = 60.0
_MOST_OVERHEAD = 0.02


@dataclass
class Standing:
    step: int = 0
    best_loss: float | None = None
    worse: int = 0
    """Validation checks since the best one."""


class Checkpoints:
    def __init__(self, path: Path | None, tensors: Mapping[str, torch.Tensor]) -> None:
        self._path, self._tensors = path, dict(tensors)
        self._due = time.monotonic() + EVERY_SECONDS

    def restore(self) -> Standing:
        """Into the tensors. A checkpoint that a power cut has damaged counts as none."""
        if not (self._path and self._path.exists()):
            return Standing()
        try:
            with safe_open(self._path, "pt") as saved:
                for name, tensor in self._tensors.items():
                    tensor.copy_(saved.get_tensor(name))
                return from_json(Standing, saved.metadata()["standing"])
        except SafetensorError:
            return Standing()

    def save_when_due(self, standing: Standing) -> None:
        started = time.monotonic()
        if not self._path or started < self._due:
            return
        unfinished = self._path.with_suffix(".part")
        try:
            save_file(self._tensors, unfinished, {"standing": to_json(standing)})
        except SafetensorError as error:
            raise OSError(str(error)) from error
        unfinished.replace(self._path)
        spent = time.monotonic() - started
        self._due = started + (EVERY_SECONDS and max(EVERY_SECONDS, spent / _MOST_OVERHEAD))
