import pytest
from PySide6.QtCore import Qt

from labcoder.study.documents import documents, layout, segments, texts
from labcoder.study.runs import runs
from labcoder.workflows.sentence_table import sentence_table
from tests.notes import coded_rows, import_rows, read_csv, train, write_csv
from tests.planted import bring


def test_from_a_roster_through_the_review_to_an_export_without_names(user, opened, tmp_path):
    page = opened().documents
    (tmp_path / "notes").mkdir()
    text = "Zofia met Newton. We know Newton's law. Thandiwe held the Frobnix."
    (tmp_path / "notes" / "zofia.txt").write_text(text)
    (tmp_path / "notes" / "photo.png").write_text("x")
    (tmp_path / "roster.txt").write_text("Zofia Newton")
    user.click(page.protect)
    user.will_pick(tmp_path / "roster.txt")
    user.click(user.dialog().add_roster)
    user.submit(user.dialog())
    user.wait()
    user.will_pick(tmp_path / "notes")
    user.click(page.import_folder)
    user.qtbot.waitUntil(page.names.isVisible, timeout=60_000)
    user.click(page.imported.button)
    assert [row[:4] for row in user.dialog().table.source.table.rows] == [
        ["notes/photo.png", "not read", "", None],
        ["notes/zofia.txt", "imported", "D0001", 3],
    ]
    user.submit(user.dialog())
    user.will_pick(tmp_path / "out.csv")
    user.menu("Export sentences")
    review = user.dialog()
    assert [row[0] for row in review.words.source.table.rows] == ["Newton", "Frobnix", "Thandiwe"]
    assert not review.ok.isEnabled()
    user.cell(review.places, 0)
    user.keys("rk")
    user.cell(review.words, 1)
    user.keys("kr")
    user.submit(review)
    user.qtbot.waitUntil((tmp_path / "out.csv").exists, timeout=60_000)
    assert [row["text"] for row in read_csv(tmp_path / "out.csv")] == [
        "[NAME] met [NAME].",
        "We know Newton's law.",
        "[NAME] held the Frobnix.",
    ]
    assert not page.names.isVisible()


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Space])
def test_withdrawing_offers_to_delete_runs_and_no_stray_key_erases(user, study, opened, key):
    sides = ["train"] * 6 + ["validation"] * 2 + ["test"] * 2
    import_rows(study, [r | {"split": sides[int(r["document"][5:])]} for r in coded_rows(10)])
    train(study, trials=1)
    page = opened().documents
    user.click(page.withdraw)
    user.dialog()
    user.press(key)
    user.wait()
    assert len(documents(page.study)) == 10
    user.click(page.withdraw)
    user.submit(user.dialog())
    user.wait()
    user.dialog()
    user.press(key)
    user.wait()
    assert (len(documents(page.study)), len(runs(page.study))) == (9, 1)
    user.click(page.models.button)
    user.submit(user.dialog())
    user.wait()
    assert (runs(page.study), page.models.isVisible()) == ([], False)


def test_sentences_are_split_and_joined_by_hand(user, study, opened):
    import_rows(study, [{"document": 1, "text": text} for text in ("😀 Up; down.", "End.")])
    page = opened().documents
    text = page.reader.text
    place = text.cursorRect(text.document().find("Up")).center()
    user.qtbot.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.click(page.reader.split)
    user.dialog()
    user.press(Qt.Key.Key_Return)
    assert texts(page.study) == ["😀 Up;", "down.", "End."]
    user.click(page.reader.join)
    assert [segment.text for segment in segments(page.study)] == ["😀 Up; down.", "End."]


def test_repeated_text_is_offered_and_left_out(user, study, opened):
    own = ("What did you find?", "Fine.", "We got {}.")
    import_rows(study, [{"document": n, "text": t.format(n)} for n in range(4) for t in own])
    page = opened().documents
    user.click(page.repeated)
    dialog = user.dialog()
    user.cell(dialog.table, 1)
    user.submit(dialog)
    assert layout(page.study).counted.tolist() == [False, False, True] * 4


def test_an_unknown_mark_is_asked_about(user, opened, tmp_path):
    page = opened().documents
    marks = ["x", "", "x", "(x)"]
    rows = [{"text": f"Answer {n}.", "more": mark} for n, mark in enumerate(marks)]
    user.will_pick(write_csv(tmp_path / "a.csv", rows))
    user.click(page.empty.button)
    dialog = user.dialog()
    user.click(dialog.answers["yes"])
    user.submit(dialog)
    user.qtbot.waitUntil(page.receipt.isVisible, timeout=60_000)
    assert [row[4] for row in sentence_table(page.study).rows] == [1, 0, 1, 1]


def test_folders_suggest_an_attributes_name(user, study, opened):
    bring(study, {"Lab 1/a.txt": "Up.", "Lab 2/b.txt": "Down."})
    user.click(opened().documents.attributes)
    dialog = user.dialog()
    assert dialog.name.text() == "lab"
    user.submit(dialog)
    values = [own.attributes for own in documents(user.view.study).values()]
    assert values == [{"lab": "Lab 1"}, {"lab": "Lab 2"}]
