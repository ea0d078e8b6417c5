from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.questions import Grouping
from labcoder.domain.runs import ModelKind, Recipe, Switch, preset
from labcoder.stats.evaluation import Part
from labcoder.study import documents
from labcoder.study.codebook import items
from labcoder.study.runs import run_folder
from labcoder.workflows import wording
from labcoder.workflows.adapting import Adapting, adapt_settings, plan_adaptation
from labcoder.workflows.findings import build_report
from labcoder.workflows.new_scores import new_scores, score_table
from labcoder.workflows.orders import job_for, plan, plan_all
from labcoder.workflows.outputs import evaluate
from labcoder.workflows.queue import Queue
from labcoder.workflows.score_cards import card_of, standings_by
from labcoder.workflows.training import Applying
from tests.answers import import_answers, scored_rows, true_score
from tests.notes import finish, import_rows, only_code


def scorer(model="bow", recipe="recommended", base="", **changes):
    usual = preset(ModelKind(model), Recipe(recipe), str(base), scorer=True)
    return replace(usual, **{"spelling": Switch.OFF} | changes)


def trained(study, settings, computer=None):
    queue = Queue(study)
    entry = queue.add(plan(study, settings, (), computer))
    finish(queue)
    assert not entry.problem
    return queue.finished[0]


def as_rows(table):
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def test_five_folds_test_every_answer_once_and_keep_one_scorer_for_each_item(study):
    import_answers(study, scored_rows())
    run, code = trained(study, scorer(recipe="published", folds=5)), only_code(study)
    assert len(list((run_folder(study, run.name) / "weights").iterdir())) == 2
    tested = evaluate(study, run, code, Part.TEST)
    assert sorted(tested.pooled.segments) == sorted(documents.layout(study).segments)
    for trial in run.trials:
        assert len(trial.training) == pytest.approx(3 * len(trial.test), abs=12)
    card = card_of(study, code, tested)
    for item, size in zip(card.items, (4, 3), strict=True):
        folds = [own.where(own.items == item) for own in tested.trials]
        options = {"labels": list(range(size)), "weights": "quadratic"}
        expected = np.mean([cohen_kappa_score(f.truth, f.decisions, **options) for f in folds])
        assert card.items[item].qwk_by_trial == pytest.approx(expected)
        assert max(fold.decisions.max() for fold in folds) == size - 1
    assert [own.answers for own in standings_by(study, code, tested, "school")] == [60, 60]


def test_new_answers_are_scored_and_an_item_without_a_scorer_gets_no_score(study):
    few = [{"item": "Q3", "school": "north", "text": f"ramp {n}", "score": n % 2} for n in range(6)]
    import_answers(study, scored_rows() + few)
    assert "No scorer for “Q3”" in " ".join(plan(study, scorer(folds=5)).notices)
    run, code = trained(study, scorer(folds=5)), only_code(study)
    later = [{"item": "Q3", "school": "south", "text": "a new ramp"}]
    import_answers(study, later + scored_rows(20, seed=5, scored=False))
    finish(Applying(study, run))
    unknown, *new = as_rows(score_table(study, run, code, 0.25))[126:]
    assert (unknown["score"], unknown["confidence"]) == (None, None)
    assert np.mean([row["score"] == true_score(row) for row in new]) > 0.9
    marked, others = ([r["confidence"] for r in new if r["to review"] == x] for x in ("yes", None))
    assert len(marked) == 10
    assert max(marked) <= min(others)
    assert new_scores(study, run, code).unscored == 1
    report = build_report(study, [], Grouping(("school",)))
    said = " ".join(
        getattr(part, "text", "") + getattr(part, "caption", "") for part in report.content
    )
    for phrase in ("ridge regression", "by school", "Williamson", "scientific words"):
        assert phrase in said
    estimates = next(chart for chart in report.charts if "estimate" in chart.name).table
    assert "nan" not in str(estimates.rows)


def test_the_hold_outs_scores_and_words_reach_no_scorer(tmp_path):
    from labcoder.domain.documents import Language
    from labcoder.workflows.studies import create_study

    def weights(name, spoil):
        rows = [
            row | {"split": "train" if n % 5 else "test"} for n, row in enumerate(scored_rows())
        ]
        for row in rows[::5] if spoil else ():
            row |= {"score": (row["score"] + 1) % 3, "text": row["text"] + " sprign"}
        with create_study(tmp_path / name, Language.ENGLISH, "First") as study:
            import_answers(study, rows)
            run = trained(study, scorer(spelling=Switch.ON))
            found = evaluate(study, run, only_code(study), Part.VALIDATION)
            assert not wording.corrections(study, ignore_progress)
            return found.pooled.chances

    assert np.array_equal(weights("plain", False), weights("spoiled", True))


