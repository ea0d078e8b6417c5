"""The devices that a network can run on."""

from dataclasses import dataclass

from labcoder.domain.runs import Device


@dataclass(frozen=True)
class Accelerator:
    device: Device
    name: str
    memory: int


@dataclass(frozen=True)
class Devices:
    accelerators: tuple[Accelerator, ...]
    cuda_version: str | None
    """That torch was built for. None if it was built without."""
    bf16_on_the_processor: bool

    @property
    def cards(self) -> int:
        return sum(each.device is Device.CUDA for each in self.accelerators)
