"""The study's settings, and the little state that has no history."""

from labcoder.domain.records import from_json, to_json
from labcoder.domain.settings import StudySettings
from labcoder.study.store import Change, Study, cached


@cached(Change.SETTINGS)
def settings(study: Study) -> StudySettings:
    rows = study.query("SELECT json FROM settings WHERE action NOT IN undone ORDER BY seq")
    return from_json(StudySettings, rows[-1][0]) if rows else StudySettings()


def store_settings(study: Study, new: StudySettings) -> None:
    study.append("settings", "json", [(to_json(new),)])


def recall(study: Study, name: str) -> int | None:
    rows = study.query("SELECT value FROM state WHERE name = ?", name)
    return int(rows[0][0]) if rows else None


def remember(study: Study, name: str, value: int) -> None:
    with study.transaction():
        study.write("INSERT OR REPLACE INTO state VALUES (?, ?)", [(name, value)])
