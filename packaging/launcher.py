"""Where both of the app's programs start: `labcoder`, and `labcoder-cli` with a console."""

import multiprocessing
import os
import runpy
import sys

# Libraries start helpers through sys.executable, which here is the app itself.
multiprocessing.freeze_support()

# A windowed program on Windows has no standard streams, and libraries write to them regardless.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115

match sys.argv[1:]:
    case ["--module", module, *arguments] if module.startswith("labcoder."):
        sys.argv[1:] = arguments
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    case _:
        from labcoder.__main__ import main

        main()
