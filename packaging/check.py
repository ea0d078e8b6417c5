"""Runs the main job with an installed labcoder: python packaging/check.py PROGRAM [BERT]

PROGRAM is the app's `labcoder-cli`, or the `labcoder` that pip installed. It is run away from the
checkout, with a home folder of its own. BERT is a model's folder; without it a small one is
downloaded.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"


def check(program: Path, bert: str, scratch: Path) -> None:
    homes = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME")
    variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    variables |= dict.fromkeys(homes, str(scratch))

    def labcoder(*arguments: str) -> str:
        print("labcoder", *arguments, flush=True)
        try:
            command = [str(program), *arguments]
            return subprocess.check_output(command, cwd=scratch, env=variables, text=True)
        except subprocess.CalledProcessError:
            sys.exit("".join(log.read_text("utf-8") for log in scratch.rglob("errors.log")) or 1)

    print(facts := labcoder("doctor"))
    assert "could not be loaded" not in facts
    labcoder("sample", "study")
    bert = bert or labcoder("download", SMALL_BERT).strip()
    for model in (["bow"], ["bert", "--base", bert, "--epochs", "1"]):
        trained = json.loads(
            labcoder("train", "study", "--model", *model, "--trials", "1", "--json")
        )
        areas = {code: round(scores["auc"], 3) for code, scores in trained["codes"].items()}
        print("AUC on the hold-out:", areas)
        assert min(areas.values()) > 0.7
    labcoder("report", "study", "report", "--by", "lab")
    assert {".docx", ".pdf", ".png", ".svg"} <= {p.suffix for p in (scratch / "report").rglob("*")}

    # Back in through the readers: a spreadsheet, a Word file and a PDF that it has just written.
    labcoder("export", "study", "all.xlsx")
    labcoder("import", "german", "all.xlsx", "--language", "de", "--text", "text", "--sentences")
    for suffix in ("docx", "pdf"):
        labcoder("import", "again", str(next((scratch / "report").rglob(f"*.{suffix}"))))
    labcoder("export", "again", "again.csv")
    with (scratch / "again.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len({row["document"] for row in csv.DictReader(file)}) == 2
    print("The main job ran.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        given = str(Path(sys.argv[2]).resolve()) if sys.argv[2:] else ""
        check(Path(sys.argv[1]).absolute(), given, Path(folder))
