from pathlib import Path

import docx
import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.runs import Family, ModelKind
from labcoder.figures.prevalence import Way
from labcoder.formats.sheets import read_sheet
from labcoder.study.codebook import codes
from labcoder.ui.desk import Step
from labcoder.ui.pages.models.closer_look import Look
from tests.notes import read_csv, sentences, write_csv


def write_notes(folder):
    """24 notes in two labs, half of them Word files. The code is in 1/3 and 1/9 of sentences."""
    for number in range(24):
        text = " ".join(sentences(number, every=9 if number % 2 else 3))
        path = folder / f"Lab {number % 2 + 1}" / f"{'Fall' if number < 12 else 'Spring'}_{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 4 < 2:
            file = docx.Document()
            file.add_paragraph(text)
            file.save(path.with_suffix(".docx"))
        else:
            path.with_suffix(".txt").write_text(text)


def code_sentences(user, number, miss=()):
    """Reads each highlighted sentence, as a coder would."""
    given = []
    for index in range(number):
        (highlight,) = user.view.code.text.extraSelections()
        given.append("than" in highlight.cursor.selectedText() and index not in miss)
        user.keys("1 " if given[-1] else " ")
    return given


def drawn(view, kind):
    return [item for plot in view.canvas.plots for item in plot.items if isinstance(item, kind)]


