import random
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.codes import CodeKind
from labcoder.domain.codings import Coding
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.questions import Grouping, GroupLook, measures
from labcoder.figures.paper import Width
from labcoder.figures.prevalence import Way, prevalence_chart, prevalence_notes
from labcoder.stats.groups import Method
from labcoder.study import codings
from labcoder.study.coders import primary_first
from labcoder.study.documents import documents, segments, store_attributes
from labcoder.study.samples import sample
from labcoder.study.settings import settings
from labcoder.study.store import Change
from labcoder.workflows.codebook import add_code
from labcoder.workflows.findings import build_report
from labcoder.workflows.groups import arrange, typed_grouping
from labcoder.workflows.next_coding import advise, draw_advised
from labcoder.workflows.prevalence import (
    answers_of,
    best_answer,
    contrasts,
    prevalence_by,
    under_each,
)
from labcoder.workflows.reporting import write_report
from labcoder.workflows.sampling import draw_sample
from labcoder.workflows.studies import change_settings
from labcoder.workflows.training import Applying
from tests.notes import finish, import_rows, only_code, sentences, train

BY_LAB = Grouping(("lab",))


def notes(numbers, **attributes):
    """Notes differ in how often they compare, and those of term B do so far more."""
    return [
        {"document": f"Kim {n}", "lab": f"lab {n % 2 + 1}", "term": "AB"[n % 8 > 5], "text": text}
        | attributes
        for n in numbers
        for text in sentences(
            n, 12, every=random.Random(n).choice((1, 2) if n % 8 > 5 else (3, 4, 6, 12))
        )
    ]


def labelled(rows):
    return [row | {"more": int("than" in row["text"])} for row in rows]


def code_by_hand(study, ids):
    code, coder = only_code(study), primary_first(study)[0]
    new = [
        Coding(own.id, code.id, coder.id, code.levels["than" in own.text])
        for id_ in ids
        for own in segments(study, id_)
    ]
    with study.action("code", Change.LABELS):
        codings.add_codings(study, new, [code])


def truth(rows, by="lab"):
    table = pd.DataFrame(labelled(rows))
    return table.groupby([by, "document"])["more"].mean().groupby(by).mean().to_dict()


def asked(study, run, grouping=BY_LAB):
    return prevalence_by(study, run, measures(only_code(study))[0], grouping)


@pytest.fixture
def drawn(study):
    """160 notes, of which a sixth of term A and half of term B are drawn and coded."""
    import_rows(study, notes(range(160)))
    add_code(study, "more")
    code_by_hand(study, draw_sample(study, ["term"], 20, seed=1).drawn)
    return train(study, "bow", "recommended")


def test_unequal_sampling_rates_do_not_bias_the_estimate(study, drawn):
    expected, result = truth(notes(range(160))), asked(study, drawn)
    for (lab,), group in result.groups.items():
        assert (len(group.documents), group.method) == (80, Method.POWERED)
        assert group.estimate.value == pytest.approx(expected[lab], abs=0.01)
        assert group.by_hand.low < expected[lab] < group.by_hand.high
        assert np.nanmean(group.sample.y) > expected[lab] + 0.05


def test_a_new_term_is_unchecked_until_the_advised_documents_are_coded(study, drawn):
    late, by_term = notes(range(200, 260), term="C"), Grouping(("term",))
    import_rows(study, late)
    assert asked(study, drawn).not_covered == 60
    finish(Applying(study, drawn))
    assert {group.method for group in asked(study, drawn).groups.values()} <= {
        Method.MIXED,
        Method.CHECKED_ONLY,
    }
    result = asked(study, drawn, by_term)
    assert [group.unchecked for group in result.groups.values()] == [0, 0, 60]
    assert "Unchecked" in prevalence_notes(Way.ESTIMATE, result)[0]
    advice = advise(study, result, 0.5)
    assert [own.more for own in advice] == [0, 0, 5]
    new = draw_advised(study, result, advice, seed=3).drawn
    assert {documents(study)[id_].attributes["term"] for id_ in new} == {"C"}
    assert sample(study)[-5:] == list(new)
    assert [(own.waiting, own.more) for own in advise(study, asked(study, drawn, by_term), 0.5)][
        2
    ] == (5, 0)
    code_by_hand(study, new)
    groups = asked(study, drawn, by_term).groups
    assert [(group.method, group.random) for group in groups.values()] == [
        (Method.POWERED, n) for n in (20, 20, 5)
    ]
    assert groups["C",].estimate.value == pytest.approx(truth(late, "term")["C"], abs=0.02)


