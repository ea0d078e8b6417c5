"""The manual's pages, as they are shipped with the program."""

import re
from dataclasses import dataclass
from pathlib import Path

import labcoder

CONTENTS = "index.md"


@dataclass(frozen=True)
class ManualPage:
    path: Path
    title: str
    text: str


def manual_folder() -> Path:
    """A wheel holds `docs` inside the package; a checkout holds it beside."""
    package = Path(labcoder.__file__).resolve().parent
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


def manual_pages() -> list[ManualPage]:
    """The contents page, then the others in the order in which it links to them."""
    folder = manual_folder()
    linked = re.findall(r"\[(.+?)\]\(([\w/-]+\.md)\)", (folder / CONTENTS).read_text("utf-8"))
    return [
        ManualPage(folder / name, title[0].upper() + title[1:], (folder / name).read_text("utf-8"))
        for title, name in [("Contents", CONTENTS), *linked]
    ]


def anchor(heading: str) -> str:
    """As links to a heading are written in Markdown."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
