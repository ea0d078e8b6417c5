import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from labcoder.ui.desk import Step
from labcoder.workflows.codebook import add_code
from labcoder.workflows.coding import CodingSession
from tests.notes import import_rows

Key = Qt.Key
TEXTS = ["It fell 😀😀 fast.", "So <b>a<b</b> holds.", "We stopped.", "A second note fell."]


@pytest.fixture
def page(user, study, opened):
    import_rows(study, [{"document": "ab"[n // 3], "text": text} for n, text in enumerate(TEXTS)])
    add_code(study, "Speed")
    add_code(study, "Claim")
    opened()
    return user.go(Step.CODE)


def highlighted(page):
    (selection,) = page.text.extraSelections()
    return selection.cursor.selectedText()


def stored(page):
    return CodingSession(page.study).labels.tolist()


def test_the_highlight_stays_on_its_sentence_past_emoji_markup_and_tags(user, page):
    seen = []
    for keys in ("12 ", "2 ", " ", " "):
        seen.append(highlighted(page))
        user.keys(keys)
    assert seen == TEXTS
    assert stored(page) == [[1, 1], [0, 1], [0, 0], [0, 0]]
    assert page.notice.text().startswith("That was the last sentence here. All are coded. Next")
    user.press(Key.Key_Left)
    user.press(Key.Key_Left)
    user.keys("0")
    assert (highlighted(page), stored(page)[1]) == (TEXTS[2], [0, 0])
    assert page.text.toPlainText().split()[4:6] == ["Speed", "Claim"]


def test_undo_and_redo_go_back_to_the_sentence(user, page):
    user.keys("1  ")
    user.control(Key.Key_Z)
    assert (highlighted(page), stored(page)[:2]) == (TEXTS[1], [[1, 0], [-1, -1]])
    user.control(Key.Key_Z)
    assert (highlighted(page), stored(page)[0]) == (TEXTS[0], [-1, -1])
    assert not page.panel.controls[page.desk.session.codes[0].id].isChecked()
    user.press(Key.Key_Z, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert stored(page)[0] == [1, 0]


def test_a_held_key_codes_nothing(user, page):
    held = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Space, Qt.KeyboardModifier.NoModifier, " ", True)
    QApplication.sendEvent(page.text, held)
    assert stored(page) == [[-1, -1]] * 4


def test_searching_codes_nothing_and_leads_to_each_match(user, page):
    user.control(Key.Key_F)
    user.keys("FELL ")
    user.press(Key.Key_Return)
    user.press(Key.Key_Right)
    assert (highlighted(page), page.filters.found.text()) == (TEXTS[3], "2 of 2 sentences")
    assert stored(page) == [[-1, -1]] * 4


def test_a_filter_shows_what_has_a_code(user, page):
    user.keys(" 2  ")
    user.choose(page.filters.shown, "Claim")
    assert (highlighted(page), page.filters.found.text()) == (TEXTS[1], "1 of 1 sentence")


def test_the_mouse_picks_a_sentence_and_ticks_a_code(user, page):
    place = page.text.cursorRect(page.text.document().find("stopped")).center()
    user.qtbot.mouseClick(page.text.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.click(page.panel.controls[page.desk.session.codes[1].id])
    assert stored(page)[2] == [0, 1]
    assert page.text.hasFocus()


def test_sentences_are_joined_and_split_by_keyboard_and_a_memo_follows(user, page):
    user.press(Key.Key_Right)
    user.keys("m")
    user.dialog()
    user.keys("odd")
    user.press(Key.Key_Return)
    user.keys("j")
    assert highlighted(page) == f"{TEXTS[1]} {TEXTS[2]}"
    user.keys("s")
    user.submit(user.dialog())
    assert (highlighted(page), page.remark.text()) == (TEXTS[1], "Your memo: odd")
