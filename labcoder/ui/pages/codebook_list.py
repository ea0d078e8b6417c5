"""The codebook's list of codes, items and retired codes."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from labcoder.domain.codes import Code, Item
from labcoder.study.codebook import codes, items
from labcoder.study.store import Study
from labcoder.ui import theme
from labcoder.ui.widgets import swatch
from labcoder.workflows.codebook import retired_codes


class EntryList(QListWidget):
    def __init__(self, study: Study, on_choice: Callable[[Code | Item], object]) -> None:
        super().__init__()
        self._study, self._on_choice = study, on_choice
        self._entries: list[Code | Item | str] = []
        self.chosen = 0
        """An entry's id."""
        self.setAccessibleName("Codes and items")
        self.setFixedWidth(240)
        self.currentRowChanged.connect(self._choose)

    def refresh(self) -> Code | Item | None:
        """Returns the chosen entry, or else the first."""
        in_use = codes(self._study)
        groups: dict[str, Iterable[Code | Item]] = {
            "Items": items(self._study).values(),
            "Retired": retired_codes(self._study),
        }
        entries: list[Code | Item | str] = [*in_use.values()]
        for title, group in groups.items():
            entries += [title, *group] if group else []
        known = {own.id: own for own in entries if not isinstance(own, str)}
        chosen = known.get(self.chosen) or next(iter(known.values()), None)
        with QSignalBlocker(self):
            if entries != self._entries:
                self._entries = entries
                self.clear()
                for entry in entries:
                    self.addItem(_line(entry, in_use.values()))
            if chosen:
                self.chosen = chosen.id
                self.setCurrentRow(entries.index(chosen))
        return chosen

    def _choose(self, index: int) -> None:
        if not isinstance(entry := self._entries[index], str):
            self._on_choice(entry)


def _line(entry: Code | Item | str, in_use: Iterable[Code]) -> QListWidgetItem:
    if isinstance(entry, str):
        title = QListWidgetItem(entry)
        title.setFlags(Qt.ItemFlag.NoItemFlags)
        return title
    if isinstance(entry, Item):
        return QListWidgetItem(theme.icon("clipboard-text-outline"), entry.name)
    if entry in in_use:
        return QListWidgetItem(swatch(entry.colour), f"{entry.key}  {entry.name}")
    return QListWidgetItem(theme.icon("archive-outline"), entry.name)
