import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QApplication

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.runs import Family, ModelKind
from labcoder.study.backups import backups
from labcoder.study.coders import coders
from labcoder.study.documents import documents
from labcoder.study.folder import DATABASE
from labcoder.study.settings import settings
from labcoder.ui.desk import Step
from labcoder.ui.thinker import Thinker
from labcoder.workflows import packets
from labcoder.workflows.job_running import JobRun
from labcoder.workflows.keys import key, store_key
from labcoder.workflows.manual import anchor, manual_folder, manual_pages
from labcoder.workflows.studies import add_coder, change_settings, create_study
from tests.notes import coded_rows, finish, import_rows, planned


def test_a_backup_made_while_working_can_be_restored(user, study, opened):
    import_rows(study, coded_rows(2))
    view = opened()
    import_rows(view.study, coded_rows(1, first=2))
    view.safekeeper.timer.timeout.emit()
    user.qtbot.waitUntil(lambda: len(backups(study.folder)) == 2)
    import_rows(view.study, coded_rows(5, first=3))
    user.menu("Restore a backup")
    user.submit(user.dialog())
    user.qtbot.waitUntil(lambda: user.view not in (view, None))
    assert len(documents(user.view.study)) == 3


def test_a_damaged_study_offers_its_last_backup(user, study):
    import_rows(study, coded_rows(2))
    study.close()
    (study.folder / DATABASE).write_bytes(b"scrambled" * 1000)
    user.will_pick(study.folder)
    user.click(user.window.welcome.open)
    dialog = user.dialog()
    assert dialog.windowTitle() == "This study is damaged"
    user.submit(dialog)
    user.qtbot.waitUntil(lambda: user.view is not None)
    assert len(documents(user.view.study)) == 2


def test_a_study_in_a_cloud_folder_is_pointed_out_and_moved(user, tmp_path):
    with create_study(tmp_path / "OneDrive" / "Notes", Language.ENGLISH) as study:
        import_rows(study, coded_rows(2))
        store_key(study, replace(key(study), id_pattern="S####"))
    user.window.open_study(study.folder)
    user.settle()
    assert "OneDrive copies" in user.view.safekeeper.text.text()
    user.click(user.view.safekeeper.move_it)
    user.click(user.dialog().ok)
    assert "OneDrive may still hold a copy" in user.dialog().text()
    assert user.view.study.folder == tmp_path / "labcoder studies" / "Notes"
    assert len(documents(user.view.study)) == 2
    assert not list((tmp_path / "OneDrive").glob("Notes*"))
    assert key(user.view.study).id_pattern == "S####"
    assert not user.view.safekeeper.isVisible()


def test_a_job_folder_is_written_from_the_train_page_and_its_results_imported(
    user, study, opened, tiny_bert
):
    import_rows(study, coded_rows())
    opened()
    page = user.go(Step.TRAIN)
    user.click(page.model.boxes[ModelKind.BERT])
    user.will_pick(tiny_bert)
    user.click(page.model.bases[Family.BERT].folder)
    user.fill(page.model.trials, "1")
    user.click(page.away)
    dialog = user.dialog()
    job = dialog.folder
    assert "all 225 sentences or answers of 25 documents" in dialog.held.text()
    user.click(dialog.ok)
    user.wait()
    user.dialog().accept()
    finish(JobRun(job)).stop()
    user.will_pick(job / "results")
    user.menu("Import a job’s results")
    user.wait()
    assert "Imported the run bert-1" in user.dialog().text()
    assert user.view.page.good.view.chart


def test_a_dropped_packet_becomes_a_study_and_its_reply_is_offered_for_merging(
    user, study, tmp_path
):
    import_rows(study, coded_rows(2))
    packets.send(
        study, add_coder(study, "Second"), list(documents(study)), tmp_path / "a.labpacket"
    )
    study.close()
    user.window.take([tmp_path / "a.labpacket"])
    assert user.view.desk.session.coder.name == "Second"
    theirs = user.view.study
    assert user.view.page.step is Step.CODE
    with pytest.raises(UserError, match="without a model"):
        planned(theirs)
    with pytest.raises(UserError, match="must stay as they are"):
        change_settings(theirs, replace(settings(theirs), left_out=()))
    user.view.desk.session.accept()
    packets.send_back(user.view.study, tmp_path / "b.labpacket")
    user.window.take([study.folder])
    user.window.take([tmp_path / "b.labpacket"])
    assert user.dialog().windowTitle() == "Merge a coder’s work"


def test_a_slow_answer_leaves_the_window_free_and_is_dropped_with_its_page(
    user, opened, monkeypatch
):
    view, gate, shown = opened(), threading.Event(), []
    monkeypatch.setattr(Thinker, "patience", 0)

    def count_coders(study):
        number = len(coders(study))
        gate.wait()
        return number

    view.page.think(count_coders, shown.append)
    user.go(Step.CODEBOOK)
    assert view.documents.stale
    view.page.think(count_coders, shown.append)
    add_coder(view.study, "Second")
    assert view.loading
    gate.set()
    user.qtbot.waitUntil(lambda: not view.loading)
    assert shown == [2]


def test_about_this_computer_holds_nothing_from_the_study(user, study, opened):
    import torch

    import_rows(study, coded_rows(2))
    opened()
    user.menu("About this computer")
    user.qtbot.waitUntil(user.dialog().ok.isEnabled, timeout=120_000)
    user.submit(user.dialog())
    copied = QApplication.clipboard().text()
    assert re.search(rf"torch +{re.escape(torch.__version__)}", copied)
    assert ("none that labcoder can use" in copied) != torch.accelerator.is_available()
    assert not any(
        text in copied for text in (str(study.folder), "note 0", coded_rows(1)[0]["text"])
    )


def test_help_opens_the_page_for_the_step_and_follows_links(user, opened):
    opened()
    for step in Step:
        user.go(step)
        user.press(Qt.Key.Key_F1)
        manual = user.window.help
        assert manual.reader.toPlainText().startswith(step.title)
        manual.close()
    manual.open_at("steps/code.md")
    manual.follow(QUrl("../backups.md#when-something-fails"))
    assert manual.contents.currentItem().text() == "Backups"
    assert manual.reader.verticalScrollBar().value() > 0
    user.qtbot.keyClicks(manual.search, "sbatch")
    assert manual.reader.textCursor().selectedText() == "sbatch"


def test_the_contents_reach_every_page_and_every_link_leads_somewhere():
    pages = {page.path: page.text for page in manual_pages()}
    assert set(pages) == set(manual_folder().rglob("*.md"))
    for path, text in pages.items():
        for name, place in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = Path(path.parent / name).resolve() if name else path
            assert target.exists(), (path.name, name)
            if place:
                headings = re.findall(r"^#+ (.*)", pages[target], re.MULTILINE)
                assert place in map(anchor, headings), (path.name, name, place)
