import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from labcoder.domain.errors import UserError
from labcoder.study import folder
from labcoder.study.documents import documents, texts
from labcoder.workflows.importing import remove_documents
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
    before = database.read_bytes()
    with pytest.raises(UserError, match="newer labcoder"):
        folder.open_study(study.folder)
    assert database.read_bytes() == before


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
