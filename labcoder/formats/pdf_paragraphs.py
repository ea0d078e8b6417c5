"""Rebuilding paragraphs from a PDF's lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from labcoder.domain.documents import Language, Origin, Paragraph
from labcoder.formats.pdf_lines import Line
from labcoder.formats.word_symbols import visible_text
from labcoder.text.lexicon import is_word
from labcoder.text.lines import BULLET, NUMBERED, SENTENCE_END
from labcoder.text.sentence_words import LINKING_WORDS

_PAGE_NUMBER = re.compile(r"[-–] ?# ?[-–]|(?:page |seite |p\. ?)?#(?: ?(?:of|von|/) ?#)?")
_PAGED = re.compile(r"\b(?:page|seite) \d|^\W*\d+\W*$", re.IGNORECASE)
_MARKER = re.compile(r"[•◦▪‣·●○■□➢✓o*–\ue000-\uf8ff-]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)]")
_MARGIN = 0.13
"""The share of a page's height, at top and bottom, in which headers and footers stand."""


def without_furniture(pages: Sequence[tuple[float, list[Line]]]) -> tuple[list[list[Line]], int]:
    """Each page comes with its height. Returns the pages, and how many lines were dropped."""

    def edge(height: float, lines: list[Line]) -> dict[Line, tuple[str, int]]:
        """The outermost lines that a gap sets apart, with their wording and height."""
        found = {}
        for top in (True, False):
            outer = sorted(lines, key=lambda line: line.baseline, reverse=top)[:4]
            for count, (line, inner) in enumerate(zip(outer, [*outer[1:], None], strict=False), 1):
                place = line.baseline / height
                if not (place > 1 - _MARGIN if top else place < _MARGIN):
                    break
                outside = place > 0.925 if top else place < 0.07
                if outside or not inner or abs(line.baseline - inner.baseline) > 1.5 * line.size:
                    for own in outer[:count]:
                        wording = re.sub(r"\d+", "#", own.text.casefold())
                        found[own] = (
                            own.text if _is_content(own, lines) else wording,
                            round(own.baseline / 6),
                        )
        return found

    edges = [edge(height or 1, lines) for height, lines in pages]
    seen = Counter(key for own in edges for key in set(own.values()))
    # A header may differ on the first page, or between odd and even pages.
    often = max(2, len(pages) // 3)
    counting = Counter(
        own for page, lines in enumerate(edges) for line in lines for own in _counts(line, page)
    )
    kept = []
    for page, ((_, lines), own) in enumerate(zip(pages, edges, strict=True)):
        furniture = {
            line
            for line, key in own.items()
            if (seen[key] >= often and re.search(r"[^\W\d]", key[0]))
            or _PAGE_NUMBER.fullmatch(key[0])
            or (
                any(counting[count] > often for count in _counts(line, page))
                and not _is_content(line, lines)
            )
            or (len(pages) == 1 and _is_in_margin(line, *pages[0]))
        }
        kept.append([line for line in lines if line not in furniture])
    return kept, sum(len(lines) for _, lines in pages) - sum(map(len, kept))


def _is_content(line: Line, page: list[Line]) -> bool:
    """A sentence or a heading, which is furniture only if it repeats with the same numbers."""
    large = line.size > 1.12 * median(other.size for other in page)
    return bool(large or SENTENCE_END.search(line.text)) and not _PAGED.search(line.text)


def _is_in_margin(line: Line, height: float, lines: list[Line]) -> bool:
    """Nearer to the page's edge than any text is to its left edge, small, and no sentence."""
    margin, usual = min(other.left for other in lines), median(other.size for other in lines)
    outer = [o for o in lines if min(height - o.baseline, o.baseline) < min(0.8 * margin, 58)]
    apart = all(abs(o.baseline - line.baseline) > 1.5 * usual for o in set(lines) - set(outer))
    plain = line.size <= usual and not line.bold and not SENTENCE_END.search(line.text)
    return line in outer and len(outer) < len(lines) and apart and plain


def _counts(line: Line, page: int) -> set[tuple[int, int]]:
    """Equal for headers that change with the chapter, but begin or end with the page's number."""
    ends = re.findall(r"^\d{1,4}\b|\b\d{1,4}$", line.text)
    return {(int(number) - page, round(line.baseline / 6)) for number in ends}


def paragraphs(pages: Sequence[list[Line]], language: Language) -> Iterator[Paragraph]:
    lines = [line for page in pages for line in page]
    if not lines:
        return
    spelled = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).casefold()))
    layout = _Layout([_whole_cells(page, spelled, language) for page in pages])
    for block in layout.blocks():
        if layout.is_row(block[0]):
            yield from (Paragraph(cell, Origin.TABLE) for cell in block[0].cells)
            continue
        text = block[0].text
        for line in block[1:]:
            text = _joined(text, line.text, spelled, language)
        bullet = BULLET.match(text) or re.match(r"[➢✓□\ue000-\uf8ff] ?", text)
        text = visible_text(text[bullet.end() :] if bullet else text)
        heading = len(block) < 3 and layout.stands_out(block[0]) and not text.endswith(".")
        yield Paragraph(text, Origin.HEADING if heading else Origin.BODY)