def test_short_answers_that_many_wrote_alike_are_learned(study):
    closed = [("increases", 1)] * 25 + [("decreases", 0)] * 15
    rows = [{"item": "Q3", "school": "north", "text": text, "score": x} for text, x in closed]
    import_answers(study, scored_rows() + rows)
    run, code = trained(study, scorer(folds=5)), only_code(study)
    new = ["increases", "It increases", "decreases"]
    import_answers(study, [{"item": "Q3", "school": "south", "text": text} for text in new])
    finish(Applying(study, run))
    assert [row["score"] for row in as_rows(score_table(study, run, code))[-3:]] == [1, 1, 0]


def test_codes_of_sentences_and_scales_of_answers_get_a_run_each(study):
    rows = [row | {"more": int("ruler" in row["text"])} for row in scored_rows()]
    import_rows(study, rows, codes={"score": CodeKind.SCALE, "more": None})
    plans = plan_all(study, lambda own: preset(ModelKind.BAG_OF_WORDS, Recipe.PUBLISHED, "", own))
    assert [list(own.order.codes.values()) for own in plans] == [["more"], ["score"]]


def test_a_word_can_be_kept_from_correction(study):
    import_answers(study, [*scored_rows(), scored_rows(1)[0] | {"text": "the fliter"}])
    (found,) = wording.corrections(study, ignore_progress)
    assert (found.written, found.read, found.kept) == ("fliter", "filter", False)
    wording.keep_words(study, ["Fliter"])
    planned = plan(study, scorer(folds=5))
    assert "fliter" in job_for(study, planned.order, planned.snapshot)[0].kept_words
    assert "the fliter" in documents.texts(study)


def test_an_adapted_base_is_never_evaluated_on_what_it_saw(study, tiny_bert, computer):
    import_answers(study, scored_rows())
    first, second = items(study).values()
    quick = replace(adapt_settings(str(tiny_bert)), learning_rate=0.01)
    with pytest.raises(UserError, match="at least 20 different texts"):
        plan_adaptation(study, quick, [], True, computer)
    planned = plan_adaptation(study, quick, [first], False, computer)
    assert not set(planned.job.training) & set(planned.job.kept_back)
    made = finish(Adapting(study, planned)).adaptation
    assert made.loss_after < made.loss_before - 0.3
    published = scorer("bert", "published", made.name, epochs=1, folds=2)
    run, code = trained(study, published, computer), only_code(study)
    tested = evaluate(study, run, code, Part.TEST).pooled
    assert not set(tested.segments) & set(made.segments)
    assert (tested.items == second.id).sum() == 60
    again = replace(quick, base=made.name, epochs=1)
    both = finish(Adapting(study, plan_adaptation(study, again, [first, second], False, computer)))
    for settings in (published, preset(ModelKind.BERT, Recipe.RECOMMENDED, scorer=True)):
        with pytest.raises(UserError, match="has seen every text"):
            plan(study, replace(settings, base=both.adaptation.name, folds=2), (), computer)
    with pytest.raises(UserError, match="has seen every text"):
        plan(study, replace(published, base=str(run_folder(study, "adapted-2"))), (), computer)


def test_adapting_never_reads_the_hold_out(study, tiny_bert, computer):
    rows = [row | {"split": "train" if n % 4 else "test"} for n, row in enumerate(scored_rows())]
    import_answers(study, [*rows, rows[0] | {"split": "train"}])
    everything = list(items(study).values())
    job = plan_adaptation(study, adapt_settings(str(tiny_bert)), everything, True, computer).job
    assert not {text for _, text in job.training + job.kept_back} & {r["text"] for r in rows[::4]}


def test_five_fold_qwk_on_the_german_answers(real_data, tmp_path):
    from labcoder.domain.documents import Language
    from labcoder.formats.columns import Columns
    from labcoder.workflows.studies import create_study
    from tests.notes import import_paths

    columns = Columns("text", item="item", codes={"score": CodeKind.SCALE})
    with create_study(tmp_path / "saf", Language.GERMAN, "First") as study:
        import_paths(study, real_data / "saf" / "answers_de.csv", columns=columns)
        run = trained(study, scorer(folds=5))
        assert evaluate(study, run, only_code(study), Part.TEST).quadratic_kappa >= 0.8
