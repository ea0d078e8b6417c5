"""Opening a .docx archive and loading only the parts that hold text."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias
from zipfile import BadZipFile, ZipFile

from labcoder.domain.errors import UserError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 50_000_000
"""For the body, notes and styles together. Pictures and charts are never unpacked."""

Element: TypeAlias = Any  # lxml ships no types

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
W = f"{{{_WORD}}}"
M = f"{{{_MATH}}}"

# Strict OOXML has the same elements in other namespaces.
_STRICT = {
    "http://purl.oclc.org/ooxml/wordprocessingml/main": _WORD,
    "http://purl.oclc.org/ooxml/officeDocument/math": _MATH,
}
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# zipfile reports a broken archive in many ways; lxml's parse errors are SyntaxErrors.
_DAMAGE = (
    *(BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError),
    *(KeyError, ValueError, OverflowError, SyntaxError),
)


@dataclass(frozen=True)
class Parts:
    body: Element
    styles: Element | None
    footnotes: Element | None
    endnotes: Element | None


def load_parts(path: Path) -> Parts:
    with _opened(path) as file:
        try:
            with ZipFile(file) as archive:
                return _Package(archive, path.name).parts()
        except _DAMAGE:
            # Not chained: a parser's message can quote the student's text.
            raise UserError(
                f"{path.name} is damaged or is not a Word document. "
                "Open it in Word and save it again as .docx, or get a new copy of it."
            ) from None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            if problem := _problem(file, path.stat().st_size):
                raise UserError(f"{path.name} {problem}")
            yield file
    except OSError as error:
        raise UserError(
            f"{path.name} cannot be opened ({error.strerror}). "
            "Check that it is there and that no other program has it open."
        ) from error


def _problem(file: BinaryIO, size: int) -> str | None:
    if size == 0:
        return "is empty (0 bytes). Get a new copy of it; a download may not have finished."
    if size > MAX_FILE_BYTES:
        return (
            f"is larger than {MAX_FILE_BYTES // 10**6} MB. "
            "Save a copy without its pictures and videos."
        )
    if file.read(len(_COMPOUND_FILE)) != _COMPOUND_FILE:
        return None
    # Old and encrypted documents share a container, whose directory lies near one end.
    head = file.read(2**20)
    file.seek(max(0, size - 2**20))
    if _ENCRYPTED in head or _ENCRYPTED in file.read():
        return "is password-protected. Open it in Word and save a copy without the password."
    return "is in Word's old .doc format. Open it in Word and save it as .docx."


class _Package:
    """Follows the relationships with python-docx's parser and part names.

    docx.Document would unpack every picture, fail over any that is missing, and refuse Strict
    OOXML. python-docx is imported late because it is slow to load.
    """

    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive = archive
        self._name = name
        self._members = {"/" + member.filename.lower(): member for member in archive.infolist()}
        self._unpacked = 0

    def parts(self) -> Parts:
        main = self._related("/")["officeDocument"]
        body = self._parse(main).find(W + "body")
        if body is None:
            raise KeyError("body")
        related = self._related(main)
        styles, footnotes, endnotes = (
            self._parse(related[kind]) if kind in related else None
            for kind in ("styles", "footnotes", "endnotes")
        )
        return Parts(body, styles, footnotes, endnotes)

    def _related(self, part: str) -> dict[str, str]:
        """The names of the parts that this one points to, by kind."""
        from docx.opc.packuri import PackURI

        source = PackURI(part)
        if source.rels_uri.lower() not in self._members:
            return {}
        return {
            link.get("Type", "").rpartition("/")[2]: PackURI.from_rel_ref(source.baseURI, target)
            for link in self._parse(source.rels_uri)
            if (target := link.get("Target")) and link.get("TargetMode") != "External"
        }

    def _parse(self, part: str) -> Element:
        from docx.oxml.parser import parse_xml

        member = self._members[part.lower()]
        self._unpacked += member.file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{self._name} holds more than {MAX_UNPACKED_BYTES // 10**6} MB of text and "
                "formatting. Remove long data tables from it, or split it into smaller files."
            )
        with self._archive.open(member) as stream:
            xml = stream.read(member.file_size)
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict.encode(), usual.encode())
        return parse_xml(xml)