def test_documents_picked_by_hand_are_no_random_sample(study, drawn):
    before = asked(study, drawn).groups["lab 1",]
    code_by_hand(
        study,
        [
            d
            for d in before.documents[np.argsort(-before.fractions)].tolist()
            if d not in sample(study)
        ][:20],
    )
    after = asked(study, drawn).groups["lab 1",]
    assert (after.hand_coded, after.random) == (before.hand_coded + 20, before.random)
    assert after.estimate.value == pytest.approx(before.estimate.value)


def test_imported_labels_are_a_random_sample_unless_the_user_says_otherwise(study):
    import_rows(study, labelled(notes(range(60))))
    import_rows(study, notes(range(60, 100)))
    run = train(study, "bow", "published")
    result = asked(study, run)
    assert (result.imported, result.groups["lab 1",].method) == (60, Method.POWERED)
    assert "60 with imported labels" in prevalence_chart(Way.ESTIMATE, [result]).caption
    change_settings(study, replace(settings(study), imported_at_random=False))
    assert asked(study, run).groups["lab 1",].method is Method.CORRECTED


def test_two_attributes_filters_order_and_labels(study, drawn):
    arrange(study, {"lab": [GroupLook("lab 2", "Springs"), GroupLook("lab 1")]})
    result = asked(study, drawn, typed_grouping(study, ["Lab", "term"]))
    assert [(result.name(key), len(group.documents)) for key, group in result.groups.items()] == [
        *(("Springs · A", 60), ("Springs · B", 20), ("lab 1 · A", 60), ("lab 1 · B", 20))
    ]
    chart = prevalence_chart(Way.ESTIMATE, [result])
    assert [mark.label for mark in chart.legend] == ["A", "B", "95% interval"]
    only = asked(study, drawn, typed_grouping(study, ["lab"], ["term=b"]))
    assert [len(group.documents) for group in only.groups.values()] == [20, 20]
    with pytest.raises(UserError, match="same label"):
        arrange(study, {"lab": [GroupLook("lab 2", "LAB 1"), GroupLook("lab 1")]})


def test_a_difference_is_put_to_every_model(study, drawn):
    result = asked(study, drawn, Grouping(("term",)))
    others = under_each(study, result, [drawn, train(study, trials=1)])
    (found,), expected = contrasts(result, others, None), truth(notes(range(160)), "term")
    assert found.difference.low < expected["B"] - expected["A"] < found.difference.high
    assert (found.difference.sign, len(found.by_run), found.dissenting) == (1, 2, [])


def test_each_level_and_the_mean_of_a_scale_are_estimated(study):
    def points(text):
        return 4 if "than" in text else 3 if "tied" in text else 2

    rows = [row | {"score": points(row["text"])} for row in notes(range(120))]
    import_rows(study, rows[:600], codes={"score": CodeKind.SCALE}, levels=("2", "3", "4"))
    import_rows(study, notes(range(50, 120)))
    run, scores = train(study, "bow", "recommended"), np.array([row["score"] for row in rows])
    found = []
    for measure in measures(only_code(study)):
        result = prevalence_by(study, run, measure, Grouping())
        found.append(result.shown(result.groups["All documents",].estimate.value))
    assert found == pytest.approx(
        [scores.mean(), *((scores == n).mean() for n in (2, 3, 4))], abs=0.01
    )


def test_the_report_says_that_a_single_trial_was_refitted(study):
    import_rows(study, labelled(notes(range(30))))
    train(study, "bow", "recommended", trials=1)
    assert "refitted on training and validation data" in str(build_report(study, (), BY_LAB))


