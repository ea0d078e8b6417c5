"""Kills at random moments. The long version: LABCODER_KILLS=50, for each activity."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from labcoder.study.backups import backups
from labcoder.study.coders import current_coder
from labcoder.study.codings import coder_labels
from labcoder.study.documents import documents, layout, texts
from labcoder.study.folder import open_study
from labcoder.study.runs import runs
from labcoder.workflows import packets
from labcoder.workflows.codebook import find_code
from labcoder.workflows.outputs import outputs
from labcoder.workflows.queue import Queue
from labcoder.workflows.safekeeping import good_backups
from labcoder.workflows.studies import add_coder
from tests.notes import coded_rows, finish, import_rows

KILLS = int(os.environ.get("LABCODER_KILLS", 3))
LONGEST = {"coding": 0.4, "importing": 0.4, "merging": 0.4, "training": 4.0}
"""Seconds until the kill: time enough for several steps, or for a whole training."""


def kill(folder, activity, seed):
    """What the victim said it had done, and the step that it was in."""
    command = [sys.executable, Path(__file__).parents[1] / "victim.py", folder, activity, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as victim:
        said = [victim.stdout.readline()]
        while seed % 3 == 0 and "done" not in said[-1]:  # The others may die while opening.
            said.append(victim.stdout.readline())
            assert said[-1]
        time.sleep(random.Random(seed).uniform(0, LONGEST[activity]))
        assert victim.poll() is None
        workers = psutil.Process(victim.pid).children()
        victim.kill()
        for worker in workers[: seed % 2]:  # Or it has to notice by itself.
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        lines = [json.loads(line) for line in (*said, *victim.stdout) if line.endswith("\n")]
    deadline = time.monotonic() + 30
    while any(map(is_alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    done, under_way = [], {}
    for line in lines:
        if "done" in line or "runs" in line:
            done.append(under_way | line)
        under_way = {} if "done" in line or "runs" in line else line
    return done, under_way


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def state_of(study, coder):
    given = coder_labels(study, find_code(study, "more"), coder)
    return dict(zip(map(str, layout(study).segments), given.tolist(), strict=True))


@pytest.mark.parametrize("activity", LONGEST)
def test_a_killed_study_opens_with_every_acknowledged_step_and_no_half_of_one(study, activity):
    import_rows(study, coded_rows())
    coder = current_coder(study)
    if activity == "merging":
        coder, packet = add_coder(study, "Second"), study.folder.parent / "work.labpacket"
        packets.send(study, coder, list(documents(study)), packet)
        packets.open_packet(packet, study.folder.parent / "laptop")
    known, size, trained, steps = state_of(study, coder), 25, set(), 0
    study.close()
    for seed in range(KILLS):
        done, under_way = kill(study.folder, activity, seed)
        steps += len(done)
        for step in done:
            known |= step.get("labels", {})
            size = step.get("documents", size)
            trained |= set(step.get("runs", ()))
        with open_study(study.folder) as reopened:
            assert reopened.query("PRAGMA integrity_check") == [("ok",)]
            assert reopened.query("PRAGMA foreign_key_check") == []
            assert len(documents(reopened)) in (size, under_way.get("documents"))
            size, now = len(documents(reopened)), state_of(reopened, coder)
            rows = coded_rows(size)
            assert texts(reopened) == [row["text"] for row in rows]
            known = {segment: row["more"] for segment, row in zip(now, rows, strict=True)} | known
            assert now in (known, known | under_way.get("labels", {}))
            known = now
            assert trained <= {run.name for run in runs(reopened)}
        assert len(good_backups(study.folder)) == len(backups(study.folder))
    assert steps
    with open_study(study.folder) as reopened:
        queue = Queue(reopened)
        queue.resume()
        assert finish(queue).entries == []
        for run in runs(reopened):
            chances, _ = outputs(reopened, run, find_code(reopened, "more")).for_rows(
                layout(reopened)
            )
            assert chances.sum(axis=1) == pytest.approx(1)
        assert bool(runs(reopened)) == (activity == "training")
        print(f"{activity}: {KILLS} kills, {steps} steps, {len(runs(reopened))} runs")