def test_a_researcher_goes_from_her_files_to_exported_figures(
    user, tmp_path, tiny_bert, monkeypatch
):
    # 1. A new study, its documents, their attributes, and a sample.
    user.click(user.window.welcome.new)
    dialog = user.dialog()
    user.keys("Pendulum\tFirst")
    user.submit(dialog)
    page = user.view.documents
    write_notes(tmp_path / "notes")
    user.will_pick(tmp_path / "notes")
    user.click(page.import_folder)
    user.qtbot.waitUntil(page.receipt.isVisible, timeout=60_000)
    assert page.receipt.text() == "Imported 24 documents with 216 sentences."
    for source, name in (("The file’s folder", "lab"), ("Part 1 of the name", "semester")):
        user.click(page.attributes)
        dialog = user.dialog()
        user.choose(dialog.source, source)
        user.fill(dialog.name, name)
        user.submit(dialog)
    late = [{"who": "late", "lab": "Lab 1", "words": " ".join(sentences(99))}]
    user.will_pick(write_csv(tmp_path / "late.csv", late))
    user.click(page.import_files)
    dialog = user.dialog()
    user.choose(dialog.meanings["who"], "Document")
    user.click(dialog.sentences)
    assert dialog.preview.source.table.rows[1] == ["late", sentences(99)[1], "lab = Lab 1"]
    user.submit(dialog)
    user.qtbot.waitUntil(lambda: "1 document with 9" in page.receipt.text(), timeout=60_000)
    user.click(page.draw)
    dialog = user.dialog()
    user.choose(dialog.by, "lab")
    user.fill(dialog.each, "10")
    user.fill(dialog.seed, "1")
    user.submit(dialog)

    # 2. The codebook.
    page = user.go(Step.CODEBOOK)
    user.click(page.empty.button)
    dialog = user.dialog()
    user.keys("More")
    user.submit(dialog)
    user.keys("Ranks two things\tSays which is more\tNeeds both\tIt is longer than that")
    user.choose(page.colour, "Green")
    (code,) = codes(user.view.study).values()
    assert (code.wording.summary, code.wording.rules) == ("Ranks two things", "Needs both")
    assert (code.key, code.colour) == ("1", "#009E73")

    # 3. Two coders.
    page = user.go(Step.CODE)
    first = code_sentences(user, 180)
    assert user.view.rail.states[Step.CODE].text() == "20 of 20 coded"
    user.choose(page.coder, "Add a coder")
    dialog = user.dialog()
    user.keys("Second")
    user.submit(dialog)
    assert "More" not in page.text.toPlainText()
    assert page.sentence.text() == "Sentence 1 of 9: not coded"
    second = code_sentences(user, 36, miss=(0, 18))

    # 4. Agreement.
    page = user.go(Step.AGREEMENT)
    (row,) = page.table.source.table.rows
    assert row[:3] == ["More", "First and Second", "36 in 4 documents"]
    assert row[4] == f"{cohen_kappa_score(first[:36], second):.2f}"
    assert sum(cells[2] for cells in page.pair.chart.table.rows) == 36

    # 5. Both models, coding on meanwhile.
    page = user.go(Step.TRAIN)
    user.click(page.train)
    user.wait()
    user.click(page.model.boxes[ModelKind.BAG_OF_WORDS])
    user.click(page.model.boxes[ModelKind.BERT])
    user.choose(page.model.recipe, "As published")
    assert not page.train.isEnabled()
    assert "Download the model first" in page.reason.text()
    user.will_pick(tiny_bert)
    user.click(page.model.bases[Family.BERT].folder)
    user.fill(page.model.trials, "2")
    user.click(page.model.advanced)
    user.fill(page.model.rate, "0,005")
    user.fill(page.model.epochs, "6")
    user.click(page.train)
    user.qtbot.waitUntil(lambda: page.progress.busy, timeout=60_000)
    user.go(Step.CODE)
    code_sentences(user, 3)
    assert page.progress.busy
    user.wait()
    user.go(Step.TRAIN)
    assert page.progress.status.text() == "BERT as published (bert-1) is ready."
    curves = [curve.getData()[1] for curve in drawn(page.progress.loss, pg.PlotCurveItem)]
    assert [curve[-1] < curve[0] / 2 for curve in curves] == [True, True]

    # 6. How good they are, and what they find.
    user.click(page.progress.see)
    page = user.view.models
    user.click(page.reveal)
    assert page.good.answer.text().count("Yes, it agrees with a coder") == 2
    assert len(drawn(page.good.view, pg.LinearRegionItem)) == 3
    user.tab(page.tabs, "A closer look")
    assert page.closer.view.chart.table.rows[0][3:7] == [4, 0, 0, 14]
    user.click(page.closer.looks.buttons[Look.CORRECTION])
    assert [len(points.data) for points in drawn(page.closer.view, pg.ScatterPlotItem)] == [300] * 2
    assert "only 4 sentences with this code" in page.notes.text()
    page = user.go(Step.RESULTS)
    user.choose(page.by, "lab")
    for way in Way:
        user.click(page.ways.buttons[way])
        assert drawn(page.view, pg.BarGraphItem)[-1].opts["y1"] == pytest.approx([1 / 3, 1 / 9])
        assert page.view.canvas.plots[0].left.autoSIPrefixScale == 1
    assert [mark.label for mark in page.view.chart.legend] == [
        *("Bag of words", "BERT", "Statistical (± 1 SE)", "Systematic (correction)")
    ]

    # 7. Exports.
    for kind, start in (("PDF", b"%PDF"), ("SVG", b"<?xml"), ("PNG", b"\x89PNG")):
        user.click(page.view.export)
        dialog = user.dialog()
        user.choose(dialog.file_format, kind)
        user.choose(dialog.paper_width, "One column")
        user.will_pick(tmp_path / f"figure {kind}")
        user.submit(dialog)
        assert (tmp_path / f"figure {kind}.{kind.lower()}").read_bytes().startswith(start)
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    user.click(user.window.show_files)
    assert [Path(url.toLocalFile()) for url in opened] == [tmp_path]
    assert read_sheet(tmp_path / "figure PDF-numbers.xlsx").cells("documents") == ["13", "12"] * 2
    for name in ("all.csv", "all.xlsx"):
        user.will_pick(tmp_path / name)
        user.click(page.sentences)
        user.wait()
    rows = read_csv(tmp_path / "all.csv")
    assert [row["text"] for row in rows] == read_sheet(tmp_path / "all.xlsx").cells("text")
    assert sum(row["More"] != "" for row in rows) == 180
    assert [row["More (bert-1)"] == "1" for row in rows] == ["than" in row["text"] for row in rows]

    # Next time, from the list of recent studies, at the same place.
    user.control(Qt.Key.Key_W)
    user.click(user.window.welcome.recent[0])
    assert user.view.page is user.view.code
    assert (user.view.code.coder.currentText(), user.view.code.sentence.text()[:13]) == (
        "Second",
        "Sentence 4 of",
    )


def test_the_sample_study_is_five_clicks_from_a_report(user, tmp_path):
    user.click(user.window.welcome.sample)
    user.click(user.view.train.train)
    user.wait()
    user.click(user.view.train.progress.see)
    user.click(user.view.models.next)
    user.will_pick(tmp_path)
    user.click(user.view.results.report)
    user.wait()
    numbers = read_csv(tmp_path / "Sample study report" / "estimate-comparison-by-lab-numbers.csv")
    assert max(numbers, key=lambda row: float(row["estimate"]))["lab"] == "2 Pendulum again"
