"""What this computer offers, for planning and for bug reports. It holds nothing from a study."""

import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

import labcoder
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count, size
from labcoder.jobs.crash_log import log_path
from labcoder.jobs.process import find_devices, is_app
from labcoder.study.backups import backups
from labcoder.study.connection import SQLITE_VERSION
from labcoder.study.upgrade import FORMAT
from labcoder.workflows.studies import studies_folder
from labcoder.workflows.synced import syncing_service

_LIBRARIES = (
    *("torch", "transformers", "peft", "bitsandbytes"),
    *("scikit-learn", "numpy", "PySide6-Essentials"),
)


def about_computer(study: Path | None = None) -> dict[str, str]:
    """Takes some seconds. No line names a folder of the user's, which may hold a person's name."""
    from huggingface_hub import constants  # Slow to import.

    memory, cores = psutil.virtual_memory(), psutil.cpu_count(logical=False) or 1
    facts = {
        "labcoder": f"{labcoder.__version__}{', the app' * is_app()}, study format {FORMAT}",
        "System": platform.platform(),
        "Processor": f"{platform.machine()}, {count(cores, 'core')}",
        "Memory": f"{size(memory.total)}, of which {size(memory.available)} are free",
        **dict(_devices()),
        "Disk for studies": _disk(study or studies_folder()),
        "Disk for models": _disk(Path(constants.HF_HUB_CACHE)),
    }
    if study:
        made = backups(study)
        last = f", the last on {made[0].time.astimezone():%Y-%m-%d at %H:%M}" if made else ""
        facts["Backups"] = f"{len(made)}{last}"
        facts["Cloud service"] = syncing_service(study) or "none found that syncs the study"
    facts |= {"Python": platform.python_version(), "SQLite": SQLITE_VERSION}
    facts |= {name: _version(name) for name in _LIBRARIES}
    log = log_path()
    shown = Path("~") / log.relative_to(Path.home()) if log.is_relative_to(Path.home()) else log
    return facts | {"Log of faults": str(shown) if log.exists() else "empty"}


def as_text(facts: dict[str, str]) -> str:
    width = max(map(len, facts)) + 2
    return "\n".join(f"{name:{width}}{value}" for name, value in facts.items())


def _devices() -> Iterator[tuple[str, str]]:
    try:
        devices = find_devices()
    except UserError as error:
        yield "Graphics card", str(error)
        return
    yield (
        "Fast bf16",
        "yes, on the processor" if devices.bf16_on_the_processor else "not on the processor",
    )
    for number, each in enumerate(devices.accelerators, start=1):
        yield f"Graphics card {number}", f"{each.name}, {size(each.memory)} ({each.device})"
    if not devices.accelerators:
        advice = "none that labcoder can use; models train on the processor"
        if shutil.which("nvidia-smi"):
            advice = (
                "an NVIDIA driver is installed, but CUDA cannot use it; update the driver"
                if devices.cuda_version
                else "an NVIDIA driver is installed; see “Installing” in the manual to use the card"
            )
        yield "Graphics card", advice
    if sys.platform != "darwin":
        yield "CUDA", devices.cuda_version or "not in this installation"


def _disk(folder: Path) -> str:
    for place in (folder, *folder.parents):
        with suppress(OSError):
            usage = shutil.disk_usage(place)
            return f"{size(usage.free)} free of {size(usage.total)}"
    return "cannot be reached"


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "not installed"
