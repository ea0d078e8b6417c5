"""Telling whether a cloud service copies a folder off this computer."""

import os
import re
from pathlib import Path

# Each service's own name for its folder, which it may follow with the account's.
_FOLDERS = {
    "OneDrive": "OneDrive",
    "Dropbox": "Dropbox",
    "Google Drive": "Google ?Drive|My Drive|Shared drives|Meine Ablage|Geteilte Ablagen",
    "iCloud": "iCloud ?Drive|Mobile Documents",
    "Box": "Box|Box Sync",
    "Nextcloud": "Nextcloud|ownCloud|sciebo|SWITCHdrive|polybox|SURFdrive|bwSyncAndShare",
    "Seafile": "Seafile|SeaDrive|seadrive_root",
    "pCloud": "pCloud ?Drive",
    "Proton Drive": "Proton ?Drive",
}
# What a service leaves in its folder, whatever that is called.
_MARKS = {
    "Dropbox": ".dropbox.cache",
    "Google Drive": ".tmp.drivedownload",
    "Nextcloud": ".*sync_*.db",
    "Syncthing": ".stfolder",
}


def syncing_service(path: Path) -> str:
    """Such as "OneDrive", or "" if none is known to. The path itself need not exist."""
    path, home = path.resolve(), Path.home()
    for variable in ("OneDrive", "OneDriveCommercial", "OneDriveConsumer"):
        if (root := os.environ.get(variable)) and path.is_relative_to(Path(root).resolve()):
            return "OneDrive"
    icloud = home / "Library" / "Mobile Documents" / "com~apple~CloudDocs"
    for name in ("Desktop", "Documents"):
        if path.is_relative_to(home / name) and os.path.lexists(icloud / name):
            return "iCloud"
    for parent in path.parents:
        for service, names in _FOLDERS.items():
            if re.fullmatch(rf"({names})( - .*| \(.*\)|-.*)?", parent.name, re.IGNORECASE):
                return service
        for service, mark in _MARKS.items():
            if any(parent.glob(mark)):
                return service
        if parent.parent == home / "Library" / "CloudStorage":
            return parent.name.partition("-")[0]
    return ""


def sync_notice(folder: Path) -> str:
    service = syncing_service(folder)
    return service and (
        f"{service} copies this study and its students’ writing off this computer, and can "
        "damage it."
    )
