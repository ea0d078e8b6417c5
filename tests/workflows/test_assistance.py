import time

import numpy as np
import psutil
import pytest

from labcoder.domain.assistance import Aim
from labcoder.domain.codes import CodeKind
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.sampling import Side
from labcoder.models.quick import QuickModel
from labcoder.study import codings, samples
from labcoder.study.documents import documents, layout, texts
from labcoder.workflows import assistance
from labcoder.workflows.codebook import add_code
from labcoder.workflows.coding import CodingSession, Filter, Scope, WorkQueue
from labcoder.workflows.helped_coding import Help
from labcoder.workflows.planning import divide
from labcoder.workflows.questions import suits_folds
from labcoder.workflows.rounds import Source, assignments, start_round
from labcoder.workflows.sampling import draw_sample, drawable
from tests.notes import coded_rows, import_rows, only_code


@pytest.fixture
def session(study):
    """25 coded documents, in each of which the second label is wrong once, and 15 uncoded."""
    rows = coded_rows(40)
    for n, row in enumerate(rows):
        row["more"] = "" if n >= 25 * 9 else 1 - row["more"] if n % 45 == 1 else row["more"]
    import_rows(study, rows)
    assistance.set_hold_out_aside(study)
    return CodingSession(study)


def held_out(study):
    sides = samples.placements(study).items()
    return layout(study).within(d for d, own in sides if own.side is Side.HOLD_OUT)


def ask(study, question):
    own = assistance.pool(study)
    answer = QuickModel(own.corpus).answer(question)
    return own.rows[answer.texts], answer


def suggest_yes(session):
    session.suggest(
        session.layout.segments, {session.codes[0].id: np.ones(len(session.layout), int)}
    )


def test_the_model_sees_no_hold_out_and_picks_nothing_that_is_coded_blind(study, session):
    draw = draw_sample(study, [], 4, seed=0)
    round_ = start_round(study, ["First", "Second"], 3, Source.NEW, seed=0)
    code, own = only_code(study), assistance.pool(study)
    assert held_out(study).sum() >= 27
    assert own.rows.tolist() == np.flatnonzero(~held_out(study)).tolist()
    question = assistance.teaching_question(study, code, assistance.known_labels(study, code))
    rows, _ = ask(study, question)
    assert rows.min() >= 25 * 9
    assert not layout(study).within([*draw.drawn, *round_.documents])[rows].any()
    assert len({texts(study)[row] for row in rows}) == len(rows) > 10


def test_the_doubted_labels_are_the_wrong_ones_and_are_not_listed_twice(study, session):
    code = only_code(study)
    question = assistance.checking_question(study, code, session.coder)
    rows, answer = ask(study, question)
    wrong = [row for row in range(1, 225, 45) if not held_out(study)[row]]
    assert sorted(rows[: len(wrong)]) == wrong
    blind = codings.labels(study, code, View.REFERENCE).tolist()
    session.work_through(assistance.work_queue(assistance.pool(study), code, question, answer))
    assert "expects “no”" in session.hint
    session.none_of_these()
    session.accept()
    assert session.progress() == (2, len(rows))
    session.set_filter(Filter(Scope.ALL))
    session.go_to(rows[2])
    session.toggle(code)
    assert codings.labels(study, code, View.FINAL)[rows[:3]].tolist() == [0, 1, 0]
    assert codings.labels(study, code, View.REFERENCE).tolist() == blind
    again, _ = ask(study, assistance.checking_question(study, code, session.coder))
    assert not set(rows[:3]) & set(again)


def test_suggestions_are_off_at_first_and_never_shown_where_coding_is_blind(study, session):
    code = only_code(study)
    assert session.suggestion() == {}
    start_round(study, ["First", "Second"], 2, Source.NEW, seed=0)
    draw_sample(study, [], 2, seed=0)
    session.sync()
    suggest_yes(session)
    shown = []
    for row in range(225, 360):
        session.go_to(row)
        shown.append(session.suggestion() == {code: 1})
    assert shown == (~layout(study).within(samples.sample(study))[225:]).tolist()
    assert sum(shown) == 11 * 9


