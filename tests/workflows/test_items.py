import json
from collections import Counter
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

from labcoder.cli.app import app
from labcoder.domain.codes import CodeKind, item_levels
from labcoder.domain.errors import UserError
from labcoder.domain.sampling import Side
from labcoder.study.codebook import codes, items
from labcoder.study.documents import layout
from labcoder.workflows.codebook import add_code, find_code, update_code
from labcoder.workflows.coding import CodingSession, Filter
from labcoder.workflows.items import add_item, find_item, remove_item, save_item
from labcoder.workflows.sampling import place_undrawn
from tests.notes import import_rows, only_code


def answers(study):
    rows = [{"document": d, "item": q, "text": f"{d} on {q}"} for d in "ab" for q in ("Q10", "Q2")]
    import_rows(study, rows)


def test_typed_items_share_one_scale_that_keeps_each_ones_order(study):
    add_item(study, "Q1", "wrong, right")
    add_item(study, "Q2", "Wrong, partly, right", "Why?", "One point")
    assert (only_code(study).name, only_code(study).levels) == (
        "score",
        ("wrong", "partly", "right"),
    )
    assert find_item(study, "q2").levels == ("wrong", "partly", "right")
    with pytest.raises(UserError, match="another order"):
        add_item(study, "Q3", "right, wrong")
    study.undo()
    assert (only_code(study).levels, len(items(study))) == (("wrong", "right"), 1)


def test_an_edit_can_be_undone_and_cannot_drop_a_score_in_use(study):
    item = add_item(study, "Q2", "0 to 3")
    answers(study)
    session = CodingSession(study)
    session.score(session.scale, 3)
    with pytest.raises(UserError, match="scored “3”"):
        save_item(study, replace(item, levels=("0", "1", "2")))
    with pytest.raises(UserError, match="has 2 answers"):
        remove_item(study, item)
    save_item(study, replace(item, rubric="New"))
    assert find_item(study, "Q2").rubric == "New"
    study.undo()
    assert find_item(study, "Q2") == item


def test_answers_come_item_by_item_each_with_its_own_keys(study):
    add_item(study, "Q2", "1 to 3")
    add_item(study, "Q10", "quarters")
    answers(study)
    session, seen = CodingSession(study), []
    for key in "3214":
        seen.append((session.row, "".join(session.level_keys(session.scale))))
        session.score(session.scale, session.level_keys(session.scale)[key])
    assert seen == [(1, "123"), (3, "123"), (0, "01234"), (2, "01234")]
    assert [only_code(study).levels[x] for x in session.labels[:, 0]] == ["0.25", "3", "1", "2"]
    session.set_filter(Filter(item=find_item(study, "Q2").id))
    assert (session.row, session.matches, session.item_progress()) == (1, 2, (2, 2))


def test_with_two_scales_the_keys_score_one_and_then_the_other(study):
    answers(study)
    for name in ("content", "language"):
        add_code(study, name, CodeKind.SCALE, ["0", "1", "2"])
    session = CodingSession(study)
    for level in (2, 1, 0):
        session.score(session.scale, level)
    assert (session.labels[[1, 3]].tolist(), session.row) == ([[2, 1], [0, -1]], 3)
    assert len(codes(study)) == 2


def test_agreement_on_a_scale_uses_each_items_declared_levels(study):
    add_item(study, "Q1", "0 to 3")
    add_item(study, "Q2", "0 to 1 in halves")
    given = {"Q1": ([0, 1, 3, 3, 0], [1, 1, 3, 0, 0]), "Q2": ([0, 0.5, 1, 1], [0.5, 0.5, 0, 1])}
    rows = [
        {"document": f"{item}-{n}", "item": item, "coder": coder, "text": f"{item} {n}", "score": x}
        for item, both in given.items()
        for coder, own in zip("AB", both, strict=True)
        for n, x in enumerate(own)
    ]
    import_rows(study, rows, codes={"score": CodeKind.SCALE})
    result = CliRunner().invoke(app, ["agree", str(study.folder), "--json"])
    (pair,) = json.loads(result.stdout)["codes"]["score"]["pairs"]
    first = cohen_kappa_score(*given["Q1"], labels=range(4), weights="quadratic")
    second = cohen_kappa_score([0, 1, 2, 2], [1, 1, 0, 2], weights="quadratic")
    assert pair["items"] == {
        "Q1": pytest.approx({"n": 5, "qwk": first, "exact": 3 / 5, "adjacent": 4 / 5}),
        "Q2": pytest.approx({"n": 4, "qwk": second, "exact": 2 / 4, "adjacent": 3 / 4}),
    }
    assert (pair["qwk"], pair["adjacent"]) == pytest.approx(((first + second) / 2, 7 / 9))


def test_the_hold_out_takes_its_share_of_every_item_and_parts_equal_short_answers(study):
    rows = [{"item": f"Q{n % 8}", "text": "Light", "score": n % 3} for n in range(200)]
    import_rows(study, rows, codes={"score": CodeKind.SCALE})
    rows = layout(study)
    held = [d for d, own in place_undrawn(study, rows.spans).items() if own.side is Side.HOLD_OUT]
    assert sorted(Counter(rows.items[rows.within(held)].tolist()).values()) == [3] * 8


def test_a_second_scale_keeps_its_own_levels_and_an_items_level_cannot_be_dropped(study):
    item = add_item(study, "Q1", "quarters")
    clarity = add_code(study, "Clarity", CodeKind.SCALE, list("12345"))
    assert item_levels(clarity, item) == [0, 1, 2, 3, 4]
    with pytest.raises(UserError, match="“Q1” has the level “0”"):
        update_code(study, replace(find_code(study, "score"), levels=item.levels[1:]))
