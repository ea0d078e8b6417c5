from dataclasses import replace

import pytest

from labcoder.domain.codes import CodeKind, Wording
from labcoder.domain.errors import UserError
from labcoder.study.codebook import codes
from labcoder.study.documents import documents
from labcoder.workflows import studies
from labcoder.workflows.codebook import add_code, update_code
from labcoder.workflows.coding import CodingSession, Filter, Scope, Show
from labcoder.workflows.sampling import draw_sample
from tests.notes import import_rows


@pytest.fixture
def session(study):
    import_rows(
        study, [{"document": d, "text": f"{t} in {d}."} for d in "abc" for t in ("One", "Größe")]
    )
    add_code(study, "A")
    add_code(study, "B")
    return CodingSession(study)


def stored(session):
    return CodingSession(session.study).labels.tolist()


def test_moving_stores_nothing_and_judging_stores_every_code(session):
    session.step(1)
    session.toggle(session.codes[1])
    session.accept()
    session.toggle(session.codes[0])
    session.none_of_these()
    assert stored(session)[:4] == [[-1, -1], [0, 1], [0, 0], [-1, -1]]
    assert session.progress() == (0, 3)


def test_a_code_added_later_starts_unread(session):
    session.accept()
    session.accept()
    assert session.progress() == (1, 3)
    add_code(session.study, "C")
    session.sync()
    assert (stored(session)[0], session.progress()) == ([0, 0, -1], (0, 3))


def test_a_key_steps_through_a_scales_levels(session):
    scale = add_code(session.study, "S", CodeKind.SCALE, ["low", "high"])
    session.sync()
    seen = []
    for _ in range(3):
        session.toggle(scale)
        seen.append(stored(session)[0])
    assert seen == [[-1, -1, 0], [-1, -1, 1], [-1, -1, 0]]


def test_a_second_coder_can_neither_see_nor_undo_the_firsts_labels(session):
    session.step_document(1)
    session.toggle(session.codes[0])
    session.set_filter(Filter(show=(session.codes[0].id, 1)))
    studies.switch_coder(session.study, studies.add_coder(session.study, "Second"))
    session.sync()
    assert (session.labels.max(), session.row, session.filter.show) == (-1, 0, Show.ALL)
    assert session.study.undo() is None
    session.set_filter(Filter(Scope.SHARED))
    assert [documents(session.study)[d].name for d in session.documents] == ["b"]


def test_filters_lead_through_their_matches_and_back(session):
    session.set_filter(Filter(show=Show.UNCODED, search="GRÖSSE"))
    assert (session.row, session.matches) == (1, 3)
    assert [session.accept(), session.accept(), session.accept()] == [True, True, False]
    session.step(-1)
    assert session.row == 3
    session.set_filter(Filter(search="absent"))
    assert (session.row, session.matches, session.step(1)) == (3, 0, False)


def test_the_place_is_kept_for_next_time(session):
    session.step_document(1)
    session.step(1)
    session.study.close()
    with studies.open_for_coding(session.study.folder) as reopened:
        assert CodingSession(reopened).row == 3


def test_work_goes_on_in_a_new_sample(session):
    session.step(1)
    draw = draw_sample(session.study, [], 1, seed=3)
    session.sync()
    assert (session.document, session.progress()) == (draw.drawn[0], (0, 1))


def test_wording_gets_a_new_revision_once_it_has_been_coded_under(session):
    study, code = session.study, session.codes[0]
    update_code(study, replace(code, wording=Wording("first")))
    session.sync()
    session.accept()
    update_code(study, replace(code, name="Renamed", key="2", wording=Wording("second")))
    assert [(c.name, c.key, c.revision) for c in codes(study).values()] == [
        ("Renamed", "2", 2),
        ("B", "1", 1),
    ]
    assert stored(session)[0] == [0, 0]
    assert study.query("SELECT DISTINCT revision FROM coding") == [(1,)]


def test_a_level_in_use_cannot_be_dropped(session):
    code = add_code(session.study, "K", CodeKind.CATEGORY, ["x", "y", "z"])
    session.sync()
    session.set_level(code, 0)
    with pytest.raises(UserError, match="“x”, so that must stay"):
        update_code(session.study, replace(code, levels=("y", "z")))
