"""Works on a study until it is killed: python tests/victim.py STUDY ACTIVITY SEED

Before each step it prints what the study will hold once the step is done, and after it "done".
"""

import itertools
import json
import random
import sys
from pathlib import Path

from notes import coded_rows, import_rows, planned

from labcoder.domain.codes import NO, YES
from labcoder.domain.codings import Basis, Coding
from labcoder.study.backups import back_up_if_due
from labcoder.study.coders import current_coder
from labcoder.study.codings import add_codings, coder_labels
from labcoder.study.documents import documents, layout
from labcoder.study.store import Change
from labcoder.workflows.codebook import find_code
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.merging import merge, preview
from labcoder.workflows.packets import send_back
from labcoder.workflows.queue import Queue
from labcoder.workflows.studies import open_for_coding


def say(**what):
    print(json.dumps(what), flush=True)


def code(study, rng, session):
    session.sync()
    session.go_to_segment(segment := int(rng.choice(layout(study).segments[:90])))
    more, level = find_code(study, "more"), rng.choice((NO, YES))
    say(labels={segment: level})
    session.set_level(more, level)
    say(done=True)


def coding(study, rng):
    session = CodingSession(study)
    for number in itertools.count(1):
        code(study, rng, session)
        if number % 10 == 0:
            back_up_if_due(study)


def importing(study, rng):
    while True:
        before = len(documents(study))
        say(documents=before + 20)
        import_rows(study, coded_rows(20, first=before))
        say(done=True)


def merging(study, rng):
    """A second coder changes her mind about 100 sentences, and sends all her labels again."""
    (laptop,) = (study.folder.parent / "laptop").iterdir()
    theirs, reply = open_for_coding(laptop), study.folder.parent / "reply.labpacket"
    more, coder = find_code(theirs, "more"), current_coder(theirs)
    segments = layout(theirs).segments.tolist()
    while True:
        with theirs.action("code", Change.LABELS):
            new = (
                Coding(each, more.id, coder.id, rng.choice(more.levels), Basis.BLIND)
                for each in rng.sample(segments, 100)
            )
            add_codings(theirs, new, [more])
        send_back(theirs, reply)
        say(labels=dict(zip(segments, coder_labels(theirs, more, coder).tolist(), strict=True)))
        merge(study, preview(study, reply))
        say(done=True)


def training(study, rng):
    session, queue = CodingSession(study), Queue(study)
    queue.resume()
    while True:
        if queue.done:
            queue.add(planned(study, trials=2))
        queue.poll(0.05)
        assert not any(entry.problem for entry in queue.entries)
        say(runs=[run.name for run in queue.finished])
        code(study, rng, session)


if __name__ == "__main__":
    say(ready=True)
    activity = {each.__name__: each for each in (coding, importing, merging, training)}[sys.argv[2]]
    activity(open_for_coding(Path(sys.argv[1])), random.Random(sys.argv[3]))
