"""Documents and the segments that get coded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Language(StrEnum):
    ENGLISH = "en"
    GERMAN = "de"


class Origin(StrEnum):
    """The part of a file that a piece of text came from."""

    BODY = "body"
    HEADING = "heading"
    TABLE = "table"
    TEXT_BOX = "text box"
    FOOTNOTE = "footnote"


@dataclass(frozen=True)
class Paragraph:
    """A paragraph as read from a file, before it is split into sentences."""

    text: str
    origin: Origin = Origin.BODY


@dataclass(frozen=True)
class Document:
    """One file, or the rows of one respondent: the unit of sampling and of every split."""

    id: int
    name: str
    source: str
    """The file's path from the imported folder on, or the document's name in its table."""
    fingerprint: str
    """Equal for documents with the same text."""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Segment:
    """What gets coded: a sentence, or a whole answer."""

    id: int
    document: int
    position: int
    paragraph: int
    origin: Origin
    text: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    item: int | None = None
    counted: bool = True
    """False for an origin, or a repeated text, that the study leaves out."""
