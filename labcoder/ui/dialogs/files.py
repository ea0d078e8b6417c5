"""The system's file dialogs."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from labcoder.ui.messages import confirm


def choose_files(parent: QWidget, title: str, kind: str, suffixes: Iterable[str]) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    names, _ = QFileDialog.getOpenFileNames(
        parent, title, "", f"{kind} ({patterns});;All files (*)"
    )
    return [Path(name) for name in names]


def choose_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start or ""))
    return Path(name) if name else None


def choose_destination(
    parent: QWidget, title: str, start: Path, kinds: dict[str, str]
) -> Path | None:
    """`kinds` has a description for each ending. A name typed without one gets the chosen one."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    return path if may_replace(parent, path) else None


def may_replace(parent: QWidget, path: Path) -> bool:
    return not path.exists() or confirm(parent, f"{path} exists.", "Replace it", "Cancel")
