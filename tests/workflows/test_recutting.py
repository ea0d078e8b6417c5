import pytest

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.study import codings
from labcoder.study.documents import layout, segments, texts
from labcoder.study.guesses import guesses
from labcoder.study.recuts import successors
from labcoder.study.store import Change
from labcoder.workflows.recutting import join, split
from labcoder.workflows.repeated import leave_out, repeated_texts
from labcoder.workflows.sentence_table import sentence_table
from tests.notes import import_rows, only_code


def note(study, *labelled, **columns):
    rows = [{"document": "a", "text": text, "more": label} for text, label in labelled]
    import_rows(study, rows, **columns)
    return [segment.id for segment in segments(study)]


def shown(study):
    return [(row[1], row[3], row[4]) for row in sentence_table(study).rows]


def test_a_split_keeps_a_no_and_sends_a_yes_back(study):
    first, second = note(study, ("It fell.We ran.", 0), ("Up. Down.", 1))
    parts = split(study, first, 8)
    split(study, second, 4)
    assert shown(study) == [
        (1, "It fell.", 0),
        (2, "We ran.", 0),
        (3, "Up.", None),
        (4, "Down.", None),
    ]
    assert successors(study, first) == parts
    study.undo()
    study.undo()
    assert shown(study) == [(1, "It fell.We ran.", 0), (2, "Up. Down.", 1)]


@pytest.mark.parametrize(
    ("labels", "kind", "joined"),
    [
        ((0, 0), None, 0),
        ((0, 1), None, 1),
        (("", 1), None, 1),
        ((0, ""), None, None),
        (("up", "up"), CodeKind.CATEGORY, "up"),
        (("up", "down"), CodeKind.CATEGORY, None),
    ],
)
def test_a_join_keeps_what_is_still_sure(study, labels, kind, joined):
    rows = (*zip(("It fell approx.", "3 m."), labels, strict=True), ("End.", 0))
    join(study, note(study, *rows, codes={"more": kind})[0])
    assert shown(study)[0] == (1, "It fell approx. 3 m.", joined)


def test_a_no_that_was_settled_as_yes_does_not_survive_a_split(study):
    segment, _ = note(study, ("Up. Down.", 0), ("End.", 1))
    with study.action("settle", Change.LABELS):
        codings.add_settlement(study, segment, only_code(study).id, "yes", "")
    split(study, segment, 4)
    assert [label for *_, label in shown(study)] == [None, None, 1]


def test_guesses_follow_their_words_and_the_table_is_still_known(study):
    rows = (("We ran. Thandiwe timed.", 0), ("End.", 1))
    new = split(study, note(study, *rows)[0], 8)
    assert [guess.place for guess in guesses(study)] == [(new[1], "Thandiwe")]
    assert len(note(study, *rows)) == 3


def test_impossible_cuts_are_refused(study):
    (segment,) = note(study, ("Upwards now.", 1))
    for cut, cause in ((0, "inside"), (99, "inside"), (3, "between two words")):
        with pytest.raises(UserError, match=cause):
            split(study, segment, cut)
    with pytest.raises(UserError, match="last sentence"):
        join(study, segment)
    assert texts(study) == ["Upwards now."]


def test_a_handouts_question_is_found_in_any_spelling_and_left_out(study):
    asked = ["1. What did you measure today?", "what did you measure today"]
    rows = [
        {"document": n, "text": text}
        for n in range(7)
        for text in (asked[n % 2], f"A length of {n} m.", "It worked.")
    ]
    import_rows(study, rows[:18])
    found = repeated_texts(study)
    assert [(own.text, own.documents, own.suggested) for own in found] == [
        (asked[0], 6, True),
        ("It worked.", 6, False),
    ]
    leave_out(study, found[:1])
    import_rows(study, rows[18:])
    assert layout(study).counted.tolist() == [False, True, True] * 7
    assert [segment.counted for segment in segments(study)] == [False, True, True] * 7
    leave_out(study, [])
    assert layout(study).counted.all()
