import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.codes import CodeKind, Wording
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.people import Person
from labcoder.figures.agreement import kappa_chart
from labcoder.formats.columns import Columns
from labcoder.stats.reliability import Coefficient
from labcoder.study import codings, samples
from labcoder.study.codebook import codes
from labcoder.study.documents import layout, texts
from labcoder.workflows import codebook
from labcoder.workflows.agreement import agreement
from labcoder.workflows.coding import CodingSession, Filter, Scope, Show
from labcoder.workflows.history import history_overview, history_table
from labcoder.workflows.notes import examples, read_notes, set_example, set_flag, write_memo
from labcoder.workflows.protecting import Lists, protect
from labcoder.workflows.reliability import by_round, reliability
from labcoder.workflows.revisions import outdated_table
from labcoder.workflows.rounds import Source, assignment_table, assignments, find_coder, start_round
from labcoder.workflows.settling import Decision, Settling, settle
from tests.notes import import_paths, import_rows, only_code
from tests.planted import holders
from tests.teams import code_as, contents, fill, opinion, sit_down

TEAM = ["First", "Second"]


def kappa_of(study, *rounds):
    within = layout(study).within(d for own in rounds for d in own.documents)
    shared = [text for text, inside in zip(texts(study), within, strict=True) if inside]
    return cohen_kappa_score(*([opinion(name, text)[0] for text in shared] for name in TEAM))


@pytest.fixture
def round_(study):
    fill(study, 10)
    made = start_round(study, TEAM, 4, Source.NEW, seed=1)
    for name in TEAM:
        code_as(study, name)
    return made


def test_each_round_has_its_own_kappa_and_all_have_one_together(study, round_):
    second = start_round(study, TEAM, 5, Source.NEW, seed=2)
    code_as(study, "Second")
    assert [row[1:] for row in assignment_table(assignments(study)).rows[2:]] == [
        ["First", "0 of 5", "to code"],
        ["Second", "5 of 5", "finished"],
    ]
    assert sit_down(study, "First").document == second.documents[0]
    code_as(study, "First")
    assert samples.sample(study) == [*round_.documents, *second.documents]
    kappas = [results[0].kappa.value for _, results in by_round(study)]
    assert kappas == pytest.approx([kappa_of(study, round_), kappa_of(study, second)])
    assert reliability(study)[0].kappa.value == pytest.approx(kappa_of(study, round_, second))
    with pytest.raises(UserError, match="the study has 0"):
        start_round(study, TEAM, 1, Source.SAMPLE, seed=0)


def test_after_the_comparison_neither_a_change_nor_an_undo_moves_kappa(study, round_):
    settling = Settling(study)
    assert not settling.is_open
    settling.open()
    assert study.undo() is None
    session = CodingSession(study)
    for dispute in settling.disputes:
        session.go_to_segment(dispute.segment)
        session.toggle(dispute.code)
    assert contents(study)["More", "Second", False] == contents(study)["More", "First", False]
    assert reliability(study)[0].kappa.value == pytest.approx(kappa_of(study, round_))
    assert Settling(study).is_open


def test_a_decision_with_its_reason_holds_until_it_is_reopened(study, round_):
    settling = Settling(study)
    dispute, session = settling.disputes[0], CodingSession(study)
    write_memo(study, dispute.segment, session.coder, "a plan")
    first, second = dispute.said.values()
    settle(study, dispute, second, " it compares ")
    assert settling.decisions()[:2] == [Decision(second, "it compares"), None]
    assert settling.table().rows[0][5:] == [
        "Second: a plan",
        dispute.code.levels[second],
        "it compares",
    ]
    assert contents(study)["More", View.REFERENCE][dispute.row] == second
    settle(study, dispute, None)
    assert contents(study)["More", View.FINAL][dispute.row] == first


