"""What Qt needs from Linux. Without it Qt aborts with a message that helps nobody."""

import ctypes
import os
import shlex
import shutil
import sys

from labcoder.domain.errors import UserError

# Library: its package on Debian and Ubuntu. Fedora and its kin install a library by its name.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def missing_libraries() -> list[str]:
    return [name for name in LIBRARIES if not _loads(name)] if sys.platform == "linux" else []


def install_commands(libraries: list[str]) -> list[list[str]]:
    """To be run as root. Empty where the package manager is unknown."""
    if shutil.which("apt-get"):
        packages = [LIBRARIES[name] for name in libraries]
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    for program in filter(shutil.which, ("dnf", "zypper")):
        return [[program, "install", "-y", *(f"{name}()(64bit)" for name in libraries)]]
    return []


def install_advice(libraries: list[str]) -> str:
    commands = " && ".join(
        shlex.join(["sudo", *command]) for command in install_commands(libraries)
    )
    how = f"Install them with:\n  {commands}" if commands else "Install them and start again."
    return f"The window needs the system libraries {', '.join(libraries)}. {how}"


def check_system() -> None:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise UserError(
            "There is no display to open the window on. "
            "“labcoder --help” lists the commands that need none."
        )
    if missing := missing_libraries():
        raise UserError(install_advice(missing))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
