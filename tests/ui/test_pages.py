import re

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from labcoder.domain.documents import Origin
from labcoder.study.codebook import codes
from labcoder.study.documents import documents
from labcoder.ui import theme
from labcoder.ui.desk import Step
from labcoder.ui.dialogs.study import SettingsDialog
from labcoder.workflows.codebook import add_code
from tests.notes import coded_rows, import_paths, import_rows, train, write_csv


def test_each_empty_page_has_a_button_and_each_disabled_button_a_reason(user, opened):
    opened()
    for step in Step:
        page = user.go(step)
        assert page.empty.button.isVisible()
        buttons = [button for button in page.findChildren(QPushButton) if button.isVisible()]
        assert all(button.isEnabled() or button.toolTip() for button in buttons)


def test_every_page_fits_a_small_screen_and_shows_names_as_plain_text(user, study, opened, qapp):
    name = "<i>a & b</i> " + "long " * 30
    rows = [
        row | {"lab": name + row["lab"], "coder": name + c} for c in "PQ" for row in coded_rows()
    ]
    import_rows(
        study,
        [{name if k == "more" else k: v for k, v in row.items()} for row in rows],
        codes={name: None},
    )
    train(study, trials=1)
    view = opened()
    for colours in (theme.DARK, theme.LIGHT):
        theme.apply(qapp, colours)
        for step in Step:
            user.go(step)
        assert view.results.view.canvas.backgroundBrush().color().name().upper() == colours.surface
    assert user.window.minimumSizeHint().width() <= 1280
    assert user.window.minimumSizeHint().height() <= 690
    labels = [label for label in view.findChildren(QLabel) if "<i>" in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert "<i>a & b</i>" in view.results.view.canvas.plots[0].title.item.toPlainText()


def test_a_bad_table_is_explained_in_the_dialog_and_imports_nothing(user, opened, tmp_path):
    view = opened()
    rows = coded_rows()
    rows[200]["more"] = "maybe"
    user.will_pick(write_csv(tmp_path / "bad.csv", rows))
    user.click(view.documents.empty.button)
    dialog = user.dialog()
    user.click(dialog.ok)
    assert "row 202: “maybe”" in dialog.problem.text()
    user.press(Qt.Key.Key_Escape)
    assert documents(view.study) == {}


def test_a_table_among_the_notes_can_be_skipped(user, opened, tmp_path):
    page = opened().documents
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("We timed it.")
    write_csv(tmp_path / "notes" / "grades.csv", [{"team": 1, "grade": "A"}])
    user.will_pick(tmp_path / "notes")
    user.click(page.import_folder)
    user.click(user.dialog().skip)
    user.qtbot.waitUntil(page.receipt.isVisible, timeout=60_000)
    assert (len(documents(page.study)), page.failures.text()) == (
        1,
        "Not imported: grades.csv was skipped.",
    )


def test_a_dropped_file_that_is_damaged_gets_a_message(user, opened, tmp_path):
    opened()
    (tmp_path / "broken.docx").write_bytes(b"junk")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "broken.docx")])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(QPointF(400, 300), *how))
    assert re.match(r"Nothing was imported\. \S+/broken\.docx", user.dialog().text())


def test_attributes_come_from_a_table_or_are_typed(user, study, opened, tmp_path, qtmodeltester):
    import_rows(study, coded_rows(2))
    page = opened().documents
    user.click(page.attributes)
    dialog = user.dialog()
    user.choose(dialog.source, "A table")
    user.will_pick(write_csv(tmp_path / "a.csv", [{"term": "Fall", "name": "Note 1"}]))
    user.click(dialog.pick)
    user.submit(dialog)
    page.table.setFocus()
    page.table.setCurrentIndex(page.table.source.index(0, 5))
    user.keys("Spring")
    user.press(Qt.Key.Key_Return)
    assert [d.attributes["term"] for d in documents(page.study).values()] == ["Spring", "Fall"]
    qtmodeltester.check(page.table.source)


def test_a_refused_name_does_not_cost_the_wording(user, study, opened):
    add_code(study, "A")
    add_code(study, "B")
    opened()
    page = user.go(Step.CODEBOOK)
    user.fill(page.name, "b")
    user.fill(page.definition, "Kept")
    user.go(Step.CODE)
    assert [(c.name, c.wording.definition) for c in codes(page.study).values()] == [
        ("A", "Kept"),
        ("B", ""),
    ]
    assert "Another code is called" in page.problem.text()


def test_typing_is_kept_when_another_code_is_clicked_at_once(user, study, opened):
    add_code(study, "A")
    add_code(study, "B")
    opened()
    page = user.go(Step.CODEBOOK)
    user.fill(page.summary, "Of A")
    place = page.list.visualItemRect(page.list.item(1)).center()
    user.qtbot.mouseClick(page.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert (page.name.text(), page.list.currentRow()) == ("B", 1)
    user.fill(page.summary, "Of B")
    user.go(Step.CODE)
    assert [code.wording.summary for code in codes(page.study).values()] == ["Of A", "Of B"]


def test_settings_change_what_counts(user, study, opened, tmp_path):
    (tmp_path / "note.md").write_text("# Setup\n\nWe timed it.")
    import_paths(study, tmp_path / "note.md")
    add_code(study, "A")
    opened()
    page = user.go(Step.CODE)
    assert page.sentence.text() == "Sentence 1 of 2: not coded"
    dialog = SettingsDialog(user.window, page.study)
    dialog.open()
    user.click(user.dialog().origins[Origin.HEADING])
    user.submit(dialog)
    assert page.sentence.text() == "Sentence 1 of 1: not coded"


def test_too_few_examples_and_an_undefined_kappa_are_said_in_words(user, study, opened):
    import_rows(
        study, [row | {"more": 0, "coder": coder} for coder in "PQ" for row in coded_rows(3)]
    )
    opened()
    page = user.go(Step.AGREEMENT)
    assert page.table.source.table.rows[0][4] == "undefined"
    assert "cannot be told from chance" in page.note.text()
    page = user.go(Step.TRAIN)
    assert not page.train.isEnabled()
    assert any("Too few examples" in label.text() for label in page.findChildren(QLabel))
