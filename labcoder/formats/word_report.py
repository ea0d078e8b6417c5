"""Writing a Word file of headings, paragraphs, figures and tables.

python-docx is slow to import, and the window needs only the records here until a report is written.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from labcoder.domain.tables import Table, shown

TEXT_WIDTH = 178
"""Millimetres."""
_MARGIN = 16
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    """0 is the title."""


@dataclass(frozen=True)
class Text:
    text: str
    lead: str = ""
    """In bold, before the text."""


@dataclass(frozen=True)
class Picture:
    png: bytes
    millimetres: int
    caption: str


@dataclass(frozen=True)
class Listing:
    table: Table
    caption: str


Block = Heading | Text | Picture | Listing


def word_file(blocks: Sequence[Block]) -> bytes:
    import docx
    from docx.shared import Mm

    document = docx.Document()
    _set_up(document)
    figures = tables = 0
    for block in blocks:
        match block:
            case Heading():
                document.add_heading(_clean(block.text), block.level)
            case Text():
                _paragraph(document, block.lead, block.text)
            case Picture():
                figures += 1
                document.add_picture(io.BytesIO(block.png), Mm(min(block.millimetres, TEXT_WIDTH)))
                document.paragraphs[-1].paragraph_format.keep_with_next = True
                _paragraph(document, f"Figure {figures}.", block.caption, "Caption")
            case Listing():
                tables += 1
                caption = _paragraph(document, f"Table {tables}.", block.caption, "Caption")
                caption.paragraph_format.keep_with_next = True
                _table(document, block.table)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _set_up(document: Any) -> None:
    from docx.enum.section import WD_ORIENT
    from docx.shared import Mm, Pt, RGBColor

    about = document.core_properties
    about.author = about.comments = about.last_modified_by = ""
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = WD_ORIENT.PORTRAIT, Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(_MARGIN)
    page.top_margin = page.bottom_margin = Mm(20)
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    styles["Normal"].paragraph_format.space_after = Pt(6)
    styles["Caption"].font.bold, styles["Caption"].font.size = False, Pt(9)
    for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Caption"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
    cell = styles.add_style("Table text", styles["Normal"].type)
    cell.base_style, cell.font.size, cell.paragraph_format.space_after = styles["Normal"], Pt(8), 0


def _paragraph(document: Any, lead: str, text: str, style: str = "Normal") -> Any:
    paragraph = document.add_paragraph(style=style)
    if lead:
        paragraph.add_run(f"{_clean(lead)} ").bold = True
    paragraph.add_run(_clean(text))
    return paragraph


def _table(document: Any, table: Table) -> None:
    from docx.shared import Mm

    texts = [[_clean(shown(cell)) for cell in row] for row in (table.header, *table.rows)]
    # Wide enough for a column's longest word, and wider for one that holds much.
    wishes = [
        2
        + max(len(word) for text in own for word in ("x", *text.split(" ")))
        + min(max(map(len, own[1:] or [""])), 40) / 4
        for own in zip(*texts, strict=True)
    ]
    grid = document.add_table(0, len(table.header), "Table Grid")
    grid.autofit, style = False, document.styles["Table text"]
    widths = [Mm(TEXT_WIDTH * wish / sum(wishes)) for wish in wishes]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for index, row in enumerate(texts):
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.style = style
            paragraph.paragraph_format.keep_with_next = index < min(len(texts) - 1, 12)
            paragraph.add_run(text).bold = not index
    document.add_paragraph(style=style)


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)
