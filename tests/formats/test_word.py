import io
import json
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language, Origin, Paragraph
from labcoder.domain.errors import UserError
from labcoder.formats import word_package
from labcoder.formats.document_files import read_file

SCHEMAS = "http://schemas.openxmlformats.org"
USUAL = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
)
STRICT = (
    'xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main" '
    'xmlns:m="http://purl.oclc.org/ooxml/officeDocument/math"'
)
OLD_CONTAINER = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


def w(tag, *children, prefix="w", **attributes):
    written = "".join(f' {prefix}:{name}="{value}"' for name, value in attributes.items())
    return f"<{prefix}:{tag}{written}>{''.join(children)}</{prefix}:{tag}>"


def m(tag, *children, **attributes):
    children = [
        child if child.startswith("<") else f"<m:r><m:t>{child}</m:t></m:r>" for child in children
    ]
    return w(tag, *children, prefix="m", **attributes)


def run(text, *properties):
    return w("r", w("rPr", *properties), f'<w:t xml:space="preserve">{text}</w:t>')


def p(text, *properties):
    return w("p", w("pPr", *properties), run(text))


def row(*cells):
    return w("tr", *(w("tc", cell) for cell in cells))


def field(code, result):
    begin, separate, end = (
        w("r", w("fldChar", fldCharType=k)) for k in ("begin", "separate", "end")
    )
    return begin + code + separate + result + end


