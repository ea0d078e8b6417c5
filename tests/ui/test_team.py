import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QWidget

from labcoder.domain.codings import View
from labcoder.formats.sheets import read_sheet
from labcoder.study.codebook import codes, items
from labcoder.study.documents import texts
from labcoder.study.notes import live_notes
from labcoder.ui.desk import Step
from labcoder.ui.dialogs.packets import open_packet
from labcoder.workflows.packets import send
from labcoder.workflows.rounds import Source, find_coder, start_round
from tests.notes import coded_rows, import_rows
from tests.teams import code_as, contents, fill, opinion

Key = Qt.Key


def code_by_keys(user, name, sentences):
    for _ in range(sentences):
        has = opinion(name, user.view.code.reader.segment.text)
        user.keys("1" * has[0] + "2" * has[1] + " ")


def test_items_are_typed_in_and_scored_with_one_key_for_each_level(user, study, opened):
    rows = [{"document": d, "item": q, "text": f"<b>{d}{q}"} for d in "ab" for q in ("Q1", "Q2")]
    import_rows(study, rows)
    opened()
    page = user.go(Step.CODEBOOK)
    user.fill(page.item.scale, "0 to 3\tWhy is a<b?\tOne for each reason")
    page.list.setFocus()
    user.press(Key.Key_Down)
    user.fill(page.item.scale, "wrong, right\t")
    page = user.go(Step.CODE)
    assert page.reader.rubric.toPlainText().split("\n")[1:5:3] == [
        "Why is a<b?",
        "One for each reason",
    ]
    seen = []
    for key in "3021":
        seen.append(page.reader.segment.text)
        user.keys(key)
    assert seen == ["<b>aQ1", "<b>bQ1", "<b>aQ2", "<b>bQ2"]
    (score,) = codes(page.study).values()
    given = [score.levels[x] for x in contents(page.study)["score", View.FINAL]]
    assert given == ["3", "right", "0", "wrong"]
    for _ in range(5):
        user.control(Key.Key_Z)
    assert [item.levels for item in items(page.study).values()] == [("0", "1", "2", "3"), ()]


def test_a_round_goes_out_as_a_packet_comes_back_and_is_settled_by_keyboard(
    user, study, opened, tmp_path
):
    fill(study)
    start_round(study, ["First", "Second"], 3, Source.NEW, seed=1)
    code_as(study, "First")
    opened()
    page = user.go(Step.AGREEMENT)
    user.cell(page.rounds.table, 1)
    user.click(page.rounds.send)
    user.will_pick(out := tmp_path / "out.labpacket")
    user.submit(user.dialog())
    user.wait()
    assert page.rounds.table.source.table.rows[1][1:] == ["Second", "0 of 3", "sent out"]

    open_packet(user.window, user.window.open_study, out)
    user.settle()
    page = user.go(Step.CODE)
    assert not page.model.button.isEnabled()
    user.keys("m")
    dialog = user.dialog()
    user.keys("unsure")
    user.submit(dialog)
    code_by_keys(user, "Second", 12)
    user.will_pick(tmp_path / "back.labpacket")
    user.click(page.send)

    user.window.open_study(study.folder)
    user.settle()
    page = user.go(Step.AGREEMENT)
    user.click(page.rounds.merge)
    dialog = user.dialog()
    assert "24 labels in 3 documents and 1 memo from Second" in dialog.summary.text()
    user.submit(dialog)
    user.wait()
    assert page.rounds.chart.chart.table.rows[0][:2] == ["More", "Round 1"]
    user.tab(page.tabs, "Pairs of coders")
    kappa = page.table.source.table.rows[0][4]
    user.tab(page.tabs, "Settle disagreements")
    user.click(page.settle.look)
    disputes = int(page.settle.place.text().split()[3].rstrip(","))
    for _ in range(disputes):
        user.keys("1it compares")
        user.press(Key.Key_Return)
    assert "all are settled" in page.settle.place.text()
    assert page.settle.reason.text() == "it compares"
    user.control(Key.Key_Z)
    assert "1 open" in page.settle.place.text()
    user.tab(page.tabs, "Pairs of coders")
    assert (page.table.source.table.rows[0][4], disputes > 1) == (kappa, True)
    assert "1 open disagreement," in page.note.text()

    user.menu("History")
    dialog = user.dialog()
    user.will_pick(tmp_path / "history.xlsx")
    user.submit(dialog)
    user.wait()
    rows = [
        [*row.cells[1:3], *row.cells[4:6]] for row in read_sheet(tmp_path / "history.xlsx").rows
    ]
    assert rows.count(["First", "merge a packet", "memo", "Second"]) == 1


