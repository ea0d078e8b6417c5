from dataclasses import replace

import numpy as np
import pytest

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.prompts import PromptChoice, PromptLevel
from labcoder.stats.evaluation import Part
from labcoder.stats.metrics import Metric
from labcoder.study.documents import documents, layout, texts
from labcoder.study.runs import run_folder, runs, working_folder
from labcoder.study.samples import placements
from labcoder.workflows.codebook import update_code
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.frames import frames
from labcoder.workflows.hold_out import HoldOutUse, Look, hold_out_use, note_look
from labcoder.workflows.orders import job_for
from labcoder.workflows.outputs import evaluate, outputs
from labcoder.workflows.prompts import choose_prompts
from labcoder.workflows.runs import out_of_date, remove_run, rename_run, set_threshold
from labcoder.workflows.studies import create_study
from labcoder.workflows.training import Applying
from tests.notes import coded_rows, finish, import_rows, only_code, planned, sentences, train


def with_split(rows, **changes_in_test):
    return [
        row | {"split": "test"} | changes_in_test if index < 45 else row | {"split": "train"}
        for index, row in enumerate(rows)
    ]


def noisy(rows):
    """Labels that no model gets all right, so that thresholds and choices depend on the data."""
    return [row | {"more": row["more"] ^ (index % 11 == 0)} for index, row in enumerate(rows)]


@pytest.mark.parametrize("which", ["bow published", "bow recommended", "bert recommended"])
def test_nothing_about_the_hold_out_changes_a_model_threshold_or_choice(tmp_path, which, tiny_bert):
    found = []
    for name, changes in (("a", {}), ("b", {"more": 1, "text": "Other words than ever."})):
        with create_study(tmp_path / name, Language.ENGLISH) as study:
            import_rows(study, with_split(noisy(coded_rows()), **changes))
            run = train(study, *which.split(), tiny_bert, trials=2, epochs=1)
            files = sorted((run_folder(study, run.name) / "weights").rglob("*.*"))
            found.append(([file.read_bytes() for file in files], list(run.tunings.values())))
            assert not any(working_folder(study).iterdir())
    assert len(found[0][0]) >= 4
    assert len(found[0][1]) == ("recommended" in which)
    assert found[0] == found[1]


def test_the_same_table_and_seed_give_the_same_outputs_in_another_study(tmp_path):
    results = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        with create_study(tmp_path / name, Language.ENGLISH) as study:
            import_rows(study, coded_rows())
            run = train(study, "bow", "recommended", trials=2, seed=seed)
            results.append(outputs(study, run, only_code(study)).by_trial)
    assert np.array_equal(results[0], results[1])
    assert not np.array_equal(results[0], results[2])


def test_five_recommended_trials_leave_each_coded_document_unseen_once(study):
    import_rows(study, coded_rows(40))
    run = train(study, "bow", "recommended")
    folds = [document for trial in run.trials for document in trial.test]
    assert sorted([*folds, *run.hold_out]) == sorted(documents(study))
    found, rows = outputs(study, run, only_code(study)), layout(study)
    unseen = found.unseen(rows, frames(study).units)
    for index, trial in enumerate(run.trials):
        assert not set(trial.test) & {*trial.training, *trial.validation}
        own = rows.within(trial.test)
        np.testing.assert_array_equal(unseen[own], found.by_trial[index, own])


def test_cross_validation_tests_every_coded_document_once_and_sets_nothing_aside(study):
    import_rows(study, coded_rows(12))
    run = train(study, "bow", "recommended", folds=4)
    result = evaluate(study, run, only_code(study), Part.TEST)
    assert [len(own.truth) for own in result.trials] == [27] * 4
    assert sorted(result.pooled.segments) == sorted(layout(study).segments)
    assert (result.mean(Metric.KAPPA), run.hold_out, placements(study)) == (1, (), {})
    with pytest.raises(UserError, match="13 folds need at least 13"):
        planned(study, folds=13)


def test_context_is_read_where_it_tells_the_label(study):
    """The sentence after one with "than" has the code, and looks like any other."""
    rows = []
    for number in range(40):
        own = sentences(number, 12, every=2 + number % 4)[number % 3 :]
        after = [0, *(int("than" in text) for text in own)]
        rows += [
            {"document": number, "text": t, "more": x} for t, x in zip(own, after, strict=False)
        ]
    import_rows(study, rows)
    kappas = [
        evaluate(study, train(study, "bow", recipe, trials=1), only_code(study), Part.TEST)
        for recipe in ("published", "recommended")
    ]
    assert kappas[0].mean(Metric.KAPPA) < 0.6 < 0.95 < kappas[1].mean(Metric.KAPPA)


