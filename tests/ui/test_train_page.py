from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from labcoder.domain.runs import Device, Family, ModelKind, Precision
from labcoder.models.computer import remember_computer
from labcoder.study.runs import runs
from labcoder.ui.desk import Step
from tests.notes import coded_rows, import_rows, only_code


@pytest.fixture
def page(user, study, opened):
    import_rows(study, coded_rows())
    opened()
    return user.go(Step.TRAIN)


def test_all_five_published_models_train_in_one_queue(user, page, tiny_bert, tiny_llama):
    user.choose(page.model.recipe, "As published")
    user.fill(page.model.trials, "1")
    for kind in list(ModelKind)[1:]:
        user.click(page.model.boxes[kind])
    for family, folder in zip(Family, (tiny_bert, tiny_llama), strict=True):
        user.will_pick(folder)
        user.click(page.model.bases[family].folder)
    user.click(page.model.prompts)
    dialog = user.dialog()
    user.choose(dialog.level, "1")
    assert "Reply with" not in dialog.preview.toPlainText()
    user.fill(dialog.text, "Is it <b>longer</b>?")
    assert dialog.preview.toPlainText().startswith("Is it <b>longer</b>?\n\nSentence: <")
    user.choose(dialog.model, "Few-shot")
    for wanted in ("than", "tied"):
        user.fill(dialog.search, wanted)
        user.click(dialog.add)
    assert dialog.preview.toPlainText().count("Answer:") == 3
    user.submit(dialog)
    assert all("of memory" in note.text() for note in page.model.notes.values())
    assert page.train.text() == "Train all 5"
    user.click(page.train)
    user.wait()
    assert page.progress.status.text() == "5 models are ready."
    finished, code = runs(page.study), only_code(page.study)
    assert [run.settings.model for run in finished] == list(ModelKind)
    assert (finished[3].prompts, finished[4].labelled) == ({code.id: "Is it <b>longer</b>?"}, 2)
    assert "were neither yes nor no" in page.progress.problem.text()
    models = user.go(Step.MODELS)
    assert len(models.good.view.chart.table.rows) == 5


def test_a_training_survives_closing_the_study(user, page):
    user.click(page.train)
    user.qtbot.waitUntil(lambda: page.progress.queue.training is not None, timeout=30_000)
    user.will_confirm()
    user.control(Qt.Key.Key_W)
    user.click(user.window.welcome.recent[0])
    panel = user.view.train.progress
    assert (user.view.page.step, panel.status.text()) == (Step.TRAIN, "1 training unfinished.")
    user.click(panel.resume)
    user.wait()
    assert panel.status.text() == "Bag of words (bow-1) is ready."


def test_closing_asks_nothing_while_the_computer_is_only_being_measured(user, page, monkeypatch):
    monkeypatch.setattr("labcoder.ui.pages.train.page.known_computer", lambda *_: None)
    monkeypatch.setattr("labcoder.ui.window.confirm", lambda *_: False)
    user.click(page.model.boxes[ModelKind.BERT])
    assert page.reason.text().startswith("Measuring this computer")
    user.control(Qt.Key.Key_W)
    assert user.view is None


def test_a_paused_training_can_be_removed(user, page):
    user.click(page.train)
    user.qtbot.waitUntil(page.progress.pause.isVisible, timeout=30_000)
    user.click(page.progress.pause)
    user.click(page.progress.remove)
    assert (page.progress.queue.entries, runs(page.study)) == ([], [])
    assert page.progress.status.text() == "Nothing is training."


def test_a_model_too_large_is_refused_and_another_offered(user, page, computer, request):
    request.addfinalizer(lambda: remember_computer(Device.AUTO, Precision.AUTO, computer))
    remember_computer(Device.AUTO, Precision.AUTO, replace(computer, memory=8 * 10**9))
    user.click(page.model.boxes[ModelKind.LLAMA])
    user.choose(page.model.bases[Family.LLAMA].choice, "Llama 3 8B")
    assert "can give it 6.0 GB" in page.reason.text()
    assert not page.train.isEnabled()
    user.click(page.instead)
    assert "Download the model first" in page.reason.text()


def test_the_catalogue_says_what_fits_and_walks_through_a_gated_model(user, page):
    user.click(page.catalogue)
    dialog = user.dialog()
    rows = dialog.table.source.table.rows
    at = [row[0] for row in rows].index("Llama 3 8B (the paper’s)")
    assert rows[at][2:] == [
        "16.1 GB",
        "English",
        "Meta Llama 3 Community",
        "in 4 bits",
        "needs access",
    ]
    user.cell(dialog.table, at)
    user.click(dialog.download)
    steps = user.dialog()
    user.click(steps.ok)
    assert "Paste the token" in steps.problem.text()
    user.fill(steps.token, "hf_x")
    user.click(steps.ok)
    user.wait()
    assert "Check the internet connection" in dialog.problem.text()
    user.click(dialog.use)
    assert page.model.bases[Family.LLAMA].value == "meta-llama/Meta-Llama-3-8B"
