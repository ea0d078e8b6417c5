import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from labcoder.domain.errors import UserError
from labcoder.study import folder
from labcoder.study.coders import coders
from labcoder.study.documents import documents, texts
from labcoder.study.store import Change
from labcoder.study.twins import Loan, frozen_copy
from labcoder.workflows.importing import remove_documents
from labcoder.workflows.studies import add_coder
from tests.notes import coded_rows, import_rows


def test_a_second_writer_is_refused_but_a_reader_is_not(study):
    import_rows(study, coded_rows(2))
    with pytest.raises(UserError, match="open in another labcoder"):
        folder.open_study(study.folder)
    with folder.open_study(study.folder, read_only=True) as reader:
        assert len(documents(reader)) == 2


def test_a_keystroke_survives_a_killed_process_which_leaves_no_lock(study):
    import_rows(study, [{"text": "One."}])
    study.close()
    script = (
        "import os, sys, pathlib\n"
        "from labcoder.workflows import codebook, coding, studies\n"
        "study = studies.open_for_coding(pathlib.Path(sys.argv[1]))\n"
        "code = codebook.add_code(study, 'A')\n"
        "coding.CodingSession(study).toggle(code)\n"
        "os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, study.folder]).returncode == 9
    with folder.open_study(study.folder) as reopened:
        assert reopened.query("SELECT level FROM coding") == [("yes",)]


def test_a_moved_study_opens_whole(study, tmp_path):
    rows = coded_rows(2)
    import_rows(study, rows)
    study.close()
    with folder.open_study(study.folder.rename(tmp_path / "ä moved #1")) as moved:
        assert texts(moved) == [row["text"] for row in rows]


def test_a_study_from_a_newer_version_is_refused_untouched(study):
    study.close()
    database = study.folder / folder.DATABASE
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    (study.folder / ".lock").unlink(missing_ok=True)
    before = {path: path.is_file() and path.read_bytes() for path in study.folder.rglob("*")}
    with pytest.raises(UserError, match="newer labcoder"):
        folder.open_study(study.folder)
    assert {p: p.is_file() and p.read_bytes() for p in study.folder.rglob("*")} == before


def test_what_is_not_a_study_is_explained_and_left_alone(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(UserError, match="no study in"):
        folder.open_study(tmp_path)
    with pytest.raises(UserError, match="in use for other files"):
        folder.create(tmp_path)
    (tmp_path / folder.DATABASE).write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="damaged"):
        folder.open_study(tmp_path)


@pytest.mark.parametrize("how", ["undo", "remove"])
def test_text_that_was_taken_back_is_gone_from_the_closed_file(study, how):
    import_rows(study, [{"text": "A xylophone fell.", "more": 1}])
    assert b"xylophone" in (study.folder / folder.DATABASE).read_bytes()
    if how == "undo":
        study.undo()
    else:
        remove_documents(study, list(documents(study)))
    study.close()
    assert b"xylophone" not in (study.folder / folder.DATABASE).read_bytes()


def names(study):
    return [coder.name for coder in coders(study).values()]


def test_a_full_disk_refuses_the_whole_step_which_works_once_there_is_room(study):
    import_rows(study, coded_rows(2))
    study.query("PRAGMA max_page_count = 1")
    with pytest.raises(UserError, match="disk is full"):
        import_rows(study, coded_rows(200, first=2))
    assert len(documents(study)) == 2
    study.query("PRAGMA max_page_count = 100000")
    import_rows(study, coded_rows(200, first=2))
    assert len(documents(study)) == 202


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open study be moved")
def test_a_folder_that_vanishes_is_named_and_can_come_back(study, tmp_path):
    add_coder(study, "Second")
    away = study.folder.rename(tmp_path / "unplugged")
    with pytest.raises(UserError, match="no longer in"):
        add_coder(study, "Third")
    with pytest.raises(UserError, match="no longer in"):
        Loan(study, "Importing")
    assert not study.folder.exists()
    away.rename(study.folder)
    add_coder(study, "Fourth")
    assert names(study) == ["First", "Second", "Fourth"]


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode means nothing on Windows")
def test_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_written(study):
    study.close()
    with tempfile.TemporaryDirectory() as place:
        copy = shutil.copytree(study.folder, Path(place) / "study")
        (copy / ".lock").unlink(missing_ok=True)
        for path in (Path(place), copy):
            path.chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)  # Modes do not hold for root.
        try:
            with pytest.raises(UserError, match="read-only"):
                folder.open_study(copy)
            with folder.open_study(copy, read_only=True) as reader:
                assert names(reader) == ["First"]
        finally:
            os.seteuid(user)


def test_what_a_twin_stores_is_seen_announced_and_undone_like_any_step(study):
    heard = []
    study.listeners.append(heard.append)
    assert names(study) == ["First"]
    loan = Loan(study, "Importing")
    add_coder(loan.twin, "Second")
    with pytest.raises(UserError, match="Importing is still under way"):
        add_coder(study, "Third")
    loan.end()
    assert (names(study), heard) == (["First", "Second"], [Change.CODERS])
    study.undo()
    assert names(study) == ["First"]


def test_a_frozen_copy_does_not_see_later_steps(study):
    with frozen_copy(study) as copy:
        add_coder(study, "Second")
        assert names(copy) == ["First"]