def _whole_cells(page: list[Line], spelled: set[str], language: Language) -> list[Line]:
    """With the lines on which a row's last cell goes on joined to it."""
    lines = page[:1]
    for above, line in pairwise(page):
        row = lines[-1]
        celled = len(row.cells) - bool(_MARKER.fullmatch(row.cells[0])) > 1
        below = abs(line.left - row.last_left) < 0.3 * row.size and 0 < _step(above, line) < 1.45
        worded = " " in row.cells[-1] and not SENTENCE_END.search(row.text)
        if celled and below and worded and len(line.cells) == 1:
            cell = _joined(row.cells[-1], line.text, spelled, language)
            lines[-1] = replace(row, cells=(*row.cells[:-1], cell))
        else:
            lines.append(line)
    return lines


class _Layout:
    def __init__(self, pages: Sequence[list[Line]]) -> None:
        self._lines = [line for page in pages for line in page]
        sizes: Counter[tuple[float, bool]] = Counter()
        for line in self._lines:
            sizes[line.size, line.bold] += len(line.text)
        self._size, self._bold = sizes.most_common(1)[0][0]
        self._margins = {line: _right_margin(line, page) for page in pages for line in page}
        pairs = [(a, b) for a, b in pairwise(self._lines) if 0 < _step(a, b) < 3.2]
        inside = [_step(a, b) for a, b in pairs if b.text[:1].islower() and self._is_full(a, b)]
        steps = sorted(inside or [min((_step(a, b) for a, b in pairs), default=1.2)])
        self._spacing = max(steps[len(steps) // 2], 1.1)
        celled = [
            len(line.cells) - bool(_MARKER.fullmatch(line.cells[0])) > 1 for line in self._lines
        ]
        # One line with a gap is more often a tab or stretched type than a table.
        beside = zip([False, *celled], [*celled[1:], False], strict=False)
        self._rows = {
            line
            for line, own, others in zip(self._lines, celled, beside, strict=True)
            if own and any(others)
        }

    def is_row(self, line: Line) -> bool:
        return line in self._rows

    def stands_out(self, line: Line) -> bool:
        return line.size > 1.12 * self._size or (line.bold and not self._bold)

    def blocks(self) -> Iterator[list[Line]]:
        block = self._lines[:1]
        for line, following in pairwise(self._lines):
            if not self._runs_on(line, following, self._opens_item(block[0])):
                yield block
                block = []
            block.append(following)
        yield block

    def _runs_on(self, line: Line, following: Line, in_list: bool) -> bool:
        if self.is_row(line) or self.is_row(following):
            return False
        if abs(line.size - following.size) > 0.08 * line.size:
            return False
        ended, lower = SENTENCE_END.search(line.text), following.text[:1].islower()
        marked = len(following.cells) > 1 and _MARKER.fullmatch(following.cells[0])
        if marked or re.match(r"[•◦▪‣·●○■➢✓□\ue000-\uf8ff]", following.text):
            return False
        if line.bold != following.bold and not lower:
            return False
        step, full = _step(line, following), self._is_full(line, following)
        open_end = line.text.endswith((",", "-", "=")) or line.text.split()[-1] in LINKING_WORDS
        if BULLET.match(following.text) or NUMBERED.match(following.text):
            # Unless it is the “s.” of a measurement, or a minus sign.
            unfinished = open_end or not (ended or in_list or line.text.endswith(":"))
            return full and unfinished and step < 1.2 * self._spacing
        if step > 1.2 * self._spacing:
            return not ended and lower and (full or open_end)
        if step <= 0:  # a new page or column
            return not ended and (full or open_end)
        if ended and following.left > line.left + line.size and not in_list:
            return False
        return full or (not ended and open_end)

    def _is_full(self, line: Line, following: Line) -> bool:
        """Whether the next line's first word would not have fitted."""
        word = len(following.text.split()[0]) + 2
        width = (following.right - following.left) * word / (len(following.text) + 1)
        return line.right + 1.25 * width >= self._margins[line]

    @staticmethod
    def _opens_item(line: Line) -> bool:
        return bool(_MARKER.fullmatch(line.text.split()[0]))


def _step(line: Line, following: Line) -> float:
    return (line.baseline - following.baseline) / line.size


def _right_margin(line: Line, page: list[Line]) -> float:
    """Of the line's column. A page of short lines only is no narrow column."""
    near = sorted(
        (other for other in page[:300] if abs(other.left - line.left) < 5 * line.size),
        key=lambda other: other.right,
    )
    widest = near[-1 - len(near) // 10] if near else line
    wraps = len(widest.text) > 60 or (
        len(widest.text) > 25 and sum(other.text[:1].islower() for other in near) > len(near) / 3
    )
    return widest.right if wraps else widest.left + 36 * line.size


def _joined(text: str, following: str, spelled: set[str], language: Language) -> str:
    broken = re.search(r"([^\W_]+)([-\xad‐])$", text[-60:])
    rest = re.match(r"[^\W_]+", following)
    if not broken or not rest:
        return f"{text} {following}"
    head, tail = broken[1].casefold(), rest[0].casefold()
    if broken[2] == "\xad" or head + tail in spelled:
        return text[:-1] + following
    if tail in ("and", "or", "und", "oder", "bzw") and not is_word(head + tail, language):
        return f"{text} {following}"
    if f"{head}-{tail}" in spelled or not (head.isalpha() and rest[0].islower()) or len(head) < 2:
        return text + following
    two_words = min(len(head), len(tail)) > 2 and all(is_word(w, language) for w in (head, tail))
    # German compounds are written as one word.
    keeps = two_words and language is Language.ENGLISH and not is_word(head + tail, language)
    return text + following if keeps else text[:-1] + following
