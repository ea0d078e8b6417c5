import numpy as np
import psutil
import pytest

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.runs import ModelKind, TrainSettings
from labcoder.stats.metrics import Metric
from labcoder.study.runs import run_folder, runs, working_folder
from labcoder.study.samples import placements
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.prevalence import prevalence_by
from labcoder.workflows.runs import evaluate, out_of_date, outputs, remove_run
from labcoder.workflows.studies import create_study
from labcoder.workflows.training import Training
from tests.notes import coded_rows, import_rows, only_code, train

BAG = TrainSettings(ModelKind.BAG_OF_WORDS)


def with_split(rows, **changes_in_test):
    return [
        row | {"split": "test"} | changes_in_test if index < 45 else row | {"split": "train"}
        for index, row in enumerate(rows)
    ]


def test_a_run_codes_every_sentence_and_gives_the_true_prevalence(study):
    import_rows(study, coded_rows(30) + [row | {"more": ""} for row in coded_rows(10, first=30)])
    run, code = train(study, trials=2), only_code(study)
    assert evaluate(study, run, code).summary(Metric.BALANCED_ACCURACY).mean == 1
    groups = prevalence_by(study, run, code, "lab").groups
    found = {k: (g.value.documents, g.hand_coded, g.value.corrected) for k, g in groups.items()}
    assert found == {
        "lab 1": (20, 15, pytest.approx(1 / 3)),
        "lab 2": (20, 15, pytest.approx(1 / 9)),
    }
    assert not any(working_folder(study).iterdir())


def test_nothing_about_the_hold_out_changes_a_model(tmp_path):
    weights = []
    for name, changes in (("a", {}), ("b", {"more": 1, "text": "Other words entirely."})):
        with create_study(tmp_path / name, Language.ENGLISH) as study:
            import_rows(study, with_split(coded_rows(), **changes))
            folder = run_folder(study, train(study, trials=2).name) / "weights"
            weights.append([file.read_bytes() for file in sorted(folder.rglob("*.*"))])
    assert len(weights[0]) == 4
    assert weights[0] == weights[1]


def test_the_same_table_and_seed_give_the_same_outputs_in_another_study(tmp_path):
    results = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        with create_study(tmp_path / name, Language.ENGLISH) as study:
            import_rows(study, coded_rows())
            results.append(
                outputs(study, train(study, trials=1, seed=seed), only_code(study)).by_trial
            )
    assert np.array_equal(results[0], results[1])
    assert not np.array_equal(results[0], results[2])


def test_a_hold_out_with_one_class_is_explained_not_scored_as_zero(study):
    import_rows(study, with_split(coded_rows(), more=0))
    result = evaluate(study, train(study, trials=1), only_code(study))
    assert (result.summary(Metric.AUC), result.summary(Metric.KAPPA), result.line) == (None,) * 3
    assert "No hold-out sentence has this code" in result.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row | {"more": 0} for row in coded_rows()], "0 sentences coded yes"),
        (coded_rows(2), "4 sentences coded yes and 14 coded no"),
        ([row | {"document": "one"} for row in coded_rows()], "too few different documents"),
        ([row | {"more": row["lab"]} for row in coded_rows()], "yes/no codes only"),
    ],
)
def test_what_cannot_be_learned_is_explained_and_changes_nothing(study, rows, message):
    import_rows(study, rows)
    with pytest.raises(UserError, match=message):
        Training(study, BAG)
    assert (placements(study), runs(study)) == ({}, [])


def test_a_run_says_what_has_changed_since(study):
    import_rows(study, coded_rows())
    run, code = train(study, trials=1), only_code(study)
    assert out_of_date(study, run) == ""
    CodingSession(study).toggle(code)
    import_rows(study, [{"document": "late", "text": "A late note."}])
    assert (
        out_of_date(study, run)
        == "Out of date: 1 sentence coded or recoded, 1 document added since."
    )
    result = prevalence_by(study, run, code, None)
    assert (result.not_covered, result.groups["All documents"].value.documents) == (1, 25)


def test_a_killed_worker_is_noticed_and_leaves_nothing(study):
    import_rows(study, coded_rows())
    training = Training(study, BAG)
    psutil.Process(training.pid).kill()
    with pytest.raises(UserError, match="stopped unexpectedly"):
        training.poll(30)
    assert (runs(study), list(working_folder(study).iterdir())) == ([], [])


def test_a_deleted_runs_files_go_when_the_study_closes(study):
    import_rows(study, coded_rows())
    run = train(study, trials=1)
    remove_run(study, run)
    assert (runs(study), run_folder(study, run.name).exists()) == ([], True)
    study.close()
    assert not run_folder(study, run.name).exists()
