"""Reading the text of a PDF. Text in pictures, and so a scan, is not read."""

from contextlib import closing
from typing import Any

from labcoder.domain.documents import Language, Reading, left_out
from labcoder.domain.errors import UserError
from labcoder.formats.files import File, read_bytes
from labcoder.formats.pdf_lines import Line, page_lines
from labcoder.formats.pdf_paragraphs import paragraphs, without_furniture

MAX_FILE_BYTES = 500_000_000
MAX_PAGES = 1_000
MAX_CHARACTERS = 3_000_000


def read(file: File, language: Language) -> Reading:
    import pypdfium2

    content = read_bytes(file, MAX_FILE_BYTES, "Save a copy without its pictures.")
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            pages, pictures = _pages(file.name, document)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UserError(
                f"{file.name} is password-protected. Save a copy without the password."
            ) from None
        raise UserError(f"{file.name} is damaged or is not a PDF. Get a new copy of it.") from None
    kept, furniture = without_furniture(pages)
    scanned = [number for number, own in zip(pictures, kept, strict=True) if number and not own]
    if scanned and not any(kept):
        raise UserError(
            f"{file.name} is a scan: its pages are pictures, with no text to read. Get a typed "
            "copy of it, or run it through text recognition (OCR) first."
        )
    omitted = {
        "scanned page": len(scanned),
        "picture": sum(pictures) - sum(scanned),
        "header or footer line": furniture,
    }
    return Reading(list(paragraphs(kept, language)), left_out(omitted))


def _pages(name: str, document: Any) -> tuple[list[tuple[float, list[Line]]], list[int]]:
    """Each page's height and lines, and its number of pictures."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    too_long = UserError(
        f"{name} has more than {MAX_PAGES:,} pages or {MAX_CHARACTERS:,} characters. "
        "Split it into one file for each document."
    )
    if len(document) > MAX_PAGES:
        raise too_long
    pages, pictures, characters = [], [], 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            characters += text_page.count_chars()
            if characters > MAX_CHARACTERS:
                raise too_long
            lines = [line for line in page_lines(text_page) if line.text.strip()]
            pages.append((page.get_height(), lines))
            pictures.append(sum(1 for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])))
    return pages, pictures
