"""What links a study to people. It is kept in the key file, never in the study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True)
class Person:
    """One row of a roster or a consent list."""

    name: str = ""
    ids: tuple[str, ...] = ()
    """Student numbers, logins, e-mail addresses and file names."""
    consents: bool = True


@dataclass(frozen=True)
class Link:
    """The file that a document came from."""

    source: str
    fingerprint: str
    """Of the text as it was read, before any name was removed."""


@dataclass(frozen=True)
class Key:
    study: int
    roster: tuple[Person, ...] = ()
    consent: tuple[Person, ...] | None = None
    """None lets every document in."""
    id_pattern: str = ""
    removed: tuple[str, ...] = ()
    """Words that the user confirmed as names."""
    files: Mapping[int, Link] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    """What stands in the study for each respondent's id or attribute value that held a name."""
    withdrawn: tuple[str, ...] = ()
    """Digests by which withdrawn documents are known again."""


class Ground(StrEnum):
    """Why a word may be a name."""

    ROSTER = "On the roster, but also a word"
    USUAL = "A usual name"
    PLACE = "Stands where a name would"
    UNKNOWN = "Not in the dictionary"
    LABEL = "In a document’s name or attribute"
