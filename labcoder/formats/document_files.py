"""Reading files as documents of sentences."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from labcoder.domain.documents import Language, Reading
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewDocument, NewSegment
from labcoder.domain.progress import OnProgress
from labcoder.formats import open_document, pdf, plain_text, web_page, word
from labcoder.formats.files import File
from labcoder.formats.finding import Found, submitter
from labcoder.formats.grids import DELIMITED, WORKBOOKS
from labcoder.text.sentences import split_sentences

MAX_CHARACTERS = 5_000_000

_READERS = {
    **dict.fromkeys((".docx", ".docm", ".dotx", ".doc"), word.read),
    ".odt": open_document.read,
    **dict.fromkeys((".txt", ".md", ".markdown"), plain_text.read),
    **dict.fromkeys((".html", ".htm"), web_page.read),
}
TEXT_SUFFIXES = (*_READERS, ".pdf")
SUFFIXES = (*TEXT_SUFFIXES, *DELIMITED, *WORKBOOKS, ".zip")
_ADVICE = {
    ".pages": "is a Pages file. In Pages, export it to Word.",
    ".numbers": "is a Numbers file. In Numbers, export it to Excel.",
    ".gdoc": "is only a link to Google Docs. Download the document as Word (.docx).",
    ".gsheet": "is only a link to Google Sheets. Download the table as Excel (.xlsx).",
    **dict.fromkeys(
        (".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff", ".gif"),
        "is a picture, and text in pictures cannot be read. Get a typed copy of it.",
    ),
}
_COPY = re.compile(r"(?: ?\(\d+\)|(?: -)? (?:copy|kopie)(?: \d+)?)+$", re.IGNORECASE)


def identity(source: str) -> str:
    """Equal for a file and its copies, and different for students whose files have one name."""
    return f"{submitter(source)}/{_COPY.sub('', PurePosixPath(source).stem)}".casefold()


def read_documents(files: Sequence[Found], language: Language, on_progress: OnProgress) -> Batch:
    """A file that cannot be read is reported and does not stop the others."""
    documents, failures = [], []
    for done, file in enumerate(files):
        on_progress(done / len(files))
        try:
            documents.append(_read_document(file, language))
        except UserError as error:
            failures.append(file.failure(error))
    return Batch(tuple(documents), failures=tuple(failures))


def read_file(file: File, language: Language) -> Reading:
    suffix = file.suffix.lower()
    if suffix not in TEXT_SUFFIXES:
        usual = (
            "is a kind of file that labcoder does not read. Save it as a Word (.docx), PDF or "
            "text file, or as an xlsx or CSV table."
        )
        raise UserError(f"{file.name} {_ADVICE.get(suffix, usual)}")
    reading = pdf.read(file, language) if suffix == ".pdf" else _READERS[suffix](file)
    if not any(paragraph.text.strip() for paragraph in reading.paragraphs):
        raise UserError(
            f"{file.name} holds no text; text in pictures cannot be read. "
            "Leave it out, or get a typed copy of it."
        )
    if sum(len(paragraph.text) for paragraph in reading.paragraphs) > MAX_CHARACTERS:
        raise UserError(
            f"{file.name} holds more than {MAX_CHARACTERS:,} characters, too many for one "
            "document. Split it, or save it as CSV if it is a table."
        )
    return reading


def _read_document(file: Found, language: Language) -> NewDocument:
    reading = read_file(file.path, language)
    segments = tuple(
        NewSegment(sentence, number, paragraph.origin)
        for number, paragraph in enumerate(reading.paragraphs)
        for sentence in split_sentences(paragraph.text, language)
    )
    name = PurePosixPath(file.source).stem
    return NewDocument(name, file.source, segments, from_file=True, left_out=reading.left_out)