def test_a_round_is_started_and_codes_are_merged_and_taken_apart(user, study, opened):
    fill(study)
    start_round(study, ["First", "Second"], 1, Source.NEW, seed=1)
    code_as(study, "First")
    before = contents(study)["Ball", View.FINAL]
    opened()
    page = user.go(Step.AGREEMENT)
    user.click(page.start)
    dialog = user.dialog()
    user.fill(dialog.other, "Third")
    user.submit(dialog)
    assert [row[1] for row in page.rounds.table.source.table.rows[2:]] == [
        "First",
        "Second",
        "Third",
    ]
    page = user.go(Step.CODEBOOK)
    user.click(page.upkeep.merge)
    dialog = user.dialog()
    user.click(list(dialog.parts.values())[1])
    user.submit(dialog)
    assert [page.list.item(n).text() for n in range(4)] == ["1  More", "Retired", "More", "Ball"]
    page.list.setFocus()
    user.press(Key.Key_End)
    user.click(page.retired.restore)
    assert contents(page.study)["Ball", View.FINAL] == before


@pytest.fixture
def page(user, study, opened):
    import_rows(
        study, [row | {"more": ""} if n >= 72 else row for n, row in enumerate(coded_rows(12))]
    )
    opened()
    return user.go(Step.CODE)


def pick(user, page, steps):
    user.keys("h")
    for key in [*[Key.Key_Down] * steps, Key.Key_Return]:
        user.qtbot.keyClick(page.model.menu, key)
    user.qtbot.waitUntil(lambda: not page.model.help.waiting, timeout=120_000)
    user.settle()


def test_the_models_help_works_from_the_keyboard(user, page):
    assert not page.side.take.isVisible()
    pick(user, page, 0)
    assert page.filters.title.text().startswith("Find more examples of more: 1 of")
    pick(user, page, 2)
    row = page.desk.session.row
    user.keys("a")
    labels = contents(page.study)
    assert labels["more", View.FINAL][row] == ("than" in texts(page.study)[row])
    assert labels["more", View.REFERENCE][row] == -1
    user.press(Key.Key_Escape)
    assert page.filters.search.isVisible()


def test_a_sentence_is_flagged_and_made_an_example_by_keyboard(user, page):
    user.keys("1fe")
    user.dialog()
    user.press(Key.Key_Return)
    assert [(note.kind, note.text) for note in live_notes(page.study)] == [
        ("flag", "1"),
        ("example", "yes"),
    ]
    assert "flagged" in page.text.toPlainText()
    assert page.text.accessibleDescription() == f"{texts(page.study)[72]} (more)"


def test_tab_reaches_every_control_and_each_has_a_name(user, page):
    reached = set()
    for _ in range(60):
        user.press(Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    controls = [
        each
        for each in page.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert len(controls) > 12
    assert [each for each in controls if (each.focusProxy() or each) not in reached] == []
    names = [QAccessible.queryAccessibleInterface(c).text(QAccessible.Text.Name) for c in controls]
    assert all(names)


def test_a_keystroke_is_one_transaction_and_draws_the_page_once(user, page, monkeypatch):
    statements, drawn, refresh = [], [], page.reader.refresh
    page.study.connection.set_trace_callback(statements.append)
    monkeypatch.setattr(page.reader, "refresh", lambda: drawn.append(refresh()))
    user.keys(" ")
    assert (statements.count("COMMIT"), len(drawn), page.desk.session.row) == (1, 1, 73)


def test_a_packets_codebook_is_only_read(user, study, opened, tmp_path):
    fill(study)
    round_ = start_round(study, ["First", "Second"], 1, Source.NEW, seed=1)
    send(study, find_coder(study, "Second"), round_.documents, out := tmp_path / "out.labpacket")
    opened()
    open_packet(user.window, user.window.open_study, out)
    user.settle()
    page = user.go(Step.CODEBOOK)
    page.definition.setFocus()
    user.keys("mine")
    assert page.definition.toPlainText() == ""
    assert not page.add.isVisible()
    assert not page.upkeep.retire.isVisible()


def test_pairs_that_share_nothing_are_not_listed_and_settling_names_who_is_behind(
    user, study, opened
):
    fill(study)
    start_round(study, ["First", "Second", "Third"], 2, Source.NEW, seed=1)
    start_round(study, ["Fourth", "Fifth"], 2, Source.NEW, seed=1)
    for name in ("Fourth", "Second", "First"):
        code_as(study, name)
    opened()
    page = user.go(Step.AGREEMENT)
    assert {row[1] for row in page.table.source.table.rows} == {"First and Second"}
    user.tab(page.tabs, "Settle disagreements")
    behind = ["Third has coded 0 of 2 in Round 1.", "Fifth has coded 0 of 2 in Round 2."]
    assert page.settle.warning.text().splitlines()[2:] == behind
