import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt

from labcoder.study.runs import runs
from labcoder.study.samples import sample
from labcoder.ui.desk import Step
from labcoder.ui.pages.models.closer_look import Look
from labcoder.workflows.hold_out import HoldOutUse, hold_out_use
from tests.notes import coded_rows, import_rows, only_code, sentences, train

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(study, opened):
    """In lab 3 the coder says yes to "tied" instead, so a model fails there."""
    odd = [row | {"lab": "lab 3", "more": int("tied" in row["text"])} for row in coded_rows(12, 60)]
    import_rows(study, coded_rows(60) + odd)
    import_rows(
        study, [{k: v for k, v in row.items() if k != "more"} for row in coded_rows(40, 80)]
    )
    train(study, "bow", "published")
    train(study, "bow", "recommended")
    return opened()


def place(canvas, x, y):
    return canvas.mapFromScene(canvas.plots[0].area.mapViewToScene(QPointF(x, y)))


def test_the_three_questions_are_answered_on_validation_data(user, view):
    page = user.go(Step.MODELS)
    assert page.place.text() == "Scored on validation data"
    assert page.good.answer.text().count("(kappa 0.") == 2
    user.choose(page.good.by, "lab")
    assert page.good.answer.text() == "It does clearly worse than overall in “lab 3”."
    user.tab(page.tabs, "Is the bigger model worth it?")
    assert page.worth.answer.text().startswith("Kappa differs by +0.00")
    assert page.worth.costs.source.table.header == ["", "bow-2", "bow-1"]
    user.tab(page.tabs, "Would more coding help?")
    user.wait()
    assert len(page.more.view.chart.table.rows) == 5
    assert "changed kappa by" in page.more.answer.text()
    assert hold_out_use(view.study) == HoldOutUse(trained=2, scored=0, browsed=False)


def test_a_cell_lists_its_sentences_and_looks_at_the_hold_out_are_counted(user, view):
    page = user.go(Step.MODELS)
    user.tab(page.tabs, "A closer look")
    canvas, listed = page.closer.view.canvas, page.closer.sentences
    user.qtbot.mouseClick(canvas.viewport(), LEFT, pos=place(canvas, 0, -1))
    rows = listed.table.source.table.rows
    assert len(rows) == page.closer.view.chart.table.rows[0][4] > 0
    assert all("tied" in text for _, text in rows)
    assert len(listed.context.toPlainText()) > len(rows[0][1]) + 40
    user.click(page.reveal)
    assert hold_out_use(view.study) == HoldOutUse(trained=2, scored=2, browsed=False)
    user.qtbot.mouseClick(canvas.viewport(), LEFT, pos=place(canvas, 0, 0))
    assert hold_out_use(view.study).browsed
    user.click(page.closer.looks.buttons[Look.WORDS])
    assert "than" in [row[0] for row in page.closer.words.source.table.rows[:5]]


def test_the_threshold_is_dragged_on_validation_data_only(user, view):
    page = user.go(Step.MODELS)
    user.tab(page.tabs, "A closer look")
    user.click(page.closer.looks.buttons[Look.THRESHOLD])
    canvas = page.closer.view.canvas

    def line():
        return next(item for item in canvas.plots[0].items if isinstance(item, pg.InfiniteLine))

    start = place(canvas, line().value(), 0.5)
    user.qtbot.mouseMove(canvas.viewport(), start)
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
    for x in (0.6, 0.8, 0.9):
        user.qtbot.wait(30)
        user.qtbot.mouseMove(canvas.viewport(), place(canvas, x, 0.5))
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=place(canvas, 0.9, 0.5))
    assert page.closer.answer.text().startswith("At 0.90: kappa")
    user.click(page.closer.use)
    assert runs(view.study)[1].thresholds == {only_code(view.study).id: 0.9}
    user.click(page.reveal)
    assert (line().value(), line().movable) == (pytest.approx(0.9), False)


def test_a_run_is_renamed_applied_and_deleted(user, view):
    import_rows(view.study, [{"document": "late", "lab": "lab 1", "text": t} for t in sentences(0)])
    page = user.go(Step.MODELS)
    user.tab(page.tabs, "Runs")
    user.click(page.runs.rename)
    dialog = user.dialog()
    user.keys("A & <b>")
    user.submit(dialog)
    assert page.runs.table.source.table.rows[0][0] == "A & <b> (bow-1)"
    user.will_confirm()
    user.click(page.runs.delete)
    page = user.go(Step.RESULTS)
    assert "1 document imported after this run" in page.notes.text()
    user.click(page.apply)
    user.wait()
    assert (page.view.chart.table.rows[0][2], page.apply.isVisible()) == (51, False)


def test_groups_are_arranged_compared_and_topped_up(user, view):
    page = user.go(Step.RESULTS)
    user.click(page.groups)
    dialog = user.dialog()
    user.cell(dialog.table, 2)
    user.cell(dialog.table, 1, 1)
    user.keys("$Second$")
    user.click(dialog.up)
    user.submit(dialog)
    assert [row[1:4] for row in page.view.chart.table.rows] == [
        ["$Second$", 50, 30],
        ["lab 1", 50, 30],
    ]
    assert "Only where lab is lab 2 or lab 1" in page.notes.text()
    user.tab(page.tabs, "Is this difference real?")
    verdict = page.differences.answer.text()
    assert verdict.startswith("Yes: lab 1 is higher than $Second$, by 0.222")
    assert verdict.endswith("That holds under both models trained.")
    user.tab(page.tabs, "What should I code next?")
    user.fill(page.next.wanted, "0.001\r")
    user.click(page.next.draw)
    assert len(sample(view.study)) == 40
    user.click(page.next.code)
    assert view.rail.states[Step.CODE].text() == "0 of 40 coded"


def test_a_listed_sentence_is_in_view_after_long_neighbours(study, opened, user):
    rows = coded_rows(60)
    import_rows(
        study, [row | {"text": row["text"] + " And so on" * 40 * (not row["more"])} for row in rows]
    )
    train(study)
    opened()
    page = user.go(Step.MODELS)
    user.tab(page.tabs, "A closer look")
    canvas, listed = page.closer.view.canvas, page.closer.sentences
    user.qtbot.mouseClick(canvas.viewport(), LEFT, pos=place(canvas, 0, 0))
    context, scrolled = listed.context, []
    for _, text in listed.table.source.table.rows[:8]:
        found = context.document().find(text)
        for position in (found.selectionStart(), found.selectionEnd()):
            found.setPosition(position)
            assert context.viewport().rect().contains(context.cursorRect(found).center())
        scrolled.append(context.verticalScrollBar().value())
        user.qtbot.keyClick(listed.table, Qt.Key.Key_Down)
    assert any(scrolled)


def test_panels_are_equally_wide_though_their_titles_are_not(user, view):
    page = user.go(Step.MODELS)
    user.tab(page.tabs, "A closer look")
    user.click(page.closer.looks.buttons[Look.CORRECTION])
    user.wait()
    first, second = page.closer.view.canvas.plots
    assert first.width() == pytest.approx(second.width(), rel=0.03)
