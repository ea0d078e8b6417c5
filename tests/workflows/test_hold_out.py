from collections import Counter
from dataclasses import replace

from labcoder.domain.runs import ModelKind, TrainSettings
from labcoder.domain.sampling import Side
from labcoder.study.documents import documents
from labcoder.study.samples import draws, placements
from labcoder.study.settings import settings
from labcoder.workflows.planning import divide, split_trials
from labcoder.workflows.sampling import draw_sample
from labcoder.workflows.snapshots import Snapshot
from labcoder.workflows.studies import change_settings
from tests.notes import coded_rows, import_rows, only_code, train


def held(study):
    return {d for d, placement in placements(study).items() if placement.side is Side.HOLD_OUT}


def labs(study, ids):
    return Counter(documents(study)[d].attributes["lab"] for d in ids)


def with_teams(rows):
    return [row | {"team": int(row["document"].split()[1]) // 4} for row in rows]


def test_each_draw_adds_its_share_to_the_hold_out_by_group(study):
    import_rows(study, coded_rows(120), codes={}, ignored=("more",))
    first = draw_sample(study, ["LAB"], 25, seed=1)
    assert labs(study, first.drawn) == {"lab 1": 25, "lab 2": 25}
    assert labs(study, before := held(study)) == {"lab 1": 3, "lab 2": 3}
    second = draw_sample(study, ["lab"], 25, seed=1)
    assert not set(first.drawn) & set(second.drawn)
    assert (before < held(study), len(held(study))) == (True, 12)
    assert [len(draw.strata) for draw in draws(study)] == [120, 70]


def test_what_a_model_has_learned_from_never_joins_the_hold_out(study):
    import_rows(study, coded_rows(25))
    first = train(study, trials=1)
    assert study.undo() is None
    import_rows(study, coded_rows(25, first=25))
    second = train(study, trials=1, seed=7)
    assert (len(first.hold_out), len(second.hold_out)) == (3, 6)
    assert set(first.hold_out) < set(second.hold_out)
    assert not set(second.hold_out) & {*first.trials[0].training, *first.trials[0].validation}


def test_teams_and_copies_stay_on_one_side_of_every_split(study):
    rows = with_teams(coded_rows(80))
    import_rows(study, rows + [row | {"document": "copy", "team": 19} for row in rows[:9]])
    change_settings(study, replace(settings(study), team_attribute="team"))
    division = divide(study)
    trials = split_trials(
        division, Snapshot.take(study, [only_code(study)]), TrainSettings(ModelKind.BERT)
    )
    assert len({trial.validation for trial in trials}) == 5
    for trial in trials:
        parts = (trial.training, trial.validation, division.hold_out)
        teams = [{documents(study)[d].attributes["team"] for d in part} for part in parts]
        assert (sum(map(len, parts)), sum(map(len, teams))) == (81, 20)
        assert any({"0", "19"} <= side for side in teams)


def test_a_copy_across_an_imported_split_is_pointed_out(study):
    import_rows(study, [{"text": "Same.", "more": 1, "split": side} for side in ("train", "test")])
    assert "flatters the model" in divide(study).notices[0]


def test_teams_named_late_keep_their_other_notes_out_of_training(study):
    import_rows(study, with_teams(coded_rows(40)))
    train(study, trials=1)
    change_settings(study, replace(settings(study), team_attribute="team"))
    division, team = divide(study), lambda d: documents(study)[d].attributes["team"]
    assert not {team(d) for unit in division.pool for d in unit} & set(map(team, held(study)))
    assert "Not learning from" in division.notices[0]
