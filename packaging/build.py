"""Builds the app for this system into dist/: python packaging/build.py

It packs the environment that runs it, which needs `pip install . pyinstaller`. The app has CUDA if
that environment's torch has.
"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__
import torch
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import labcoder
from labcoder.ui.system import LIBRARIES

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
ICON = Path(labcoder.__file__).parent / "resources" / "icon.svg"
NAME = "-".join(
    ["labcoder", labcoder.__version__, platform.machine().lower()]
    + ["cuda"] * bool(torch.version.cuda)
)


def freeze() -> None:
    BUILD.mkdir(exist_ok=True)
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    if not reader.read().save(str(BUILD / "icon.png")):
        sys.exit(f"{ICON} could not be drawn: {reader.errorString()}")
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "labcoder.spec"), "--noconfirm", *places])


def debian_package() -> Path:
    root, package = fresh(BUILD / "deb"), DIST / f"{NAME}.deb"
    shutil.copytree(DIST / "labcoder", root / "opt" / "labcoder", symlinks=True)
    for source, target in {
        HERE / "labcoder.desktop": "usr/share/applications/labcoder.desktop",
        HERE / "labcoder.xml": "usr/share/mime/packages/labcoder.xml",
        ICON: "usr/share/icons/hicolor/scalable/apps/labcoder.svg",
        HERE.parent / "LICENSE": "usr/share/doc/labcoder/copyright",
    }.items():
        (root / target).parent.mkdir(parents=True)
        shutil.copyfile(source, root / target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/labcoder").symlink_to("/opt/labcoder/labcoder")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    files = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    control = {
        "Package": "labcoder",
        "Version": labcoder.__version__,
        "Architecture": architecture,
        "Maintainer": "The labcoder project",
        "Section": "science",
        "Installed-Size": sum(path.stat().st_size for path in files) // 1024,
        "Depends": ", ".join([f"libc6 (>= {platform.libc_ver()[1]})", *LIBRARIES.values()]),
        "Description": "Code students' writing, train a model, export figures",
    }
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in control.items()))
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "--build", root, package)
    return package


def disk_image() -> Path:
    root, image = fresh(BUILD / "dmg"), DIST / f"{NAME}.dmg"
    run("ditto", DIST / "labcoder.app", root / "labcoder.app")
    (root / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "labcoder", "-srcfolder", root, image)
    return image


def windows_installer() -> Path:
    values = {
        "Version": labcoder.__version__,
        "Name": f"{NAME}-setup",
        "App": DIST / "labcoder",
        "Cuda": "yes" if torch.version.cuda else "no",
    }
    run("iscc", *(f"/D{k}={v}" for k, v in values.items()), f"/O{DIST}", HERE / "windows.iss")
    return DIST / f"{NAME}-setup.exe"


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


if __name__ == "__main__":
    freeze()
    if sys.platform == "linux" and not shutil.which("dpkg-deb"):
        print(DIST / "labcoder")
    else:
        wrappers = {"linux": debian_package, "darwin": disk_image, "win32": windows_installer}
        print(wrappers[sys.platform]())
