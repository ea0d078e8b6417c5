"""Reading .txt and .md files."""

import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from labcoder.domain.documents import Origin, Paragraph, Reading
from labcoder.domain.errors import UserError
from labcoder.formats.files import File, read_bytes
from labcoder.text.lines import BULLET, join_wrapped

MAX_FILE_BYTES = 100_000_000

# Tabs, line and page breaks, escapes and the DOS end mark do occur in text files.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x1a\x1b\xad\u200b\ufeff]")  # colour codes first

_HEADING = re.compile(r"#{1,6} (?!of |[a-z]+ ?=)(.+)")  # "# of trials" is a count
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_LAYOUT = re.compile(r"[-=_*~|: ]{3,}|```\w*")
_RULE = re.compile(r"\|? ?:?-+:? ?(?:\| ?:?-+:? ?)+\|?")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w-]*:.*\n(?:[ -] .*\n)*)+---\n")
_MARKUP = (
    (re.compile(r"^(?: {0,3}>(?= |>|$))+", re.MULTILINE), ""),
    (re.compile(r"<!--[^<>]*-->|(?<=^[-*] )\[[ xX]\] ", re.MULTILINE), ""),
    (re.compile(r"<br ?/?>"), " "),
    (re.compile(r"!\[[^\[\]\n]*\]\([^()\n]*\)"), ""),
    (re.compile(r"\[([^\[\]\n]+)\]\((?:(?:https?:|#|\.)[^()\s]*|[^()\s]+\.[a-z]{2,4})\)"), r"\1"),
    (re.compile(r"(?<![\w*)])\*\*(?=[^\s*])([^*\n]+)(?<=\S)\*\*(?!\w)"), r"\1"),
    # Marks inside a word or between spaces are arithmetic or subscripts: m*g*h, v_0.
    (re.compile(r"(?<![\w*)])(\*{1,3}|_{1,2}|`)(?=[^\s*_])([^*_`\n]+)(?<=\S)\1(?!\w)"), r"\2"),
)


def read_text(path: File) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with \\n for every line end."""
    content = read_bytes(path, MAX_FILE_BYTES, "Split it into smaller files.")
    # With no sample to rate, the first encoding that fits every byte wins. The rating takes
    # short texts full of ±, ° and µ for noise, and then rejects them or prefers a garbled reading.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or _BINARY.search(str(match)):
        raise UserError(
            f"{path.name} is not text, or its encoding is unknown. "
            "Open it in the program that made it and save it as UTF-8 text."
        )
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read(path: File) -> Reading:
    """The paragraphs, headings and list items of a text or Markdown file."""
    text = _INVISIBLE.sub("", read_text(path))
    if path.suffix.lower() in {".md", ".markdown"}:
        text = _FRONT_MATTER.sub("", text)
        for markup, replacement in _MARKUP:
            text = markup.sub(replacement, text)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    return Reading([paragraph for paragraph in _paragraphs(lines) if paragraph.text])


def _paragraphs(lines: list[str]) -> Iterator[Paragraph]:
    prose, in_table = list[str](), False
    for index, line in enumerate(lines):
        ruled = index + 1 < len(lines) and bool(_RULE.fullmatch(lines[index + 1]))
        in_table = "|" in line and (in_table or ruled)
        if set_apart := _heading_or_cells(lines, index, in_table):
            yield from _prose(prose)
            yield from set_apart
            prose = []
        else:
            prose.append("" if _LAYOUT.fullmatch(line) else line)
    yield from _prose(prose)


def _heading_or_cells(lines: list[str], index: int, in_table: bool) -> list[Paragraph]:
    line = lines[index]
    if not line or _LAYOUT.fullmatch(line):
        return []
    if heading := _HEADING.fullmatch(line):
        return [Paragraph(heading[1].rstrip("# "), Origin.HEADING)]
    # Bars without a space inside them mark an absolute value.
    if in_table or (line.startswith("| ") and line.endswith(" |") and " | " in line):
        return [Paragraph(cell.strip(), Origin.TABLE) for cell in line.split("|")]
    underlined = index + 1 < len(lines) and _UNDERLINE.fullmatch(lines[index + 1])
    # Dashes under the last line of a paragraph are a separator.
    if underlined and not (index and lines[index - 1]) and not line.endswith("."):
        return [Paragraph(line, Origin.HEADING)]
    return []


def _prose(lines: list[str]) -> Iterator[Paragraph]:
    for text in join_wrapped(lines):
        bullet = BULLET.match(text)
        yield Paragraph(text[bullet.end() :] if bullet else text)