def archive(body, namespaces=USUAL, **parts):
    def links(targets):
        items = (f'<Relationship Type="x/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{''.join(items)}</Relationships>"

    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as file:
        file.writestr("_rels/.rels", links({"officeDocument": "/word/main.xml"}))
        targets = {kind: f"{kind}.xml" for kind in parts} | {"image": "missing.png"}
        file.writestr("word/_rels/main.xml.rels", links(targets))
        for kind, xml in (parts | {"main": w("body", body)}).items():
            file.writestr(f"word/{kind}.xml", f"<w:part {namespaces}>{xml}</w:part>")
    return buffer.getvalue()


def read_paragraphs(path):
    return read_file(path, Language.ENGLISH).paragraphs


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("word") / "notes.docx"

    def read(content, **parts):
        path.write_bytes(content if isinstance(content, bytes) else archive(content, **parts))
        return read_paragraphs(path)

    return read


RAISED = w("vertAlign", val="superscript")
LOWERED = w("vertAlign", val="subscript")
INLINE = {
    "tracked changes": ("new", w("del", run("old")), w("ins", run("new"), w("del", run("er")))),
    "moves": ("b a", w("moveFrom", run("a ")), run("b"), w("moveTo", run(" a"))),
    "hidden": ("seen", run("secret", w("vanish")), run("seen", w("vanish", val="0"))),
    "wrappers": (
        "abcd",
        *(w(tag, run(text)) for tag, text in (("hyperlink", "a"), ("smartTag", "b"))),
        w("fldSimple", run("c")),
        w("sdt", w("sdtContent", run("d"))),
    ),
    "prompt": (
        "a",
        run("a"),
        w("sdt", w("sdtPr", w("showingPlcHdr")), w("sdtContent", run("Type"))),
    ),
    "nested fields": ("7", field(w("r", w("instrText", "IF")) + field("", run("1")), run("7"))),
    "tab": (
        "a b-c",
        run("a"),
        w("r", w("tab")),
        run("b\xad"),
        w("r", w("noBreakHyphen")),
        run("c"),
    ),
    "exponent": ("4.6x10⁻⁴ m", run("4.6x10"), run("-", RAISED), run("4 ", RAISED), run("m")),
    "long exponent": ("e^(-t/2)", run("e"), run("-", RAISED), run("t/2", RAISED)),
    "subscripts": ("H₂ v_max.", run("H"), run("2", LOWERED), run(" v"), run("max.", LOWERED)),
    "ordinal and degree": ("2nd 5°", run("2"), run("nd", RAISED), run(" 5"), run("o", RAISED)),
    "symbol font": (
        "Δθ±→",
        run("D\uf071", w("rFonts", ascii="Symbol")),
        w("r", w("sym", font="Symbol", char="F0B1"), w("sym", font="Wingdings", char="F0E0")),
        w("r", w("sym", font="Webdings", char="F021"), w("sym", font="Arial", char="D800")),
    ),
}
EQUATIONS = {
    "Q/C": m("f", m("num", "Q"), m("den", "C")),
    "(a+b)/(2c)": m("f", m("num", "a+b"), m("den", "2c")),
    "1/2 mv²": m("f", m("num", "1"), m("den", "2"))
    + m("e", "m", m("sSup", m("e", "v"), m("sup", "2"))),
    "√(L/g)": m("rad", m("deg"), m("e", m("f", m("num", "L"), m("den", "g")))),
    "∑_(i=1)^n x": m(
        "nary", m("naryPr", m("chr", val="∑")), m("sub", "i=1"), m("sup", "n"), m("e", "x")
    ),
    "sin(θ)": m("func", m("fName", "sin"), m("e", "θ")),
    "[x)": m("d", m("dPr", m("begChr", val="[")), m("e", "x")),
    "a, b; c": m("m", m("mr", m("e", "a"), m("e", "b")), m("mr", m("e", "c"))),
    "y": m("e", w("del", m("e", "x")), "y"),
}


@pytest.mark.parametrize("case", INLINE)
def test_a_paragraph_reads_as_it_is_shown(read, case):
    expected, *runs = INLINE[case]
    assert read(w("p", *runs)) == [Paragraph(expected)]


@pytest.mark.parametrize("expected", EQUATIONS)
def test_equations_keep_their_meaning(read, expected):
    assert read(w("p", run("So "), m("oMath", EQUATIONS[expected]))) == [
        Paragraph(f"So {expected}")
    ]


def test_strict_ooxml_is_read(read):
    body = w("p", run("U="), m("oMath", EQUATIONS["Q/C"]))
    assert read(body, namespaces=STRICT) == [Paragraph("U=Q/C")]


def test_a_line_break_starts_a_paragraph_unless_the_sentence_goes_on(read):
    lines = w("r", w("br")).join(map(run, ["Setup", "We taped it", "to the desk."]))
    assert read(w("p", lines)) == [Paragraph("Setup"), Paragraph("We taped it to the desk.")]


def test_a_deleted_paragraph_mark_joins_its_neighbours(read):
    assert read(p("It ", w("rPr", w("del"))) + p("fell.")) == [Paragraph("It fell.")]


def test_tables_are_read_cell_by_cell_without_covered_or_deleted_cells(read):
    table = w(
        "tbl",
        row(w("tcPr", w("vMerge", val="restart")) + p("a"), w("tbl", row(p("b"))) + p("c")),
        row(w("tcPr", w("vMerge")) + p("covered"), p("d")),
        w("tr", w("trPr", w("del")), w("tc", p("deleted"))),
    )
    cells = [Paragraph(text, Origin.TABLE) for text in "abcd"]
    assert read(p("before") + table + p("after")) == [
        Paragraph("before"),
        *cells,
        Paragraph("after"),
    ]


def test_a_text_box_is_read_once_after_its_paragraph(read):
    box = w("txbxContent", p("boxed"))
    both = w("Choice", box, prefix="mc") + w("Fallback", box, prefix="mc")
    body = w("p", run("It "), w("r", w("AlternateContent", both, prefix="mc")), run("fell."))
    assert read(body) == [Paragraph("It fell."), Paragraph("boxed", Origin.TEXT_BOX)]


def test_only_cited_notes_are_read_and_they_come_last(read):
    cite = [w("r", w("footnoteReference", id=1)), w("r", w("endnoteReference", id=1))]
    body = w("p", run("a"), *cite, w("del", w("r", w("footnoteReference", id=2)))) + p("b")
    footnotes = w("footnote", p("foot"), id=1) + w("footnote", p("deleted"), id=2)
    assert read(body, footnotes=footnotes, endnotes=w("endnote", p("end"), id=1)) == [
        Paragraph("a"),
        Paragraph("b"),
        Paragraph("foot", Origin.FOOTNOTE),
        Paragraph("end", Origin.FOOTNOTE),
    ]


def test_styles_make_headings_and_hide_text_in_any_language(read):
    styles = (
        w("style", w("name", val="Title"), styleId="Titel")
        + w("style", w("pPr", w("outlineLvl", val=0)), w("basedOn", val="Own"), styleId="Top")
        + w("style", w("basedOn", val="Top"), styleId="Own")
        + w("style", w("rPr", w("vanish")), styleId="Key")
    )
    body = "".join(p(style, w("pStyle", val=style)) for style in ("Titel", "Own", "Key"))
    assert read(body, styles=styles) == [Paragraph(t, Origin.HEADING) for t in ("Titel", "Own")]


def test_comments_headers_and_footers_stay_out(tmp_path):
    document = docx.Document()
    document.add_heading("Aim")
    document.add_comment(document.add_paragraph("Find k.").runs, "Good")
    document.sections[0].header.paragraphs[0].text = "Name"
    document.sections[0].footer.paragraphs[0].text = "Page"
    document.save(tmp_path / "a.docx")
    expected = [Paragraph("Aim", Origin.HEADING), Paragraph("Find k.")]
    assert read_paragraphs(tmp_path / "a.docx") == expected


UNREADABLE = {
    "is empty": b"",
    "old .doc format": OLD_CONTAINER,
    "password-protected": OLD_CONTAINER + "EncryptedPackage".encode("utf-16-le"),
    "not a Word document": b"private words",
    "damaged": archive("<private>"),
    "holds no text": archive(p(" ")),
    "not converted": archive(p("private") + w("altChunk")),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_refusal_names_the_file_and_the_cause_but_none_of_the_text(read, cause):
    with pytest.raises(UserError, match=rf"^notes\.docx .*{cause}") as refusal:
        read(UNREADABLE[cause])
    assert "private" not in f"{refusal.value} {refusal.value.__cause__}"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.docx cannot be opened"):
        read_paragraphs(tmp_path / "gone.docx")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"])
def test_an_oversized_file_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(word_package, limit, 100)
    with pytest.raises(UserError, match=r"notes\.docx .* MB"):
        read(p("a"))


def test_parts_without_text_do_not_count_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr(word_package, "MAX_UNPACKED_BYTES", 2000)
    assert read(p("a"), chart="0" * 9000) == [Paragraph("a")]


@given(st.lists(st.text("ab1 ä±.", min_size=1), min_size=1))
def test_no_character_is_lost_between_runs(read, pieces):
    (paragraph,) = read(w("p", run("x"), *map(run, pieces)))
    assert paragraph.text.split() == "".join(["x", *pieces]).split()


@given(st.data())
def test_damage_only_ever_gives_a_user_error(read, data):
    content = archive(p("It fell."))
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(min_size=1, max_size=4))
    for damaged in (content[:start], content[:start] + patch + content[start + len(patch) :]):
        with suppress(UserError):
            assert read(damaged) == [Paragraph("It fell.")]


def test_real_word_files_give_what_a_reader_sees(real_data):
    folder = real_data / "docx"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        text = " ".join(paragraph.text for paragraph in read_paragraphs(folder / name))
        assert [piece for piece in expected["contains"] if piece not in text] == [], name
        assert [piece for piece in expected["absent"] if piece in text] == [], name
        assert [piece for piece in expected["once"] if text.count(piece) != 1] == [], name
