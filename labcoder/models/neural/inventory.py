"""Prints this computer's devices as JSON. Run in a process of its own, since it loads torch."""

import torch

from labcoder.domain.devices import Accelerator, Devices
from labcoder.domain.records import to_json
from labcoder.domain.runs import Device, Precision
from labcoder.models.neural.device import choose_hardware


def find_devices() -> Devices:
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    found = [Accelerator(Device.CUDA, card.name, card.total_memory) for card in cards]
    if torch.backends.mps.is_available():
        found.append(Accelerator(Device.MPS, "Apple silicon", torch.mps.recommended_max_memory()))
    precision = choose_hardware(Device.CPU, Precision.AUTO).precision
    return Devices(tuple(found), torch.version.cuda, precision is Precision.BF16)


if __name__ == "__main__":
    print(to_json(find_devices()))