def test_anothers_memo_is_hidden_while_the_sentence_waits_and_an_example_is_not_blind(study):
    more, _ = fill(study)
    start_round(study, TEAM, 1, Source.NEW, seed=1)
    session = code_as(study, "First")
    segment, row = session.segment, session.row
    write_memo(study, segment, session.coder, "yes, I think")
    set_flag(study, segment, session.coder, True)
    set_example(study, segment, session.coder, more, "yes")
    assert [own.text for own in examples(study, more)] == [texts(study)[row]]
    session = sit_down(study, "Second")
    session.set_filter(Filter(show=Show.FLAGGED))
    assert (read_notes(study, session.coder).rows, session.matches) == ([], 0)
    code_as(study, "Second")
    assert [own.sentences for own in reliability(study)] == [3, 4]
    assert len(read_notes(study, session.coder).rows) == 3


def test_a_rare_code_gets_a_note_and_a_common_one_none(study):
    rows = [
        {"document": n // 10, "coder": coder, "text": f"S {n}.", "more": int(n % step == 0)}
        for coder, step in (("A", 50), ("B", 100))
        for n in range(200)
    ]
    rows = [row | {"common": n % 2} for n, row in enumerate(rows)]
    import_rows(study, rows, codes={"more": None, "common": None})
    rare, common = reliability(study)
    assert "only 4 of 200 shared sentences" in rare.caution
    assert not common.caution


def test_three_real_coders_give_their_fleiss_kappa(study, real_data):
    columns = Columns("text", document="document", coder="coder", codes={"zone": None})
    import_paths(study, real_data / "three-coders" / "labels.csv", columns=columns)
    expected = json.loads((real_data / "three-coders" / "expected.json").read_text())
    (result,) = reliability(study)
    assert result.figures[Coefficient.FLEISS].value == pytest.approx(
        expected["zone_fleiss"], abs=1e-6
    )
    assert (result.sentences, len(result.coders)) == (expected["sentences"], 3)


def test_merging_retiring_and_bringing_back_lose_no_label(study, round_):
    before, (more, ball) = contents(study), codes(study).values()
    dispute = Settling(study).disputes[0]
    settle(study, dispute, 1)
    either = codebook.merge_codes(study, [more, ball], "Either")
    for name in TEAM:
        expected = np.maximum(before["More", name, True], before["Ball", name, True])
        assert contents(study)["Either", name, True] == expected.tolist()
    assert codings.settled_labels(study, either)[dispute.row] == 1
    codebook.restore_code(study, ball)
    settle(study, dispute, None)
    codebook.retire_code(study, more)
    assert [code.name for code in codes(study).values()] == ["Ball"]
    with pytest.raises(UserError, match="Retire it instead"):
        codebook.remove_code(study, ball)
    codebook.restore_code(study, more)
    assert contents(study) == before


def test_where_a_merged_part_is_unread_a_yes_trains_but_measures_nothing(study, round_):
    more, later = next(iter(codes(study).values())), codebook.add_code(study, "Later")
    had = np.array(contents(study)["More", "First", True])
    codebook.merge_codes(study, [more, later], "Either")
    assert contents(study)["Either", "First", False] == np.where(had == 1, 1, -1).tolist()
    assert max(contents(study)["Either", View.REFERENCE]) == -1


def test_labels_under_an_older_definition_are_listed_until_they_are_confirmed(study):
    more, _ = fill(study, 1)
    codebook.update_code(study, more := replace(more, wording=Wording("first")))
    session = code_as(study, "First")
    codebook.update_code(study, replace(more, wording=Wording("second")))
    session.sync()
    session.set_filter(Filter(Scope.ALL, Show.OUTDATED))
    session.go_to(0)
    session.accept()
    table = outdated_table(study, list(codes(study).values()))
    assert [(row[0], row[3], row[5]) for row in table.rows] == [
        ("More", 1, t) for t in texts(study)[1:]
    ]


def test_the_history_says_who_did_what_and_holds_no_text(study):
    fill(study, 2)
    start_round(study, TEAM, 1, Source.NEW, seed=1)
    session = sit_down(study, "Second")
    session.toggle(session.codes[0])
    write_memo(study, session.segment, session.coder, "secret")
    session.accept()
    session.accept()
    study.undo()
    assert [row[1:] for row in history_overview(study).rows[:3]] == [
        ["Second", "code a sentence (undone)", 1],
        ["Second", "write a memo", 1],
        ["Second", "code a sentence", 1],
    ]
    table = history_table(study)
    rows = [dict(zip(table.header, row, strict=True)) for row in table.rows]
    (yes,) = (row for row in rows if row["label"] == "yes")
    assert [yes[k] for k in ("coder", "kind", "position", "code")] == ["Second", "blind", 1, "More"]
    assert next(row["who"] for row in rows if row["action"] == "start a round") == "First"
    assert not any(text in str(rows) for text in ("secret", *texts(study)))


def test_a_renamed_or_merged_category_keeps_blind_later_and_settled_labels(study):
    said = {"A": "aabc", "B": "abbc"}
    rows = [
        {"document": 1, "coder": c, "text": f"S {n}.", "kind": x}
        for c in said
        for n, x in enumerate(said[c])
    ]
    import_rows(study, rows, codes={"kind": CodeKind.CATEGORY})
    settling = Settling(study)
    settling.open()
    settle(study, settling.disputes[0], 0, "why")
    session = sit_down(study, "B")
    session.go_to(0)
    session.set_level(session.codes[0], 2)
    before = contents(study)
    codebook.rename_level(study, only_code(study), "a", "first")
    assert (only_code(study).levels, contents(study)) == (("first", "b", "c"), before)
    codebook.rename_level(study, only_code(study), "first", "B")
    assert only_code(study).levels == ("b", "c")
    assert [contents(study)["kind", "B", blind] for blind in (True, False)] == [
        [0, 0, 0, 1],
        [1, 0, 0, 1],
    ]
    assert codings.settled_labels(study, only_code(study)).tolist() == [-1, 0, -1, -1]
    study.undo()
    assert contents(study) == before


def test_a_sentence_that_was_settled_unseen_cannot_be_changed_blind(study, round_):
    dispute = Settling(study).disputes[0]
    settle(study, dispute, 1)
    before, session = contents(study), sit_down(study, "First")
    session.go_to(dispute.row)
    session.toggle(dispute.code)
    key = (dispute.code.name, "First", True)
    assert contents(study)[key] == before[key]


def test_an_example_of_a_merged_codes_part_is_not_coded_blind(study):
    parts, first = fill(study), find_coder(study, "First")
    start_round(study, ["First", "Second"], 6, Source.NEW, seed=1)
    set_example(study, int(layout(study).segments[0]), first, parts[0], "yes")
    codebook.merge_codes(study, parts, "Either")
    code_as(study, "Second")
    assert [label >= 0 for label in contents(study)["Either", "Second", True][:2]] == [False, True]


def test_the_chart_names_each_code_once_and_each_pair_in_the_legend(study):
    fill(study)
    start_round(study, ["First", "Second", "Third"], 4, Source.NEW, seed=1)
    for name in ("First", "Second", "Third"):
        code_as(study, name)
    chart = kappa_chart(agreement(study))
    assert chart.panels[0].x.ticks == [(0, "More"), (1, "Ball")]
    pairs = ["First and Second", "First and Third", "Second and Third"]
    assert [mark.label for mark in chart.legend] == pairs


def test_a_known_name_is_not_stored_in_a_memo_a_reason_or_a_pasted_example(study, round_):
    protect(study, Lists([Person("Zofia Roth")]))
    dispute = Settling(study).disputes[0]
    write_memo(study, dispute.segment, find_coder(study, "First"), "Ask Zofia.")
    settle(study, dispute, 1, "As Zofia meant it.")
    codebook.update_code(
        study, replace(dispute.code, wording=Wording(examples="Zofia’s was longer."))
    )
    assert holders(study.folder, "meant it")
    assert not holders(study.folder, "zofia")


def test_a_round_that_a_coder_has_coded_already_leaves_her_where_she_is(study):
    fill(study, 6)
    session = code_as(study, "First", Scope.ALL)
    start_round(study, TEAM, 2, Source.SAMPLE, seed=1)
    session.sync()
    assert session.progress() == (6, 6)
    assert sit_down(study, "Second").progress() == (0, 2)
