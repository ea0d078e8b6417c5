"""Where a network runs, and in which precision."""

import ctypes
import platform
import subprocess
from dataclasses import dataclass

import psutil
import torch

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, Precision

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


@dataclass(frozen=True)
class Hardware:
    device: Device
    precision: Precision

    @property
    def dtype(self) -> torch.dtype:
        """Of matrix products. Sums, norms and the optimiser stay in fp32."""
        return torch.bfloat16 if self.precision is Precision.BF16 else torch.float32

    @property
    def description(self) -> str:
        name = torch.cuda.get_device_name() if self.device is Device.CUDA else self.device
        return f"{name}, {self.precision}"

    @property
    def memory(self) -> int:
        """All that a model could have."""
        if self.device is Device.CUDA:
            return int(torch.cuda.mem_get_info()[1])
        if self.device is Device.MPS:
            return int(torch.mps.recommended_max_memory())
        return psutil.virtual_memory().total

    @property
    def peak_memory(self) -> int:
        if self.device is Device.MPS:
            return int(torch.mps.driver_allocated_memory())
        return torch.cuda.max_memory_allocated() if self.device is Device.CUDA else 0

    def prepare(self) -> None:
        """Set the process up for steps that are quick and can be repeated."""
        if self.device is Device.CUDA:
            torch.use_deterministic_algorithms(True)
            torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        if self.device is Device.CPU and platform.libc_ver()[0] == "glibc":
            # By default glibc hands each large tensor back to the system, and the page faults of
            # getting it again cost more than the arithmetic on it.
            libc = ctypes.CDLL(None)
            libc.mallopt(_M_MMAP_MAX, 0)
            libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)

    def speed_up(self, model: torch.nn.Module) -> None:
        """In fp32 torch multiplies with MKL, which on AMD's processors has half oneDNN's pace."""
        is_x86 = platform.machine().lower() in ("x86_64", "amd64")
        if self.device is Device.CPU and self.precision is Precision.FP32 and is_x86:
            for layer in model.modules():
                if type(layer) is torch.nn.Linear and torch.backends.mkldnn.is_available():
                    layer.register_forward_pre_hook(lambda _, inputs: inputs[0].to_mkldnn())
                    layer.register_forward_hook(lambda _, inputs, output: output.to_dense())

    def wait(self) -> None:
        """For the work that an accelerator has queued."""
        if self.device is not Device.CPU:
            torch.accelerator.synchronize()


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


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an exception of its own for it."""
    words = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in words)
    )


def _has_bf16(device: Device) -> bool:
    """Where it is emulated, bf16 is slower than fp32."""
    if device is Device.CUDA:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device is Device.MPS:
        chip = subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"])
        emulated = {b"M1", b"M2"} & set(chip.split())
        return bool(torch.backends.mps.is_macos_or_newer(14, 0)) and not emulated
    return bool(torch.cpu._is_avx512_bf16_supported())
