import random
from dataclasses import replace

import pytest

from labcoder.domain.codings import Basis, Coding, View
from labcoder.study import codings
from labcoder.study.coders import coders
from labcoder.study.documents import layout
from labcoder.study.settings import settings
from labcoder.study.store import Change
from labcoder.workflows.agreement import agreement
from labcoder.workflows.codebook import add_code
from labcoder.workflows.studies import add_coder, change_settings
from tests.notes import import_rows


@pytest.fixture
def code(study):
    """Five sentences: disputed, changed with help, second coder only, settled, unread."""
    import_rows(study, [{"document": "a", "text": f"Sentence {n}."} for n in range(5)])
    code, second = add_code(study, "A"), add_coder(study, "Second").id
    (first,), ids = set(coders(study)) - {second}, layout(study).segments.tolist()
    made = [
        (0, first, "yes", Basis.BLIND),
        (0, second, "no", Basis.BLIND),
        (1, first, "no", Basis.BLIND),
        (1, first, "yes", Basis.MODEL_HELP),
        (2, second, "yes", Basis.BLIND),
        (3, first, "yes", Basis.BLIND),
        (3, second, "no", Basis.BLIND),
    ]
    with study.action("code", Change.LABELS):
        codings.add_codings(study, [Coding(ids[n], code.id, *rest) for n, *rest in made], [code])
        codings.add_settlement(study, ids[3], code.id, "no", "a plan, not a comparison")
    return code


def test_the_three_views(study, code):
    independent = {c.name: x.tolist() for c, x in codings.independent_labels(study, code).items()}
    assert independent == {"First": [1, 0, -1, 1, -1], "Second": [0, -1, 1, 0, -1]}
    assert codings.labels(study, code, View.REFERENCE).tolist() == [1, 0, 1, 0, -1]
    assert codings.labels(study, code, View.FINAL).tolist() == [1, 1, 1, 0, -1]


def test_the_primary_coder_can_be_changed(study, code):
    change_settings(study, replace(settings(study), primary_coder=list(coders(study))[1]))
    assert codings.labels(study, code, View.FINAL).tolist() == [0, 1, 1, 0, -1]


def test_settling_closes_a_disagreement_without_raising_agreement(study, code):
    (result,) = agreement(study)
    assert result.open_disagreements == 1
    assert result.pairs[0].table.tolist() == [[0, 0], [2, 0]]


def test_undone_codings_do_not_count_but_stay_as_history(study, code):
    study.undo()
    add_code(study, "Later")
    assert codings.labels(study, code, View.FINAL).tolist() == [-1] * 5
    assert study.query("SELECT count(*) FROM coding") == [(7,)]
    assert study.redo() is None


def test_labels_follow_any_run_of_coding_undo_and_redo(study, code):
    rng, ids = random.Random(0), layout(study).segments.tolist()
    coder = add_coder(study, "Third")
    study.limit_undo()
    done, undone = [], []
    for _ in range(150):
        step = rng.choice(["code", "code", "undo", "redo"])
        if step == "code":
            given = [
                (n, rng.randrange(2), rng.choice(list(Basis))) for n in rng.sample(range(5), 2)
            ]
            made = [Coding(ids[n], code.id, coder.id, code.levels[x], how) for n, x, how in given]
            with study.action("code", Change.LABELS):
                codings.add_codings(study, made, [code])
            done, undone = [*done, given], []
        elif step == "undo" and study.undo():
            undone.append(done.pop())
        elif step == "redo" and study.redo():
            done.append(undone.pop())
        if rng.random() < 0.5:
            bases = rng.sample(list(Basis), rng.randint(1, 3))
            last = {n: level for given in done for n, level, how in given if how in bases}
            found = codings.labels_made(study, code, coder, bases)
            assert found.tolist() == [last.get(n, -1) for n in range(5)]
