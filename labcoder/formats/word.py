"""Reading a .docx file as a reader sees it with all tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from labcoder.domain.documents import Origin, Paragraph, Reading, left_out
from labcoder.domain.errors import UserError
from labcoder.formats.files import File
from labcoder.formats.word_equations import equation_text
from labcoder.formats.word_package import Element, M, Parts, W, load_parts
from labcoder.formats.word_styles import Look, Styles, setting
from labcoder.formats.word_symbols import SCRIPTS, in_font, visible_text
from labcoder.text.lines import join_wrapped

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_REMOVED = (W + "del", W + "moveFrom")
_UNSEEN = {*_REMOVED, *(W + tag for tag in ("pPr", "rPr", "tcPr", "sdtPr", "rt"))}
_CHARACTERS = {
    W + "tab": " ",
    W + "ptab": " ",
    W + "br": "\n",
    W + "cr": "\n",
    W + "noBreakHyphen": "-",
}
_NOTES = {W + "footnoteReference": W + "footnote", W + "endnoteReference": W + "endnote"}
_EQUATIONS = {M + "oMath", M + "oMathPara"}
_RUN_CONTENT = {W + "t", W + "sym", W + "fldChar", W + "txbxContent", *_CHARACTERS, *_NOTES}
_OMITTED = {
    "{*}pic": "picture",
    "{*}chart": "chart",
    "{*}relIds": "SmartArt diagram",
    "{*}OLEObject": "old equation or other embedded object",
    W + "commentReference": "comment",
}


def read(path: File) -> Reading:
    """In reading order. A text box follows the paragraph it is anchored in; notes come last."""
    parts = load_parts(path)
    if parts.body.find(f".//{W}altChunk") is not None:
        raise UserError(
            f"{path.name} holds imported text that Word has not converted yet. "
            "Open it in Word and save it again as .docx."
        )
    omitted = {noun: len(parts.body.findall(f".//{tag}")) for tag, noun in _OMITTED.items()}
    return Reading(list(_Reader(parts).paragraphs()), left_out(omitted))


@dataclass
class _Draft:
    """A paragraph while its runs are collected."""

    pieces: list[tuple[str, str]] = field(default_factory=list)
    """Vertical alignment and text."""
    text_boxes: list[Element] = field(default_factory=list)
    in_field_code: list[bool] = field(default_factory=list)
    """For each open field, whether its result is still to come."""

    def text(self) -> str:
        # Word cuts runs anywhere, also in the middle of an exponent.
        spans = groupby(self.pieces, lambda piece: piece[0])
        text = "".join(
            SCRIPTS.get(alignment, str)("".join(text for _, text in span))
            for alignment, span in spans
        )
        return visible_text(text)

    def pass_field_mark(self, kind: str | None) -> None:
        if kind == "begin":
            self.in_field_code.append(True)
        elif self.in_field_code:
            self.in_field_code[-1:] = [False] if kind == "separate" else []


class _Reader:
    def __init__(self, parts: Parts) -> None:
        self._body = parts.body
        self._styles = Styles(parts.styles)
        self._uncited = {
            (note.tag, note.get(W + "id")): note
            for part in (parts.footnotes, parts.endnotes)
            if part is not None
            for note in part
        }
        self._cited: list[Element] = []

    def paragraphs(self) -> Iterator[Paragraph]:
        yield from self._blocks(self._body, Origin.BODY)
        for note in self._cited:
            yield from self._blocks(note, Origin.FOOTNOTE)

    def _blocks(self, container: Element, origin: Origin) -> Iterator[Paragraph]:
        draft = _Draft()
        for block in _visible(container, {W + "p", W + "tc"}):
            if block.tag == W + "tc":
                yield from self._finish(draft, origin)
                if not _is_covered(block):
                    yield from self._blocks(block, origin.around(Origin.TABLE))
                draft = _Draft()
                continue
            properties = block.find(W + "pPr")
            self._collect(block, setting(properties, "pStyle"), draft)
            # Where its mark is deleted, a paragraph runs on into the next.
            if not any(block.find(f"{W}pPr/{W}rPr/{tag}") is not None for tag in _REMOVED):
                yield from self._finish(draft, origin, self._styles.is_heading(properties))
                draft = _Draft()
        yield from self._finish(draft, origin)

    def _finish(self, draft: _Draft, origin: Origin, heading: bool = False) -> Iterator[Paragraph]:
        for text in join_wrapped(draft.text().split("\n")):
            yield Paragraph(text, origin.around(Origin.HEADING) if heading else origin)
        for box in draft.text_boxes:
            yield from self._blocks(box, origin.around(Origin.TEXT_BOX))

    def _collect(self, parent: Element, style: str | None, draft: _Draft) -> None:
        for run in _visible(parent, {W + "r", *_EQUATIONS}):
            if run.tag in _EQUATIONS:
                draft.pieces.append(("baseline", equation_text(run)))
            else:
                self._collect_run(run, self._styles.look(run, style), draft)

    def _collect_run(self, run: Element, look: Look, draft: _Draft) -> None:
        for item in _visible(run, _RUN_CONTENT):
            if item.tag == W + "fldChar":
                draft.pass_field_mark(item.get(W + "fldCharType"))
            elif look.hidden or any(draft.in_field_code):
                continue
            elif item.tag == W + "txbxContent":
                draft.text_boxes.append(item)
            elif item.tag in _NOTES:
                note = self._uncited.pop((_NOTES[item.tag], item.get(W + "id")), None)
                self._cited += [] if note is None else [note]
            elif item.tag in _CHARACTERS:
                draft.pieces.append(("baseline", _CHARACTERS[item.tag]))
            else:
                draft.pieces.append((look.alignment, _characters(item, look.font)))


def _visible(parent: Element, tags: set[str]) -> Iterator[Element]:
    """The outermost elements with these tags, through any wrappers: links, insertions, controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag == _ALTERNATIVES:
            # The same thing drawn for new and for old versions of Word.
            readable = (choice for choice in child if _has_text(choice))
            yield from _visible(next(readable, ()), tags)
        elif child.tag not in _UNSEEN and not _is_left_out(child):
            yield from _visible(child, tags)


def _has_text(element: Element) -> bool:
    return next(element.iter(W + "t", W + "sym", M + "t"), None) is not None


def _is_left_out(element: Element) -> bool:
    """A deleted table row, or a content control that still shows its prompt."""
    if element.tag == W + "tr":
        return element.find(f"{W}trPr/{W}del") is not None
    return element.tag == W + "sdt" and element.find(f"{W}sdtPr/{W}showingPlcHdr") is not None


def _is_covered(cell: Element) -> bool:
    """Whether a cell is deleted, or merged into a neighbour that is shown in its place."""
    properties = cell.find(W + "tcPr")
    states = (setting(properties, tag) for tag in ("vMerge", "hMerge", "cellDel"))
    return any(state in {"", "continue"} for state in states)


def _characters(item: Element, font: str) -> str:
    if item.tag == W + "t":
        # Only a break element ends a line; Word shows a line feed in the XML as a space.
        return in_font((item.text or "").replace("\n", " "), font)
    code = item.get(W + "char", "")
    if not re.fullmatch(r"(?![dD][89a-fA-F]..)[0-9a-fA-F]{2,4}", code):
        return ""
    return in_font(chr(max(int(code, 16), ord(" "))), item.get(W + "font", font))
