"""Where a network runs, and in which precision."""

from dataclasses import dataclass

import torch

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, Precision


@dataclass(frozen=True)
class Hardware:
    device: Device
    precision: Precision

    def autocast(self) -> torch.autocast:
        """Matrix products in bf16 where it is chosen; weights and optimiser stay in fp32."""
        return torch.autocast(self.device, torch.bfloat16, self.precision is Precision.BF16)

    @property
    def description(self) -> str:
        name = torch.cuda.get_device_name() if self.device is Device.CUDA else self.device
        return f"{name}, {self.precision}"

    @property
    def peak_memory(self) -> int:
        return torch.cuda.max_memory_allocated() if self.device is Device.CUDA else 0


def choose_hardware(device: Device, precision: Precision) -> Hardware:
    present = {
        Device.CUDA: torch.cuda.is_available(),
        Device.MPS: torch.backends.mps.is_available(),
        Device.CPU: True,
    }
    if device is Device.AUTO:
        device = next(candidate for candidate, found in present.items() if found)
    if not present[device]:
        raise UserError(f"This computer has no usable {device} device. Set the device to auto.")
    if precision is Precision.AUTO:
        precision = Precision.BF16 if _has_bf16(device) else Precision.FP32
    return Hardware(device, precision)


def _has_bf16(device: Device) -> bool:
    """Where it is emulated, bf16 is slower than fp32."""
    if device is Device.CUDA:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device is Device.CPU and bool(torch.cpu._is_avx512_bf16_supported())
