"""Sets labcoder up in .venv, then runs it. Needs only Python.

python3 start.py demo        the window, on the sample study
python3 start.py test        the tests
python3 start.py four-bit    adds loading in 4 bits
python3 start.py ...         anything else goes to the labcoder command
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_system_libraries() -> None:
    from labcoder.ui import system

    missing = system.missing_libraries()
    if not missing:
        return
    is_root = os.geteuid() == 0
    if is_root or (shutil.which("sudo") and succeeds(["sudo", "-n", "true"], quiet=True)):
        for command in system.install_commands(missing):
            succeeds(command if is_root else ["sudo", "-n", *command])
    if missing := system.missing_libraries():
        sys.exit(system.install_advice(missing))


def install_packages(extra: str) -> None:
    lock = ROOT / "constraints.txt"
    wanted = hashlib.sha256(
        lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    )
    stamp = VENV / f"installed-{extra}".strip("-")
    if stamp.is_file() and stamp.read_text() == wanted.hexdigest():
        return
    print("Installing labcoder. This takes a few minutes, once.", file=sys.stderr)
    has_pip = PYTHON.exists() and succeeds([str(PYTHON), "-m", "pip", "--version"], quiet=True)
    if not (has_pip or succeeds([sys.executable, "-m", "venv", str(VENV)])):
        sys.exit("Python's venv is missing. On Debian or Ubuntu: sudo apt-get install python3-venv")
    project = f"{ROOT}[{extra}]" if extra else str(ROOT)
    if not succeeds([str(PYTHON), "-m", "pip", "install", "-q", "-c", str(lock), "-e", project]):
        sys.exit("The installation failed, for the reason above. Check the internet connection.")
    stamp.write_text(wanted.hexdigest())


def succeeds(command: "list[str]", quiet: bool = False) -> bool:
    return subprocess.run(command, capture_output=quiet).returncode == 0


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("labcoder needs Python 3.11 or newer, from python.org.")
    testing = arguments[:1] == ["test"]
    if arguments[:1] in ([], ["demo"], ["open"], ["test"]):
        install_system_libraries()
    if arguments == ["four-bit"]:
        install_packages("four-bit")
        print("Models can now be loaded in 4 bits.")
        return 0
    install_packages("dev" if testing else "")
    if testing:
        # Two files at a time, with one thread each. With arguments, pytest runs as it is told.
        options = arguments[1:] or ["-n", "2", "--dist", "loadfile"]
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return subprocess.call(
            [PYTHON, "-m", "pytest", *options], cwd=ROOT, env=os.environ | threads
        )
    return subprocess.call([PYTHON, "-m", "labcoder", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
