"""Documents that have been read from files and are not yet in a study."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from labcoder.domain.codes import CodeKind
from labcoder.domain.documents import Origin
from labcoder.domain.sampling import Side


def fingerprint(texts: Iterable[str]) -> str:
    words = " ".join(texts).casefold().split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Failure:
    file: str
    message: str
    """It names the file too."""


@dataclass(frozen=True)
class NewLabel:
    code: str
    coder: str | None
    """None stands for whoever imports the table."""
    level: str


@dataclass(frozen=True)
class NewSegment:
    text: str
    paragraph: int
    origin: Origin = Origin.BODY
    attributes: Mapping[str, str] = field(default_factory=dict)
    item: str | None = None
    labels: tuple[NewLabel, ...] = ()


@dataclass(frozen=True)
class NewDocument:
    name: str
    source: str
    segments: tuple[NewSegment, ...]
    attributes: Mapping[str, str] = field(default_factory=dict)
    side: Side | None = None
    from_file: bool = False
    """Its name and source are a file's, and so may be a student's."""
    left_out: tuple[str, ...] = ()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(segment.text for segment in self.segments)


@dataclass(frozen=True)
class NewCode:
    name: str
    kind: CodeKind
    levels: tuple[str, ...]


@dataclass(frozen=True)
class NewItem:
    name: str
    task: str = ""
    rubric: str = ""
    levels: tuple[str, ...] = ()
    declared: bool = False
    """The levels were stated, and not inferred from scores."""


@dataclass(frozen=True)
class Batch:
    """Everything that one import adds."""

    documents: tuple[NewDocument, ...] = ()
    codes: tuple[NewCode, ...] = ()
    items: tuple[NewItem, ...] = ()
    notices: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    is_table: bool = False
    rows_are_documents: bool = False
    source: str = ""
    """Of a table."""
    without_consent: tuple[str, ...] = ()
    """Files that were not opened."""
