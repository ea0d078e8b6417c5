"""What this computer can do, as a worker has measured it."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

import labcoder
from labcoder.domain.records import from_json, to_json
from labcoder.domain.runs import Device, Family, Precision


@dataclass(frozen=True)
class Speed:
    """Seconds in one layer of a network."""

    layer_parameters: int
    step: float
    """For each training step, whatever its size."""
    learn: float
    """For each token in training."""
    read: float
    """For each token in prediction."""
    asking: float
    """For Python to ask a card for a step that is not recorded, while the card works."""


@dataclass(frozen=True)
class Computer:
    device: Device
    precision: Precision
    description: str
    memory: int
    """Of the device."""
    speeds: Mapping[Family, tuple[Speed, Speed]]
    """Of a small layer and of a large one."""

    def speed(self, family: Family, layer_parameters: int) -> Speed:
        """On the line through the two that were measured, or in proportion below them."""
        small, large = self.speeds[family]
        span = large.layer_parameters - small.layer_parameters
        along = (layer_parameters - small.layer_parameters) / span
        scale = layer_parameters / small.layer_parameters
        pairs = ((small.step, large.step), (small.learn, large.learn), (small.read, large.read))
        step, learn, read = (
            a * scale if along < 0 else a + along * max(b - a, 0) for a, b in pairs
        )
        return Speed(layer_parameters, step, learn, read, small.asking)


def known_computer(
    device: Device = Device.AUTO, precision: Precision = Precision.AUTO
) -> Computer | None:
    try:
        return from_json(Computer, _path(device, precision).read_bytes())
    except (OSError, ValueError):
        return None


def remember_computer(device: Device, precision: Precision, computer: Computer) -> None:
    for path in (_path(device, precision), _path(computer.device, precision)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(to_json(computer), encoding="utf-8")


def _path(device: Device, precision: Precision) -> Path:
    # Computers on a campus can share a home folder.
    versions = f"labcoder {labcoder.__version__} torch {version('torch')}"
    name = f"{platform.node()} {versions} {device} {precision}.json"
    return user_cache_path("labcoder", appauthor=False) / name
