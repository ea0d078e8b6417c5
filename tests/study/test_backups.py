import shutil
from datetime import UTC, datetime, timedelta

import pytest

from labcoder.domain.errors import Damaged, UserError
from labcoder.study import backups
from labcoder.study.documents import documents, texts
from labcoder.study.folder import DATABASE, open_study
from labcoder.study.runs import run_folder, runs
from labcoder.workflows import safekeeping
from labcoder.workflows.synced import syncing_service
from tests.notes import coded_rows, import_rows, train


@pytest.fixture
def grown(study):
    """A closed study, with a backup of its first two documents and one of all 40."""
    import_rows(study, coded_rows(2))
    backups.back_up_if_due(study)
    import_rows(study, coded_rows(38, first=2))
    study.close()
    return study.folder


def size_of(folder):
    with open_study(folder) as study:
        return len(documents(study))


def test_a_backup_is_made_only_of_what_has_changed(grown):
    size_of(grown)
    good = safekeeping.good_backups(grown)
    assert [(each.documents, each.labels) for each in good] == [(40, 360), (2, 18)]


def test_restoring_can_itself_be_taken_back(grown):
    with open_study(grown) as study:
        study.backs_up_on_closing = False
        import_rows(study, coded_rows(1, first=40))
    safekeeping.restore(grown, safekeeping.good_backups(grown)[1])
    assert size_of(grown) == 2
    good = safekeeping.good_backups(grown)
    (before,) = (each for each in good if each.backup.occasion is backups.Occasion.RESTORING)
    safekeeping.restore(grown, before)
    assert size_of(grown) == 41


HARMS = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "header overwritten": lambda content: bytes(100) + content[100:],
    "last pages overwritten": lambda content: content[:-8192] + bytes(8192),
}


@pytest.mark.parametrize("harm", [*HARMS, "deleted"])
def test_damage_is_noticed_on_opening_and_the_last_backup_mends_it(grown, harm):
    database = grown / DATABASE
    broken = HARMS[harm](database.read_bytes()) if harm in HARMS else None
    database.unlink() if broken is None else database.write_bytes(broken)
    for read_only in (True, False):
        with pytest.raises(Damaged):
            open_study(grown, read_only=read_only)
    with pytest.raises(Damaged):
        open_study(grown, read_ahead=lambda study: [*texts(study), 1 / 0])
    safekeeping.restore(grown, safekeeping.good_backups(grown)[0])
    with open_study(grown) as study:
        assert texts(study) == [row["text"] for row in coded_rows(40)]
    kept = [path.read_bytes() for path in grown.glob("backups/damaged*")]
    assert kept == ([] if broken is None else [broken])


def test_reading_ahead_cannot_write_to_a_study_that_is_yet_to_be_checked(grown):
    before = (grown / DATABASE).read_bytes()
    with pytest.raises(UserError, match="cannot be written to"):
        open_study(grown, read_ahead=lambda study: study.query("DELETE FROM attribute"))
    assert (grown / DATABASE).read_bytes() == before
    assert size_of(grown) == 40


def test_a_damaged_backup_is_not_offered(grown):
    newest = backups.backups(grown)[0].path
    newest.write_bytes(HARMS["last pages overwritten"](newest.read_bytes()))
    assert [each.documents for each in safekeeping.good_backups(grown)] == [2]


def test_a_study_that_is_damaged_while_open_displaces_no_good_backup(grown):
    with open_study(grown):
        database = grown / DATABASE
        database.write_bytes(HARMS["last pages overwritten"](database.read_bytes()))
    assert len(backups.backups(grown)) == len(safekeeping.good_backups(grown)) == 2


def test_an_open_study_is_not_restored_or_moved(grown, tmp_path):
    with open_study(grown):
        with pytest.raises(UserError, match="open in another"):
            safekeeping.restore(grown, safekeeping.good_backups(grown)[1])
        with pytest.raises(UserError, match="open in another"):
            safekeeping.move_study(grown, tmp_path / "elsewhere")
    assert size_of(grown) == 40


def test_a_run_whose_files_are_gone_does_not_come_back(grown):
    with open_study(grown) as study:
        shutil.rmtree(run_folder(study, train(study, trials=1).name))
    safekeeping.restore(grown, safekeeping.good_backups(grown)[0])
    with open_study(grown) as study:
        assert runs(study) == []


def test_a_year_of_backups_thins_to_a_few_that_still_reach_back(tmp_path):
    (tmp_path / "backups").mkdir()
    start = datetime(2026, 1, 1, 9, tzinfo=UTC)
    hours = [(day, hour) for day in range(0, 365, 4) for hour in range(4)]
    for day, hour in hours:
        time = start + timedelta(days=day, hours=hour)
        (tmp_path / "backups" / f"{time:%Y-%m-%dT%H.%M.%S.%fZ}.sqlite").touch()
        backups.thin(tmp_path)
    kept = [f"{backup.time:%m-%d %H}" for backup in backups.backups(tmp_path)]
    assert kept == [
        *("12-31 12", "12-31 11", "12-31 10", "12-31 09"),
        *("12-27 12", "12-23 12", "12-19 12", "12-15 12", "12-11 12"),
        *("11-29 12", "10-28 12", "09-30 12", "08-29 12", "07-28 12"),
    ]


def test_erasing_reaches_every_copy_in_the_folder(study):
    import_rows(study, [{"text": "A xylophone fell."}, {"text": "It rang."}])
    backups.back_up_if_due(study)
    for name in ("damaged 1.sqlite", "2020-01-01T00.00.00.000000Z.sqlite"):
        (study.folder / "backups" / name).write_bytes(b"xylophone" * 100)

    def erase(each):
        with each.transaction():
            each.write("UPDATE segment SET text = replace(text, 'xylophone', 'thing')", [()])

    backups.erase_everywhere(study, erase)
    study.close()
    files = [path for path in study.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"xylophone" in path.read_bytes()]
    safekeeping.restore(study.folder, safekeeping.good_backups(study.folder)[-1])
    with open_study(study.folder) as restored:
        assert texts(restored) == ["A thing fell.", "It rang."]


@pytest.mark.parametrize(
    ("path", "service"),
    [
        ("OneDrive - Some University/Documents/study", "OneDrive"),
        ("Dropbox (Physics)/study", "Dropbox"),
        ("Library/CloudStorage/GoogleDrive-a@example.org/My Drive/study", "Google Drive"),
        ("Library/Mobile Documents/com~apple~CloudDocs/study", "iCloud"),
        ("Library/CloudStorage/Tresorit-Work/study", "Tresorit"),
        ("sciebo/study", "Nextcloud"),
        ("renamed/study", "Nextcloud"),
        ("labcoder studies/Dropbox", ""),
        ("Boxes and springs/study", ""),
        ("Documents/study", ""),
    ],
)
def test_synced_folders_are_told_from_others(tmp_path, monkeypatch, path, service):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "renamed").mkdir()
    (tmp_path / "renamed" / ".sync_0a1b.db").touch()
    assert syncing_service(tmp_path / path) == service


def test_a_move_that_cannot_be_made_leaves_the_study(grown, tmp_path):
    (tmp_path / "taken" / grown.name).mkdir(parents=True)
    for parent, cause in {
        tmp_path / "taken": "exists already",
        tmp_path / "Dropbox": "Dropbox would copy",
        grown / "runs": "into itself",
    }.items():
        with pytest.raises(UserError, match=cause):
            safekeeping.move_study(grown, parent)
    assert size_of(grown) == 40
