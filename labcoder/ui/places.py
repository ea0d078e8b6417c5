"""The window's pages and menus, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto


class Step(Enum):
    """Name and icon, in the order of the work."""

    DOCUMENTS = "Documents", "file-document-multiple-outline"
    CODEBOOK = "Codebook", "book-open-variant"
    CODE = "Code", "tag-text-outline"
    AGREEMENT = "Agreement", "account-multiple-check-outline"
    TRAIN = "Train", "play-circle-outline"
    MODELS = "Models", "bullseye-arrow"
    RESULTS = "Results", "chart-bar"

    def __init__(self, title: str, icon: str) -> None:
        self.title, self.icon = title, icon
        self.manual = f"steps/{title.lower()}.md"


class Menu(Enum):
    """The places in the menus where a page can add commands."""

    IMPORT = auto()
    EXPORT = auto()
    EDIT = auto()
    STUDY = auto()


@dataclass(frozen=True)
class Command:
    menu: Menu
    text: str
    then: Callable[[], object]
    keys: str