def test_a_category_is_learned_by_a_recommended_model_only(study):
    def kind(text):
        return "ranks" if "than" in text else "ties" if "tied" in text else "other"

    import_rows(study, [row | {"more": kind(row["text"])} for row in coded_rows()])
    with pytest.raises(UserError, match="yes/no codes only"):
        planned(study)
    found = outputs(study, train(study, "bow", "recommended", trials=2), only_code(study))
    said = [found.levels[level] for level in found.for_rows(layout(study))[1]]
    assert said == list(map(kind, texts(study)))
    code = only_code(study)
    update_code(study, replace(code, levels=("new", *reversed(code.levels))))
    assert out_of_date(study, found.run) == ""


def test_a_hold_out_with_one_class_is_explained_not_scored_as_zero(study):
    import_rows(study, with_split(coded_rows(), more=0))
    result = evaluate(study, train(study, trials=1), only_code(study), Part.TEST)
    assert (result.summary(Metric.AUC), result.summary(Metric.KAPPA), result.line) == (None,) * 3
    assert "No sentence in the hold-out has this code" in result.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row | {"more": 0} for row in coded_rows()], "0 sentences coded yes"),
        (coded_rows(2), "4 sentences coded yes and 14 coded no"),
        ([row | {"document": "one"} for row in coded_rows()], "too few different documents"),
    ],
)
def test_what_cannot_be_learned_is_explained_and_changes_nothing(study, rows, message):
    import_rows(study, rows)
    with pytest.raises(UserError, match=message):
        planned(study)
    assert (placements(study), runs(study)) == ({}, [])


@pytest.mark.parametrize("which", ["bow recommended", "llama-prompted published"])
def test_a_run_is_applied_to_later_documents_as_if_they_had_been_there(study, which, tiny_llama):
    import_rows(study, coded_rows())
    run, code = train(study, *which.split(), tiny_llama, trials=1, epochs=1), only_code(study)
    assert out_of_date(study, run) == ""
    CodingSession(study).toggle(code)
    import_rows(study, [{"document": "late", "text": text} for text in sentences(0)])
    expected = "Out of date: 1 sentence coded or recoded, 1 document added since."
    assert out_of_date(study, run) == expected
    finish(Applying(study, run))
    chances = outputs(study, run, code).for_rows(layout(study))[0]
    np.testing.assert_allclose(chances[-9:], chances[:9], atol=0.02)
    assert "added" not in out_of_date(study, run)


def test_a_name_and_a_threshold_are_kept_with_the_run_and_can_be_undone(study):
    import_rows(study, coded_rows())
    run, code = train(study, trials=1), only_code(study)
    rename_run(study, run, " Quick  one ")
    set_threshold(study, runs(study)[0], code, 0.999)
    assert runs(study)[0].title == "Quick one (bow-1)"
    assert evaluate(study, runs(study)[0], code, Part.TEST).mean(Metric.RECALL) == 0
    study.undo()
    study.undo()
    assert runs(study) == [run]


def test_a_deleted_runs_files_go_but_its_look_at_the_hold_out_still_counts(study):
    import_rows(study, coded_rows())
    run, _ = train(study, trials=1), train(study, trials=1)
    assert hold_out_use(study) == HoldOutUse(trained=2, scored=0, browsed=False)
    note_look(study, [run], Look.SCORES)
    remove_run(study, run)
    assert (len(runs(study)), run_folder(study, run.name).exists()) == (1, True)
    assert hold_out_use(study) == HoldOutUse(trained=2, scored=1, browsed=False)
    study.close()
    assert not run_folder(study, run.name).exists()


def test_no_prompt_holds_anything_from_the_hold_out(study, tiny_llama):
    secret = "A sentence that only the hold-out has"
    import_rows(study, with_split(coded_rows(), text=f"{secret}."))
    code, segments = only_code(study), layout(study).segments.tolist()
    update_code(study, replace(code, wording=replace(code.wording, examples=f"“{secret}”")))
    choice = PromptChoice(PromptLevel.FULL, examples=(segments[0], segments[45], segments[-1]))
    choose_prompts(study, {code: choice})
    prompts = []
    for model in ("llama-prompted", "llama-few-shot"):
        own = planned(study, model, "published", tiny_llama, trials=5)
        assert "hold-out" in own.notices[0]
        prompts.append(job_for(study, own.order, own.snapshot)[0].codes[0].prompt)
    assert "Examples: “…”" in prompts[0].instruction
    assert prompts[1].examples == ((texts(study)[45], 1), (texts(study)[-1], 0))
    sources = layout(study).documents[[45, -1]].tolist()
    assert all(set(sources) <= set(trial.training) for trial in own.order.trials)
