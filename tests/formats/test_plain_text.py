import csv
import textwrap
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language, Origin, Paragraph
from labcoder.domain.errors import UserError
from labcoder.formats import plain_text
from labcoder.formats.document_files import read_file
from labcoder.formats.plain_text import read_text


def read_paragraphs(path):
    return read_file(path, Language.ENGLISH).paragraphs


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")

    def save(content, name="notes.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def texts(path):
    return [paragraph.text for paragraph in read_paragraphs(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "±",
        "µ",
        "Ü",
        "20 °C ± 1",
        "“ok”",
        "„Maß“ – 5 €",
        "coding: latin-1, don’t",
        "Größe " * 999,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_usual_encodings_are_read_however_short_the_text(save, text, encoding):
    assert read_text(save(text.encode(encoding))) == text


def test_big_endian_utf16_is_read(save):
    assert read_text(save("\ufeff5 µm".encode("utf-16-be"))) == "5 µm"


def test_one_windows_character_at_the_end_of_a_long_file_is_read(save):
    text = "plain words\n" * 5000 + "20 °C"
    assert read_text(save(text.encode("cp1252"))) == text


def test_line_ends_become_line_feeds(save):
    assert read_text(save("a\r\nb\rc\n")) == "a\nb\nc\n"


@pytest.mark.parametrize("junk", [b"PK\x03\x04\x14\x00", b"\x89PNG\r\n\x1a\n\0\0", b"\x81\x8d\x90"])
def test_binary_files_are_refused(save, junk):
    with pytest.raises(UserError, match=r"notes\.txt is not text.*UTF-8"):
        read_text(save(junk))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.txt cannot be opened"):
        read_text(tmp_path / "gone.txt")


def test_an_oversized_file_is_refused(save, monkeypatch):
    monkeypatch.setattr(plain_text, "MAX_FILE_BYTES", 3)
    with pytest.raises(UserError, match=r"notes\.txt is larger"):
        read_text(save("four"))


def test_a_blank_file_is_refused(save):
    with pytest.raises(UserError, match=r"notes\.txt holds no text"):
        read_paragraphs(save(" \n\n"))


@pytest.mark.parametrize(
    "lines",
    [
        ["We timed ten swings", "and divided by ten."],
        ["The two springs differed in only one obvious", "way: their length."],
        ["The spring was stiffer than the", "TA had told us."],
        ["Nach dem Umbau haben wir noch einmal alle fünf", "Massen an die Feder gehängt."],
        ["Den größten Ausschlag sahen wir erst beim", "2. Versuch."],
        ["Each drop of the stacked filters took approx.", "two seconds."],
        [
            "We hung the first mass on the spring and then",
            "waited until it had stopped moving up and down.",
            "Next we read the ruler.",
        ],
    ],
)
def test_wrapped_lines_are_rejoined(save, lines):
    assert texts(save("\n".join(lines))) == [" ".join(lines)]


@pytest.mark.parametrize(
    "lines",
    [
        ["We hung the first mass on the long spring.", "We read the ruler from straight ahead."],
        ["clamp slipped twice during the first long run", "redid everything after lunch"],
        ["Results", "Both springs were linear."],
        ["Part two, in which the amplitude is varied", "We began at ten degrees."],
        ["Readings", "t = 1.2 s", "x = 0.4 m."],
        ["Our plan:", "1. level the track", "2. push the cart."],
    ],
)
def test_separate_lines_stay_apart(save, lines):
    assert texts(save("\n".join(lines))) == lines


def test_bullets_stay_apart_and_lose_their_marks(save):
    path = save("- tape the clamp to\n  the table\n* zero it\n•wait\n\n-3 N was the offset")
    assert texts(path) == ["tape the clamp to the table", "zero it", "wait", "-3 N was the offset"]


def test_markdown_headings_and_tables_have_their_origin(save):
    path = save("## Aim ##\nfind k\n\nData\n====\n| m | x |\n|---|---|\n# of runs: 3", "a.md")
    assert read_paragraphs(path) == [
        Paragraph("Aim", Origin.HEADING),
        Paragraph("find k"),
        Paragraph("Data", Origin.HEADING),
        Paragraph("m", Origin.TABLE),
        Paragraph("x", Origin.TABLE),
        Paragraph("# of runs: 3"),
    ]


def test_markdown_markup_goes_but_arithmetic_stays(save):
    source = "---\ntitle: x\n---\n> **So** m*g*h and v_0 [fit](https://a.org) _well_.![p](p.png)"
    assert texts(save(source, "a.md")) == ["So m*g*h and v_0 fit well."]


def test_terminal_colours_and_soft_hyphens_are_dropped(save):
    assert texts(save("\x1b[32mPen\xaddulum\x1b[0m")) == ["Pendulum"]


@given(st.text("abT1 äµ±.,:?\n\t").filter(lambda text: text.strip(" :\n\t")))
def test_no_word_is_lost(save, text):
    text = text.replace(":", "a:")  # a line of colons alone is a separator
    assert " ".join(texts(save(text))).split() == text.split()


@given(st.binary(), st.sampled_from(["a.txt", "a.md"]))
def test_any_bytes_give_paragraphs_or_a_user_error(save, content, name):
    with suppress(UserError):
        assert read_paragraphs(save(content, name))


def test_real_german_answers_survive_wrapping(save, real_data):
    with (real_data / "saf" / "answers_de.csv").open(encoding="utf-8", newline="") as file:
        answers = [" ".join(row["text"].split()) for row in csv.DictReader(file)]
    sentences = {text for text in answers if len(text) > 100 and text.find(".") == len(text) - 1}
    wrapped = "\n\n".join(textwrap.fill(text, 72, break_on_hyphens=False) for text in sentences)
    assert len(sentences & set(texts(save(wrapped)))) >= 0.95 * len(sentences) > 0


@pytest.mark.parametrize("table", ["|m|x|\n|-|-|\n|1|2|", "m | x\n--|:--\n1 | 2"])
def test_a_markdown_table_needs_no_spaces_or_outer_bars(save, table):
    assert read_paragraphs(save(table, "a.md")) == [Paragraph(c, Origin.TABLE) for c in "mx12"]


@pytest.mark.parametrize("line", ["|x| < 3 | so |y|", "# trials = 10"])
def test_notation_is_no_markup(save, line):
    assert read_paragraphs(save(line)) == [Paragraph(line)]


def test_markdown_comments_ticks_and_file_links_go(save):
    source = "- [x] **See v_0** in [the sheet](data.csv).<!-- ask Ada -->"
    assert texts(save(source, "a.md")) == ["See v_0 in the sheet."]
