"""The main job, with every use of the network noted and refused, in workers too."""

import os
import socket
import subprocess
import sys

import pytest

from tests.notes import coded_rows, write_csv

# Python imports this at the start of every process that has its folder on the path.
GUARD = """
import os, socket, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if arguments[0].family == getattr(socket, "AF_UNIX", None):
            return
    elif not event.startswith(("socket.getaddr", "socket.gethostby", "socket.getnameinfo")):
        return
    note(event)
    raise RuntimeError("The network is cut off.")  # An OSError would be tried again for long.

def note(what):
    with open(os.environ["NETWORK_LOG"], "a") as log:
        print(what, file=log)

note("started")
sys.addaudithook(refuse)
"""
MAIN_JOB = """
import sys
from pathlib import Path
from labcoder.__main__ import main

for command in sys.argv[1:]:
    sys.argv = ["labcoder", *command.split("|")]
    try:
        main()
    except SystemExit as end:
        assert not end.code, command

from labcoder.ui.application import QApplication, start
from labcoder.ui.desk import Step

app = QApplication()
window = start(app, None)
window.open_study(Path("study"))
for step in Step:
    window.view.go(step)
    window.show_help()
    app.processEvents()
window.close()
"""


@pytest.fixture
def cut_off(tmp_path):
    """Runs Python without the tests' offline switch. Gives its ending, and what it tried."""
    (tmp_path / "guard").mkdir()
    (tmp_path / "guard" / "sitecustomize.py").write_text(GUARD)
    log = tmp_path / "network.log"
    variables = {k: v for k, v in os.environ.items() if k != "HF_HUB_OFFLINE"}
    path = [str(tmp_path / "guard"), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables |= {"PYTHONPATH": os.pathsep.join(path), "NETWORK_LOG": str(log)}
    # Code that Python cannot watch would come to this stand-in for the Hub.
    with socket.create_server(("127.0.0.1", 0)) as hub:
        variables["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.getsockname()[1]}"

        def run(*arguments):
            command = [sys.executable, *arguments]
            ended = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True)
            return ended, log.read_text().split()

        yield run
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_nothing_in_the_main_job_opens_a_connection(cut_off, tmp_path, tiny_bert):
    write_csv(tmp_path / "notes.csv", coded_rows())
    ended, noted = cut_off(
        *("-c", MAIN_JOB),
        "import|study|notes.csv|--text|text|--document|document|--code|more",
        "train|study|--model|bow|--trials|1",
        f"train|study|--model|bert|--base|{tiny_bert}|--trials|1|--epochs|1",
        "models",
        "report|study|report|--run|bow-1",
        "export|study|all.xlsx",
    )
    assert ended.returncode == 0, ended.stderr.decode()
    assert list((tmp_path / "report").glob("*.docx"))
    assert set(noted) == {"started"}
    assert len(noted) >= 3, "The two workers were watched too."


def test_the_download_does_and_says_that_it_could_not(cut_off):
    ended, noted = cut_off("-m", "labcoder", "download", "bert-base-uncased")
    assert b"Check the internet connection" in ended.stderr
    assert any(event.startswith("socket.") for event in noted)
