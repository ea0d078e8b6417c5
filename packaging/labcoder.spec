# PyInstaller's recipe for the app. Run it through build.py.
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import labcoder

icon = str(Path(workpath).parent / "icon.png")
# These load their modules, word lists or templates by name.
whole = ["labcoder", "docx", "simplemma", "spellchecker", "yasbd"]
whole += filter(find_spec, ["kernels", "bitsandbytes"])

analysis = Analysis(
    ["launcher.py"],
    hiddenimports=[
        *(module for package in whole for module in collect_submodules(package)),
        *(f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg")),
    ],
    datas=[
        *(file for package in whole for file in collect_data_files(package)),
        # Runs record these versions, and the licences travel with them.
        *copy_metadata("labcoder", recursive=True),
        *(copy_metadata("bitsandbytes") if "bitsandbytes" in whole else ()),
    ],
    # readline is under the GPL.
    excludes=["readline", "tkinter", "pytest", "IPython", "PyInstaller"],
    # These look for files in the folders of their modules.
    module_collection_mode={"docx": "pyz+py", "yasbd": "pyz+py"},
    hooksconfig={"matplotlib": {"backends": "Agg"}},
)
# torch's own test programs.
tests = ("torch/test/", "torch/bin/test_", "torch/bin/protoc")
analysis.binaries = [own for own in analysis.binaries if not own[0].startswith(tests)]
analysis.datas = [own for own in analysis.datas if not own[0].startswith(tests)]
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("labcoder", False), ("labcoder-cli", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="labcoder")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="labcoder.app",
        icon=icon,
        bundle_identifier="org.labcoder.labcoder",
        version=labcoder.__version__,
        # Left to itself, PyInstaller would describe the last program, which has a console.
        info_plist={
            "CFBundleExecutable": "labcoder",
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
