"""The lines of a PDF's pages, with where they stand and how large they are."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from labcoder.formats.word_symbols import SCRIPTS, in_font

_LINE_END_HYPHENS = {0x02: "-", 0xFFFE: "-"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    after_space: bool
    number: int


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    """More than one where wide gaps part the line, as in a table."""
    left: float
    right: float
    baseline: float
    """In points above the page's lower edge."""
    size: float
    bold: bool
    last_left: float
    """Where its last cell starts."""

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def page_lines(text_page: Any) -> list[Line]:
    """In the order in which the page draws them, which is nearly always the reading order."""
    lines, current = [], list[_Glyph]()
    anchor = None
    for glyph in _glyphs(text_page):
        if anchor and _starts_line(anchor, current[-1], glyph):
            lines.append(_line(current, text_page))
            current, anchor = [], None
        current.append(glyph)
        anchor = glyph if not anchor or glyph.size > anchor.size else anchor
    return [*lines, _line(current, text_page)] if current else lines


def _glyphs(text_page: Any) -> Iterator[_Glyph]:
    import pypdfium2.raw as pdfium

    page, after_space = text_page.raw, False
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    for number in range(pdfium.FPDFText_CountChars(page)):
        code = pdfium.FPDFText_GetUnicode(page, number)
        text = _LINE_END_HYPHENS.get(code) or (chr(code) if 9 <= code <= 0x10FFFF else "")
        if not text or text.isspace():
            # The breaks that pdfium adds also fall before and after exponents.
            after_space |= bool(text) and text not in "\r\n"
            continue
        pdfium.FPDFText_GetCharOrigin(page, number, x, y)
        pdfium.FPDFText_GetLooseCharBox(page, number, box)
        pdfium.FPDFText_GetMatrix(page, number, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(page, number)) * math.hypot(matrix.c, matrix.d)
        # Text that is turned, as on a chart's axis or a landscape page, is measured along itself.
        length = math.hypot(matrix.a, matrix.b) or 1
        along, up = matrix.a / length, matrix.b / length
        left = x.value * along + y.value * up
        width = abs((box.right - box.left) * along) + abs((box.top - box.bottom) * up)
        baseline = y.value * along - x.value * up
        if math.isfinite(left + width + baseline + size):
            yield _Glyph(text, left, left + width, baseline, size or 1, after_space, number)
        after_space = False


def _starts_line(anchor: _Glyph, previous: _Glyph, glyph: _Glyph) -> bool:
    size = max(anchor.size, glyph.size)
    return (
        abs(glyph.baseline - anchor.baseline) > 0.7 * size or glyph.left < previous.left - 3 * size
    )


def _line(glyphs: list[_Glyph], text_page: Any) -> Line:
    size = Counter(round(glyph.size, 1) for glyph in glyphs).most_common(1)[0][0] or 1
    full = [glyph for glyph in glyphs if glyph.size > 0.85 * size] or glyphs
    baseline = full[len(full) // 2].baseline
    pieces = [(_alignment(glyphs[0], size, baseline), glyphs[0].text)]
    last_left = glyphs[0].left
    for previous, glyph in pairwise(glyphs):
        gap = glyph.left - previous.right
        if glyph.after_space or gap > 0.22 * size:
            pieces.append(("", "\t" if gap > 1.6 * size else " "))
            last_left = glyph.left if pieces[-1][1] == "\t" else last_left
        pieces.append((_alignment(glyph, size, baseline), glyph.text))
    spans = groupby(pieces, lambda piece: piece[0])
    text = "".join(SCRIPTS.get(at, str)("".join(own for _, own in span)) for at, span in spans)
    # Characters beyond the basic plane, such as italic variables, arrive in two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = "".join(in_font(c, "Symbol") if "\uf020" <= c <= "\uf0ff" else c for c in text)
    bold = all(_is_bold(text_page, full[place].number) for place in (0, len(full) // 2, -1))
    cells = tuple(text.translate(_LIGATURES).split("\t"))
    return Line(cells, glyphs[0].left, glyphs[-1].right, baseline, size, bold, last_left)


def _alignment(glyph: _Glyph, size: float, baseline: float) -> str:
    rise = (glyph.baseline - baseline) / size
    if glyph.size > 0.85 * size or -0.03 < rise < 0.15:
        return ""
    return "superscript" if rise > 0 else "subscript"


def _is_bold(text_page: Any, number: int) -> bool:
    import pypdfium2.raw as pdfium

    name = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(text_page.raw, number, name, len(name), None)
    return b"bold" in name.value.lower() or b"CMBX" in name.value
