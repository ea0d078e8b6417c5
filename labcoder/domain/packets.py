"""What travels between a study and a coder on another computer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labcoder.domain.codes import Code, Item
from labcoder.domain.codings import Coder, Note, StoredCoding
from labcoder.domain.documents import Language, Origin

PACKET_SUFFIX = ".labpacket"


@dataclass(frozen=True)
class Handout:
    """The study's own record of a packet or sheet that went out."""

    id: int
    coder: int
    documents: tuple[int, ...]
    names: Mapping[int, str]
    """Each code's column in a sheet."""
    revisions: Mapping[int, int]
    rubrics: Mapping[int, int] = field(default_factory=dict)
    """A checksum of each item's task and rubric."""


@dataclass(frozen=True)
class SheetVersion:
    handout: int
    digest: str
    """Of its labels and memos."""
    saved: str
    """When, in UTC and ISO 8601. Empty where the file does not say."""


@dataclass(frozen=True)
class PacketSegment:
    id: int
    paragraph: int
    origin: Origin
    item: int | None
    text: str


@dataclass(frozen=True)
class PacketDocument:
    """Without attributes, which could sway a coder or identify a student."""

    id: int
    name: str
    segments: tuple[PacketSegment, ...]


@dataclass(frozen=True)
class Work:
    """Documents for one coder, with the codebook and nobody's labels."""

    id: int
    study: int
    title: str
    language: Language
    left_out: tuple[Origin, ...]
    left_out_texts: tuple[str, ...]
    coder: Coder
    codes: tuple[Code, ...]
    items: tuple[Item, ...]
    documents: tuple[PacketDocument, ...]


@dataclass(frozen=True)
class Reply:
    """Her labels and memos, without the students' text."""

    work: int
    study: int
    coders: tuple[Coder, ...]
    segments: Mapping[int, int]
    """The document of each segment that has a label or note."""
    codings: tuple[StoredCoding, ...]
    notes: tuple[Note, ...]
