"""Each study in `fixtures` was written by the release of its format, which exported the CSV."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from labcoder.domain.errors import UserError
from labcoder.domain.questions import Grouping
from labcoder.formats.writing import write_table
from labcoder.study import upgrade
from labcoder.study.backups import Occasion, backups
from labcoder.study.documents import documents, layout, segments
from labcoder.study.erasure import withdrawn
from labcoder.study.folder import DATABASE, open_study
from labcoder.study.notes import live_notes
from labcoder.study.runs import runs
from labcoder.study.samples import draws, rounds
from labcoder.study.scoring import adaptations
from labcoder.workflows.codebook import find_code
from labcoder.workflows.findings import build_report
from labcoder.workflows.hold_out import hold_out_use
from labcoder.workflows.merging import preview
from labcoder.workflows.outputs import outputs
from labcoder.workflows.packets import open_packet
from labcoder.workflows.runs import out_of_date, rename_run, trained_codes
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.training import Applying
from tests.notes import finish, import_rows, read_csv

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMATS = sorted(int(path.name.removeprefix("format-")) for path in FIXTURES.glob("format-*"))


def copy_of(number, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{number}" / "study", tmp_path / "old")


@pytest.fixture
def old(tmp_path):
    return copy_of(1, tmp_path)


def test_every_earlier_format_has_a_fixture():
    assert set(FORMATS) >= set(range(1, upgrade.FORMAT))


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.parametrize("number", FORMATS)
def test_a_released_study_opens_whole(number, tmp_path, read_only):
    old = copy_of(number, tmp_path)
    before = (old / DATABASE).read_bytes()
    with open_study(old, read_only=read_only) as study:
        write_table(tmp_path / "now.csv", sentence_table(study))
        summary = find_code(study, "more").wording.summary
        assert (summary, len(draws(study))) == ("Ranks two things", 1)
        assert {out_of_date(study, run) for run in runs(study)} == {""}
        assert hold_out_use(study).scored == len(runs(study)) == (2 if number == 1 else 3)
        if number > 1:
            stored = study.query("SELECT name, task, rubric FROM item ORDER BY name")
            assert stored == [(f"Q{n}", f"Compare {n}.", "A point each.") for n in (1, 2)]
            assert find_code(study, "score").levels == ("0", "1", "2")
    then, now = (
        read_csv(FIXTURES / f"format-{number}" / "exported.csv"),
        read_csv(tmp_path / "now.csv"),
    )
    assert [{column: row[column] for column in then[0]} for row in now] == then
    if read_only:
        assert (old / DATABASE).read_bytes() == before


@pytest.mark.parametrize("number", FORMATS)
def test_its_runs_give_new_copies_of_its_documents_the_outputs_that_they_stored(number, tmp_path):
    with open_study(copy_of(number, tmp_path)) as study:
        rename_run(study, runs(study)[0], "Renamed")
        every = segments(study)
        for run in runs(study):
            (code,) = trained_codes(study, [run])
            # The first document of notes, or the last of answers.
            document = every[0 if code.name == "more" else -1].document
            rows = layout(study).spans[document]
            items = dict(study.query("SELECT id, name FROM item"))
            again = [
                {"document": f"again {code.name}", "text": each.text}
                | ({"item": items[each.item]} if each.item else {})
                for each in every[rows]
            ]
            import_rows(study, again)
            finish(Applying(study, run))
            (copy,) = (id_ for id_, d in documents(study).items() if d.name == again[0]["document"])
            chances = outputs(study, run, code).for_rows(layout(study))[0]
            np.testing.assert_allclose(chances[layout(study).spans[copy]], chances[rows], atol=0.01)
        assert runs(study)[0].label == "Renamed"


@pytest.mark.parametrize("number", [number for number in FORMATS if number >= 3])
def test_its_team_work_erasures_and_packets_still_hold(number, tmp_path):
    source = FIXTURES / f"format-{number}"
    with open_study(copy_of(number, tmp_path)) as study:
        assert "A near miss" in {note.text for note in live_notes(study)}
        assert (len(rounds(study)), len(withdrawn(study)), len(adaptations(study))) == (1, 1, 1)
        assert preview(study, source / "reply.labpacket").is_empty
        with open_study(open_packet(source / "work.labpacket", tmp_path / "laptop")) as theirs:
            assert {own.text for own in segments(theirs)} < {own.text for own in segments(study)}


def test_a_report_describes_an_old_run_as_it_was_made(tmp_path):
    with open_study(copy_of(3, tmp_path)) as study:
        methods = str(build_report(study, runs(study)[-1:], Grouping()))
    assert "Outputs were calibrated" in methods
    assert "There was 1 trial" in methods
    assert "refitted" not in methods
    assert "weights of lemmas and their pairs (C = 1)" in methods
    assert "at a rate of 0.01 and weight decay" in methods


def test_the_study_as_it_was_is_kept_when_it_is_upgraded(old):
    open_study(old).close()
    (kept,) = (backup for backup in backups(old) if backup.occasion is Occasion.UPGRADE)
    with closing(sqlite3.connect(kept.path)) as connection:
        assert upgrade.format_of(connection) == 1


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
