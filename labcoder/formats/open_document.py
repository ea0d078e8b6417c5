"""Reading an .odt file as a reader sees it with all tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import groupby
from zipfile import ZipFile

from labcoder.domain.documents import Origin, Paragraph, Reading, left_out
from labcoder.domain.errors import UserError
from labcoder.formats.files import DAMAGE, File, opened, read_member
from labcoder.formats.math_markup import math_text
from labcoder.formats.word_package import MAX_FILE_BYTES, TOO_LARGE, Element, check_unpacked
from labcoder.formats.word_symbols import SCRIPTS, in_font, visible_text
from labcoder.text.lines import join_wrapped

_OFFICE, _TEXT, _TABLE, _DRAW, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "drawing", "style")
)
_LINK = "{http://www.w3.org/1999/xlink}href"
_MATH = "{http://www.w3.org/1998/Math/MathML}math"
_PARAGRAPHS = (_TEXT + "p", _TEXT + "h")
_UNSEEN = {
    *(_TEXT + tag for tag in ("tracked-changes", "hidden-text", "ruby-text", "number")),
    *(_TEXT + tag for tag in ("table-of-content-source", "placeholder", "script")),
    *(_OFFICE + "annotation", _OFFICE + "forms", _TABLE + "covered-table-cell"),
}
_CHARACTERS = {_TEXT + "s": " ", _TEXT + "tab": " ", _TEXT + "line-break": "\n"}
_HEADING = re.compile(r"(?:heading|title|subtitle)(?:_20_)?\d?", re.IGNORECASE)


def read(file: File) -> Reading:
    with opened(file, MAX_FILE_BYTES, TOO_LARGE) as stream:
        try:
            with ZipFile(stream) as archive:
                return _Reader(archive, file.name).reading()
        except DAMAGE:
            # Not chained: a parser's message can quote the student's text.
            raise UserError(
                f"{file.name} is damaged or is not an OpenDocument text. Open it in LibreOffice "
                "and save it again, or get a new copy of it."
            ) from None


class _Reader:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive, self._name, self._names = archive, name, set(archive.namelist())
        self._unpacked = self._pictures = 0
        manifest = self._parse("META-INF/manifest.xml")
        locked = manifest is not None and manifest.find(".//{*}encryption-data") is not None
        if locked:
            raise UserError(f"{name} is password-protected. Save a copy without the password.")
        parts = [
            part for part in map(self._parse, ("styles.xml", "content.xml")) if part is not None
        ]
        bodies = [body for part in parts for body in part.iter(_OFFICE + "text")]
        if not bodies:
            raise KeyError("text")
        self._body = bodies[-1]
        self._styles = {
            style.get(_STYLE + "name"): style
            for own in parts
            for style in own.iter(_STYLE + "style")
        }
        self._looks: dict[str | None, dict[str, str]] = {}
        self._notes: list[Element] = []

    def reading(self) -> Reading:
        paragraphs = list(self._blocks(self._body, Origin.BODY))
        for note in self._notes:
            paragraphs += self._blocks(note, Origin.FOOTNOTE)
        comments = sum(1 for _ in self._body.iter(_OFFICE + "annotation"))
        return Reading(paragraphs, left_out({"picture": self._pictures, "comment": comments}))

    def _parse(self, part: str) -> Element | None:
        from lxml import etree

        if part not in self._names:
            return None
        member = self._archive.getinfo(part)
        self._unpacked += member.file_size
        check_unpacked(self._name, self._unpacked)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(read_member(self._archive, member), parser)

    def _blocks(self, parent: Element, origin: Origin) -> Iterator[Paragraph]:
        for child in parent:
            if child.tag in _UNSEEN or child.get(_TEXT + "display") == "none":
                continue
            if child.tag in _PARAGRAPHS:
                yield from self._paragraph(child, origin)
                continue
            self._pictures += _is_picture(child)
            inner = Origin.TEXT_BOX if str(child.tag).startswith(_DRAW) else origin
            inner = Origin.TABLE if child.tag == _TABLE + "table" else inner
            yield from self._blocks(child, origin.around(inner))

    def _paragraph(self, element: Element, origin: Origin) -> Iterator[Paragraph]:
        boxes: list[Element] = []
        look = self._look(element.get(_TEXT + "style-name"))
        spans = groupby(self._pieces(element, look, boxes), lambda piece: piece[0])
        text = "".join(SCRIPTS.get(at, str)("".join(own for _, own in span)) for at, span in spans)
        heading = element.tag == _TEXT + "h" or "heading" in look
        for line in join_wrapped(visible_text(text).split("\n")):
            yield Paragraph(line, origin.around(Origin.HEADING) if heading else origin)
        for box in boxes:
            self._pictures += _is_picture(box)
            yield from self._blocks(box, origin.around(Origin.TEXT_BOX))

    def _pieces(
        self, element: Element, look: dict[str, str], boxes: list[Element]
    ) -> Iterator[tuple[str, str]]:
        """Vertical alignment and text."""

        def piece(text: str | None) -> Iterator[tuple[str, str]]:
            if text and look.get("display") != "none":
                yield _alignment(look), in_font(text.replace("\n", " "), look.get("font-name", ""))

        yield from piece(element.text)
        for child in element:
            if child.tag in _CHARACTERS:
                yield "", _CHARACTERS[child.tag]
            elif child.tag == _TEXT + "note":
                self._notes += child.findall(_TEXT + "note-body")
            elif str(child.tag).startswith(_DRAW):
                formula = self._formula(child)
                boxes += [] if formula else [child]
                yield "", formula
            elif child.tag not in _UNSEEN and isinstance(child.tag, str):
                own = look | self._look(child.get(_TEXT + "style-name"))
                yield from self._pieces(child, own, boxes)
            yield from piece(child.tail)

    def _formula(self, frame: Element) -> str:
        embedded = frame.find(_DRAW + "object")
        if embedded is None:
            return ""
        math = embedded.find(_MATH)
        part = f"{embedded.get(_LINK, '').removeprefix('./').rstrip('/')}/content.xml"
        if math is None and part in self._names:
            # A chart's part can be huge, and only its first lines tell it from a formula's.
            with self._archive.open(part) as stream:
                is_math = re.search(rb"<(?:\w+:)?math\b", stream.read(400))
            math = self._parse(part) if is_math else None
        return "" if math is None else math_text(math)

    def _look(self, name: str | None) -> dict[str, str]:
        if name not in self._looks:
            self._looks[name] = look = dict[str, str]()
            if (style := self._styles.get(name)) is not None:
                look |= self._look(style.get(_STYLE + "parent-style-name"))
                for properties in style.iterchildren(_STYLE + "text-properties"):
                    look |= {key.rpartition("}")[2]: value for key, value in properties.items()}
            look |= {"heading": ""} if _HEADING.fullmatch(name or "") else {}
        return self._looks[name]


def _is_picture(element: Element) -> bool:
    return bool(element.tag == _DRAW + "frame" and element.find(_DRAW + "text-box") is None)


def _alignment(look: dict[str, str]) -> str:
    position = look.get("text-position", "0")
    if position.startswith(("sub", "-")):
        return "subscript"
    return "" if position.startswith("0") else "superscript"
