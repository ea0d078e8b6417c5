"""Reading .html, in which Canvas and Moodle save what students typed into a text box."""

import re
from collections.abc import Iterator

from labcoder.domain.documents import Origin, Paragraph, Reading, left_out
from labcoder.domain.errors import UserError
from labcoder.formats.files import File
from labcoder.formats.math_markup import math_text
from labcoder.formats.plain_text import read_text
from labcoder.formats.word_package import Element
from labcoder.formats.word_symbols import lowered, raised, visible_text
from labcoder.text.lines import join_wrapped

_UNSEEN = {"head", "script", "style", "del", "template", "noscript"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("p", "div", "li", "ul", "ol", "dd", "dt", "pre", "blockquote", "section", "article"),
    *("table", "tr", "td", "th", "caption", "figcaption", "hr", "body"),
}
_EQUATION = "data-equation-content"
"""Canvas draws an equation as a picture, and keeps its LaTeX here."""
_SCRIPTS = {"sup": raised, "sub": lowered}


def read(file: File) -> Reading:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(read_text(file).encode(), parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise UserError(f"{file.name} is damaged, or nested too deeply. Save it as a Word file.")
    if page is None:
        return Reading([])
    paragraphs, text = [], ""
    for piece in _pieces(page, Origin.BODY):
        if isinstance(piece, Origin):
            paragraphs += [Paragraph(line, piece) for line in join_wrapped(text.split("\n"))]
        text = "" if isinstance(piece, Origin) else text + visible_text(piece)
    pictures = sum(not image.get(_EQUATION) for image in page.iter("img"))
    return Reading(paragraphs, left_out({"picture": pictures}))


def _pieces(element: Element, origin: Origin) -> Iterator[str | Origin]:
    """Text, and at the end of each paragraph its origin."""
    tag, style = element.tag, element.get("style", "")
    if tag in _UNSEEN or element.get("hidden") is not None or re.search(r"display: *none", style):
        return
    if equation := element.get(_EQUATION):
        yield equation
        return
    if tag in _SCRIPTS or tag == "math":
        yield _SCRIPTS[tag]("".join(element.itertext())) if tag != "math" else math_text(element)
        return
    inner = Origin.HEADING if tag in _HEADINGS else Origin.TABLE if tag == "table" else origin
    inner = origin.around(inner)
    if tag in _BLOCKS:
        yield origin
    yield "\n" if tag == "br" else _spaced(element.text, tag)
    for child in element:
        yield from _pieces(child, inner)
        yield _spaced(child.tail, tag)
    if tag in _BLOCKS or tag == "html":
        yield inner


def _spaced(text: str | None, within: str) -> str:
    return (text or "") if within == "pre" else (text or "").replace("\n", " ")