def test_a_label_given_beside_a_suggestion_is_not_blind_even_if_it_differs(study, session):
    suggest_yes(session)
    session.accept_suggestion()
    assert session.suggestion()
    session.suggest(None, {})
    session.accept()
    session.accept()
    views = {view: codings.labels(study, only_code(study), view)[225:228].tolist() for view in View}
    assert views == {View.FINAL: [1, 0, 0], View.REFERENCE: [-1, -1, 0]}


def test_a_helped_document_trains_and_when_drawn_later_is_coded_afresh(study, session):
    code, document = only_code(study), session.document
    session.work_through(WorkQueue("Picked", tuple(session.layout.segments[225:].tolist())))
    for _ in range(135):
        session.toggle(code)
        session.accept()
    assert set(codings.independent_labels(study, code)[session.coder][225:]) == {-1}
    new = divide(study).new_placements
    assert (len(new), {own.side for own in new.values()}) == (15, {Side.TRAINING})
    assert document in drawable(study, [])
    draw_sample(study, [], 15, seed=0)
    session.sync()
    assert (session.queue, session.progress(), session.labels[225:].max()) == (None, (0, 15), -1)
    row = session.row
    session.accept()
    assert [codings.labels(study, code, view)[row] for view in View] == [0, 0]


def test_too_few_examples_are_explained(study):
    import_rows(study, coded_rows(1)[:5])
    with pytest.raises(UserError, match="at least 3 sentences with each of two labels"):
        assistance.listed_help(study, Aim.TEACH, only_code(study), CodingSession(study).coder, 5)
    assert len(documents(study)) == 1


def wait(help_):
    deadline = time.monotonic() + 120
    while not help_.poll():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_queue_is_renewed_in_the_background_and_a_dead_process_is_noticed(study, session):
    help_, every = Help(session), texts(study)
    study.on_close.callback(help_.stop)
    before = set(psutil.Process().children(recursive=True))
    help_.find_more(only_code(study))
    assert (help_.waiting, session.queue) == ("Find more examples", None)
    wait(help_)
    first = session.queue.segments
    for _ in range(12):
        if "than" in every[session.row]:
            session.toggle(session.codes[0])
        session.accept()
    help_.suggest(True)
    wait(help_)
    assert session.queue.segments[:13] == first[:13]
    assert session.queue.segments[13:] != first[13:]
    assert session.suggestion() == {session.codes[0]: int("than" in every[session.row])}
    for started in set(psutil.Process().children(recursive=True)) - before:
        started.kill()
    help_.check(only_code(study))
    with pytest.raises(UserError, match="stopped unexpectedly"):
        wait(help_)
    assert not help_.active


def test_documents_that_a_model_or_a_search_picked_over_never_test_a_model(study):
    import_rows(study, [{"document": r["document"], "text": r["text"]} for r in coded_rows(30)])
    code, session = add_code(study, "More"), CodingSession(study)
    rows = np.arange(270).reshape(30, 9)
    session.work_through(WorkQueue("Picked", tuple(session.layout.segments[rows[:12, 0]].tolist())))
    with study.transaction():
        for _ in range(12):
            session.accept()
        session.set_filter(Filter(Scope.ALL))
        for row in [*rows[:12, 1:].flat, *rows[12:24, :2].flat, *rows[24:].flat]:
            session.go_to(row)
            session.toggle(code)
    sides = divide(study).new_placements
    held = [n for n, id_ in enumerate(documents(study)) if sides[id_].side is Side.HOLD_OUT]
    assert held
    assert min(held) >= 24


def test_help_with_answers_leaves_them_to_be_tested_in_folds(study):
    rows = [
        {"item": "Q1", "text": f"{row['text']} {n}", "score": 2 * row["more"]}
        for n, row in enumerate(coded_rows(4))
    ]
    import_rows(study, rows, codes={"score": CodeKind.SCALE})
    assistance.set_hold_out_aside(study)
    assert suits_folds(study)


def test_a_helped_label_does_not_finish_a_document_of_a_round(study):
    import_rows(study, [{"document": "a", "text": "One sentence."}])
    add_code(study, "More")
    session = CodingSession(study)
    session.work_through(WorkQueue("Picked", (session.segment,)))
    session.accept()
    start_round(study, ["First", "Second"], 1, Source.NEW, seed=0)
    assert [own.done for own in assignments(study)] == [0, 0]
