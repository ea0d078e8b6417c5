"""Choosing a backup to restore, and moving a study."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.tables import Cell, Table
from labcoder.study import recovery
from labcoder.study.backups import Backup, backups
from labcoder.study.folder import open_study, study_folder
from labcoder.workflows.keys import key_path
from labcoder.workflows.synced import syncing_service


@dataclass(frozen=True)
class GoodBackup:
    backup: Backup
    documents: int
    labels: int

    @property
    def when(self) -> str:
        return f"{self.backup.time.astimezone():%Y-%m-%d %H:%M:%S}"


def good_backups(folder: Path) -> list[GoodBackup]:
    """Newest first. Each has just passed its check."""
    checked = ((backup, recovery.contents(backup)) for backup in backups(study_folder(folder)))
    return [GoodBackup(backup, *counts) for backup, counts in checked if counts]


def backup_table(good: list[GoodBackup]) -> Table:
    rows: list[list[Cell]] = [
        [number, each.when, each.documents, each.labels, each.backup.occasion.value]
        for number, each in enumerate(good, start=1)
    ]
    return Table(["Number", "Made", "Documents", "Labels given", "Note"], rows)


def restore(folder: Path, chosen: GoodBackup) -> None:
    recovery.restore(study_folder(folder), chosen.backup)


def move_study(folder: Path, parent: Path) -> tuple[Path, str]:
    """Into `parent`. Returns the new place, and what to tell the user."""
    folder = study_folder(folder)
    target, service = parent.resolve() / folder.name, syncing_service(folder)
    if also := syncing_service(target):
        raise UserError(f"{also} would copy the study from {parent}. Choose another folder.")
    with open_study(folder, read_only=True) as study:
        key = key_path(study)
    if key and (target.parent / key.name).exists():
        raise UserError(f"{target.parent / key.name} exists already. Choose another folder.")
    recovery.move(folder, target)
    lines = [f"The study is now in {target}."]
    if key:
        try:
            shutil.move(key, target.parent / key.name)
            lines.append("Its key file is beside it.")
        except OSError:
            lines.append(f"Its key file {key} could not be moved. Put it beside the study.")
    if folder.exists():
        lines.append(f"Parts of {folder} could not be deleted. Delete that folder yourself.")
    if service:
        lines.append(f"{service} may still hold a copy: empty its deleted files on its website.")
    return target, " ".join(lines)
