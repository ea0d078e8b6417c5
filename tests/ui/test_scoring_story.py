import random

from PySide6.QtCore import Qt

from labcoder.domain.runs import Family, ModelKind
from labcoder.formats.sheets import read_sheet
from labcoder.study.runs import runs
from labcoder.study.scoring import scoring_words
from labcoder.ui.desk import Step
from labcoder.workflows.wording import scientific_words
from tests.answers import import_answers, scored_rows, true_score
from tests.notes import write_csv


def import_table(user, path, rows):
    page = user.go(Step.DOCUMENTS)
    user.will_pick(write_csv(path, rows))
    user.click(page.import_files)
    user.submit(user.dialog())
    user.wait()


def test_a_researcher_goes_from_importing_answers_to_exporting_scores(user, opened, tmp_path):
    view, rng = opened(), random.Random(0)
    rows = [
        {
            "item": row["item"],
            "school": row["school"],
            "answer": row["text"],
            "rater1": row["score"],
        }
        | {"rater2": max(row["score"] - (rng.random() < 0.1), 0)}
        for row in scored_rows()
    ]
    rows[0]["answer"] += " A fliter."
    import_table(user, tmp_path / "scored.csv", rows)
    assert view.documents.table.source.table.header[1] == "Answers"
    assert not view.documents.reader.split.isVisible()

    page = user.go(Step.TRAIN)
    assert "tested in 5 folds" in page.summary.text()
    user.click(page.model.scoring.review)
    dialog = user.dialog()
    assert dialog.table.source.table.rows[0][:2] == ["fliter", "filter"]
    user.click(dialog.turn)
    user.submit(dialog)
    assert scoring_words(view.study).kept == ("fliter",)
    user.click(page.train)
    user.wait()
    user.choose(page.model.recipe, "As published")
    user.click(page.train)
    user.wait()

    page = user.go(Step.MODELS)
    assert page.place.text() == "Scored on the test folds"
    assert "the raters reach 0.9" in page.scores.answer.text()
    user.choose(page.scores.by, "school")
    assert [row[:2] for row in page.scores.view.chart.table.rows] == [["north", 60], ["south", 60]]
    user.tab(page.tabs, "Which scorer is better?")
    assert "over 2 items" in page.better.answer.text()
    user.tab(page.tabs, "Where does it err?")
    user.choose(page.errors.item, "Q2")
    user.choose(page.errors.answers.cell, "Coder: 2, model: 2")
    listed = [text for _, text in page.errors.answers.table.source.table.rows]
    assert {true_score({"item": "Q2", "text": text}) for text in listed} == {2}
    user.tab(page.tabs, "Which items are hard?")
    user.click(page.hard.words)
    dialog = user.dialog()
    user.fill(dialog.words, "Tied, cart")
    user.submit(dialog)
    assert scientific_words(view.study) == ("Tied", "cart")
    # Every answer has eight words and “tied”, and one of sixty has two more.
    assert page.hard.view.chart.table.rows[0][1:4] == ["Q1", 482 / 60, 1]

    new = scored_rows(10, seed=9, scored=False)
    import_table(user, tmp_path / "new.csv", new)
    page = user.go(Step.RESULTS)
    user.click(page.apply)
    user.wait()
    assert "has scored 20 answers that no person has" in page.scores.answer.text()
    assert page.scores.review.text() == "Review 4 answers"
    user.click(page.scores.review)
    assert view.page.step is Step.CODE
    user.keys("1111")
    page = user.go(Step.RESULTS)
    assert not page.scores.review.isEnabled()
    user.will_pick(tmp_path / "scores.xlsx")
    user.click(page.scores.export)
    user.wait()

    sheet = read_sheet(tmp_path / "scores.xlsx")
    written = list(zip(*(sheet.cells(name)[120:] for name in ("score", "scored by")), strict=True))
    assert [score for score, by in written if by == "a person"] == ["1"] * 4
    pairs = zip(written, new, strict=True)
    right = [int(score) == true_score(row) for (score, by), row in pairs if by != "a person"]
    assert sum(right) >= 15


def test_an_adapted_model_becomes_the_base(user, opened, study, tiny_bert):
    import_answers(study, scored_rows())
    view = opened()
    page = user.go(Step.TRAIN)
    user.click(page.model.boxes[ModelKind.BERT])
    user.click(page.model.boxes[ModelKind.BAG_OF_WORDS])
    user.will_pick(tiny_bert)
    user.click((base := page.model.bases[Family.BERT]).folder)
    user.click(page.adapt)
    dialog = user.dialog()
    assert "at least 20 different texts" in dialog.problem.text()
    dialog.items.setFocus()
    user.press(Qt.Key.Key_Home)
    user.press(Qt.Key.Key_Space)
    assert "never be evaluated" in dialog.summary.text()
    user.submit(dialog)
    user.wait()
    assert base.value == "adapted-1"
    assert "went from" in page.adapting.detail.text()
    assert "Not evaluating on 60 texts" in page.warnings.text()
    user.will_confirm()
    user.click(base.delete)
    assert base.value != "adapted-1"
    assert not runs(view.study)
