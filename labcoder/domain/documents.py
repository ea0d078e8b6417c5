"""Documents and the segments that get coded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from labcoder.domain.phrases import count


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

    def around(self, inner: "Origin") -> "Origin":
        """A heading in a table cell is part of the table."""
        return inner if self is Origin.BODY else self


@dataclass(frozen=True)
class Paragraph:
    """A paragraph as read from a file, before it is split into sentences."""

    text: str
    origin: Origin = Origin.BODY


@dataclass(frozen=True)
class Reading:
    paragraphs: Sequence[Paragraph]
    left_out: tuple[str, ...] = ()
    """What the file has and the paragraphs lack, such as “2 pictures”."""


def left_out(numbers: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(count(number, noun) for noun, number in numbers.items() if number)


@dataclass(frozen=True)
class Document:
    """One file, or the rows of one respondent: the unit of sampling and of every split."""

    id: int
    name: str
    source: str
    """Its name in its table, or its neutral id. Formats 1 and 2 have a file's path here."""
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
