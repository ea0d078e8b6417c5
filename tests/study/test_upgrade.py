"""`fixtures/format-1` was written by labcoder 0.1.0, and `exported.csv` is what that exported."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from labcoder.domain.errors import UserError
from labcoder.formats.writing import write_table
from labcoder.study import upgrade
from labcoder.study.documents import layout
from labcoder.study.folder import DATABASE, open_study
from labcoder.study.runs import runs
from labcoder.study.samples import draws
from labcoder.workflows.hold_out import hold_out_use
from labcoder.workflows.outputs import outputs
from labcoder.workflows.runs import out_of_date, rename_run
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.training import Applying
from tests.notes import finish, import_rows, only_code, read_csv, sentences

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FIXTURE / "study", tmp_path / "old")


@pytest.mark.parametrize("read_only", [True, False])
def test_a_format_1_study_opens_whole(old, tmp_path, read_only):
    before = (old / DATABASE).read_bytes()
    with open_study(old, read_only=read_only) as study:
        write_table(tmp_path / "now.csv", sentence_table(study))
        assert (only_code(study).wording.summary, len(draws(study))) == ("Ranks two things", 1)
        assert [out_of_date(study, run) for run in runs(study)] == ["", ""]
        assert hold_out_use(study).scored == 2
    assert read_csv(tmp_path / "now.csv") == read_csv(FIXTURE / "exported.csv")
    assert ((old / DATABASE).read_bytes() == before) == read_only


def test_its_runs_can_be_renamed_and_applied(old):
    with open_study(old) as study:
        rename_run(study, runs(study)[0], "First try")
        import_rows(study, [{"document": "late", "text": text} for text in sentences(0)])
        for run in runs(study):
            finish(Applying(study, run))
            chances = outputs(study, run, only_code(study)).for_rows(layout(study))[0]
            np.testing.assert_allclose(chances[-9:], chances[:9], atol=0.01)
        assert [run.label for run in runs(study)] == ["First try", ""]


def test_an_upgrade_that_fails_leaves_the_study_as_it_was(old, monkeypatch):
    before = (old / DATABASE).read_bytes()
    migrate = upgrade.migrate

    def fill_the_disk(connection):
        migrate(connection)
        connection.execute("PRAGMA max_page_count = 1")
        connection.execute("CREATE TABLE more AS SELECT zeroblob(1000000)")

    monkeypatch.setattr(upgrade, "migrate", fill_the_disk)
    with pytest.raises(UserError):
        open_study(old)
    assert [file.read_bytes() for file in old.glob("study.*")] == [before]
