"""Opening a .docx archive and loading only the parts that hold text."""

from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any, TypeAlias
from zipfile import ZipFile

from labcoder.domain.errors import UserError
from labcoder.formats.files import (
    DAMAGE,
    File,
    has_office_password,
    is_compound_file,
    opened,
    read_member,
)

TOO_LARGE = "Save a copy without its pictures and videos."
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


@dataclass(frozen=True)
class Parts:
    body: Element
    styles: Element | None
    footnotes: Element | None
    endnotes: Element | None


def load_parts(path: File) -> Parts:
    with opened(path, MAX_FILE_BYTES, TOO_LARGE) as file:
        _check_container(path.name, file)
        try:
            with ZipFile(file) as archive:
                return _Package(archive, path.name).parts()
        except DAMAGE:
            # Not chained: a parser's message can quote the student's text.
            raise UserError(
                f"{path.name} is damaged or is not a Word document. "
                "Open it in Word and save it again as .docx, or get a new copy of it."
            ) from None


def check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UserError(
            f"{name} holds more than {MAX_UNPACKED_BYTES // 10**6} MB of text and formatting. "
            "Remove long data tables from it, or split it into smaller files."
        )


def _check_container(name: str, file: IO[bytes]) -> None:
    if has_office_password(file):
        raise UserError(
            f"{name} is password-protected. Open it in Word and save a copy without the password."
        )
    if is_compound_file(file):
        raise UserError(
            f"{name} is in Word's old .doc format. Open it in Word and save it as .docx."
        )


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
            self._parse(related[kind], shared=kind == "styles") if kind in related else None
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

    def _parse(self, part: str, shared: bool = False) -> Element:
        member = self._members[part.lower()]
        self._unpacked += member.file_size
        check_unpacked(self._name, self._unpacked)
        xml = read_member(self._archive, member)
        return _shared_tree(xml) if shared else _tree(xml)


def _tree(xml: bytes) -> Element:
    from docx.oxml.parser import parse_xml

    for strict, usual in _STRICT.items():
        xml = xml.replace(strict.encode(), usual.encode())
    return parse_xml(xml)


# Notes written into one handout have the same styles, which are often most of each file.
_shared_tree = lru_cache(maxsize=2)(_tree)