def test_the_report_says_what_was_run_and_its_numbers_can_be_recomputed(study, tmp_path):
    rows = [
        row | {"more": row["more"] ^ (n % 13 == 0)}
        for n, row in enumerate(labelled(notes(range(60))))
    ]
    second = [
        row | {"more": row["more"] ^ (n % 17 == 0), "coder": "Robin"}
        for n, row in enumerate(rows[:120])
    ]
    import_rows(study, [row | {"coder": "Alexis"} for row in rows] + second)
    import_rows(study, notes(range(60, 100)))
    train(study, "bow", "recommended", seed=41)
    folder = tmp_path / "report"
    write_report(build_report(study, (), BY_LAB), folder, Width.DOUBLE.size, ignore_progress)
    report = docx.Document(folder / "report.docx")
    words = " ".join(paragraph.text for paragraph in report.paragraphs)
    for fact in (
        "100 documents with 1,200 sentences",
        "seed 41",
        "1 was scored on the hold-out",
        "scikit-learn 1.",
    ):
        assert fact in words
    assert "refitted" not in words
    assert len(report.inline_shapes) == len(list(folder.glob("*.png"))) == 12

    shared = " ".join(file.read_text("utf-8-sig") for file in (folder / "replication").iterdir())
    assert not any(
        word in shared for word in ("Kim", "Alexis", "Robin", "spring", "rows.csv", str(tmp_path))
    )

    def read(name):
        return pd.read_csv(folder / f"{name}.csv", encoding="utf-8-sig")

    both = read("replication/labels").dropna()
    kappa = cohen_kappa_score(both["more: coder 2"], both["more: coder 3"])
    assert read("kappa")["kappa"].item() == pytest.approx(kappa)
    outputs, kappas = read("replication/outputs-bow-1"), []
    for trial, threshold in read("replication/thresholds")[["trial", "threshold"]].itertuples(
        index=False
    ):
        own = outputs[outputs[f"part: trial {trial}"] == "hold-out"]
        kappas.append(
            cohen_kappa_score(
                own["more: reference"] == "yes", own[f"more = yes: trial {trial}"] > threshold
            )
        )
    assert read("metrics-more-numbers")["Kappa"][0] == pytest.approx(np.mean(kappas))
    estimates = [
        (own["y"] - own["b"] * (own["f"] - own["f"].mean()))[own["random"] == 1].mean()
        for _, own in read("replication/documents").groupby("group")
    ]
    assert read("estimate-more-by-lab-numbers")["estimate"].tolist() == pytest.approx(estimates)


def unchecked(study, run):
    return [group.unchecked for group in asked(study, run).groups.values()]


def test_a_draw_for_new_documents_leaves_the_old_ones_checked(study):
    import_rows(study, notes(range(80)))
    add_code(study, "more")
    code_by_hand(study, draw_sample(study, ["lab"], 15, seed=1).drawn)
    import_rows(study, notes(range(200, 230), term="C"))
    run = train(study, "bow", "recommended")
    result = asked(study, run)
    new = draw_advised(study, result, advise(study, result, 0.9), seed=0).drawn
    assert (len(new), unchecked(study, run)) == (10, [15, 15])
    code_by_hand(study, new)
    assert unchecked(study, run) == [0, 0]


def test_a_partly_labelled_table_that_comes_after_a_draw_speaks_for_itself(study, drawn):
    late = notes(range(200, 260), term="B")
    import_rows(study, labelled(late[:360]) + [row | {"more": ""} for row in late[360:]])
    finish(Applying(study, drawn))
    assert unchecked(study, drawn) == [0, 0]


def test_imported_labels_do_not_speak_for_a_new_term_and_survive_respelling(study):
    import_rows(study, labelled(notes(range(40))))
    import_rows(study, notes(range(40, 80)))
    draw_sample(study, ["lab"], 3, seed=0)
    import_rows(study, notes(range(200, 220), term="C"))
    run = train(study, "bow", "recommended")
    assert unchecked(study, run) == [10, 10]
    with study.action("respell", Change.DOCUMENTS):
        new = {
            id_: {"lab": f"The {own.attributes['lab']}"} for id_, own in documents(study).items()
        }
        store_attributes(study, new)
    assert unchecked(study, run) == [10, 10]


def test_a_new_term_is_unchecked_without_any_draw_and_an_old_run_is_passed_over(study):
    import_rows(study, labelled(notes(range(40))))
    old = train(study, trials=1)
    import_rows(study, notes(range(200, 220), term="C"))
    new = train(study, "bow", "recommended")
    assert unchecked(study, new) == [10, 10]
    measure = measures(only_code(study))[0]
    assert best_answer(study, answers_of(study, [old, new], measure, BY_LAB)).run == new
    assert len(answers_of(study, [old, new], measure, Grouping((), {"term": ("C",)}))) == 1
