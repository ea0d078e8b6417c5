"""CUDA graphs: a step's thousands of small kernels, recorded once and then launched as one."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import torch

from labcoder.domain.runs import Device

Work = Callable[[], None]


class Recorder:
    """Its recordings share their memory, so each must leave its results in tensors from outside."""

    def __init__(self) -> None:
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, trial: Work, work: Work) -> Work | None:
        """What repeats `work`, which is not done yet. None if it has to wait for the card.

        `trial` is the part of `work` that can be done without harm. It finds that out, and lets
        CUDA's libraries set themselves up, which they cannot during a recording.
        """
        torch.cuda.synchronize()
        try:
            with torch.cuda.stream(_stream()), _never_waiting():
                trial()
        except RuntimeError as error:
            if "synchronizing CUDA operation" in str(error):
                return None
            raise
        finally:
            torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, _stream()):
            work()
        return graph.replay


def recorder(device: Device) -> Recorder | None:
    return Recorder() if device is Device.CUDA else None


@cache
def _stream() -> torch.cuda.Stream:
    """One for all, since cuBLAS keeps a workspace for each."""
    return torch.cuda.Stream()


@contextmanager
def _never_waiting() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):  # torch calls this mode a prototype.
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode("default")
