"""PDF, ODT, HTML and archives, written here byte by byte."""

import io
import textwrap
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.formats import finding, pdf
from labcoder.formats.document_files import read_documents, read_file
from labcoder.formats.finding import find_files
from labcoder.formats.sheets import read_sheet

PICTURE = "q 90 0 0 90 72 300 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
LONG = "We timed ten swings of the string and then did it again with a longer one. " * 3


def at(y, text, x=72, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def lines(top, *texts):
    return "".join(at(top - 12 * n, text) for n, text in enumerate(texts))


def pdf_file(*pages, trailer=""):
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
    for n, page in enumerate(pages):
        box = f"/MediaBox [0 0 612 792] /Resources {font} /Contents {4 + 2 * n} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R {box} >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body = "".join(f"{n} 0 obj\n{own}\nendobj\n" for n, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode()


def zipped(members):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, own in members.items():
            archive.writestr(name, own)
    return content.getvalue()


def odt_file(body, **parts):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    names = {"o": "office", "t": "text", "b": "table", "d": "drawing", "s": "style"}
    spaces = " ".join(f'xmlns:{short}="{urn}:{name}:1.0"' for short, name in names.items())
    styles = "".join(
        f'<s:style s:name="{name}"><s:text-properties {look}/></s:style>'
        for name, look in (("up", 's:text-position="super 58%"'), ("off", 't:display="none"'))
    )
    link = 'xmlns:x="http://www.w3.org/1999/xlink"'
    content = f"<o:document {spaces} {link}>{styles}<o:text>{body}</o:text></o:document>"
    return zipped({"content.xml": content, **parts})


def saved(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def workbook(content):
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_column(0, 0, ["text", "It fell."])


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    return save


def shown(path):
    return [(p.origin.value, p.text) for p in read_file(path, Language.ENGLISH).paragraphs]


def test_a_pdfs_paragraphs_are_rebuilt_across_pages_without_its_furniture(save):
    wrapped = textwrap.wrap(LONG, 70)
    first = at(700, "Method", size=15) + lines(680, *wrapped) + lines(130, *wrapped[:2])
    second = lines(700, *wrapped[2:], "a list of data")
    pages = [at(760, "Lab 3") + own + at(40, f"Page {n}") for n, own in enumerate([first, second])]
    assert shown(save("a.pdf", pdf_file(*pages))) == [
        ("heading", "Method"),
        *[("body", LONG.strip())] * 2,
        ("body", "a list of data"),
    ]


@pytest.mark.parametrize(
    ("head", "tail", "whole"),
    [
        ("uncer-", "tainty", "uncertainty"),
        ("well-", "tested", "well-tested"),
        ("x-", "axis", "x-axis"),
        ("pre-", "and post-lab", "pre- and post-lab"),
        ("1.58", "s. Then", "1.58 s. Then"),
    ],
)
def test_a_pdfs_lines_are_joined_as_a_reader_joins_them(save, head, tail, whole):
    start = "We looked for a long time at all that we had, and above all at the"
    path = save("a.pdf", pdf_file(lines(700, f"{start} {head}", f"{tail} went.")))
    assert shown(path) == [("body", f"{start} {whole} went.")]


def test_a_pdfs_exponents_and_tables_are_kept(save):
    power = at(700, "It is 10") + at(704, "-4", x=120, size=6) + at(700, "m.", x=133)
    cells = [at(y, f"{x}.{y}", x) for y in (660, 648) for x in (72, 200)]
    assert shown(save("a.pdf", pdf_file(power + "".join(cells)))) == [
        ("body", "It is 10⁻⁴ m."),
        *(("table", cell) for cell in ("72.660", "200.660", "72.648", "200.648")),
    ]


def test_scanned_pages_and_pictures_are_counted(save):
    path = save("a.pdf", pdf_file(at(700, "It fell.") + PICTURE, PICTURE))
    assert read_file(path, Language.ENGLISH).left_out == ("1 scanned page", "1 picture")


def test_an_odt_file_gives_what_a_reader_sees(save):
    body = """<t:tracked-changes><t:p>Deleted.</t:p></t:tracked-changes><t:h>Aim</t:h>
    <t:p>It is 10<t:span t:style-name="up">-4</t:span><t:s/>m<t:span t:style-name="off">Hidden
    </t:span><o:annotation><t:p>Comment.</t:p></o:annotation>.<t:note><t:note-citation>1
    </t:note-citation><t:note-body><t:p>Note.</t:p></t:note-body></t:note><d:frame><d:text-box>
    <t:p>Boxed.</t:p></d:text-box></d:frame><d:frame><d:image/></d:frame></t:p>
    <t:list><t:list-item><t:p>So <d:frame><d:object x:href="./F"/></d:frame></t:p></t:list-item>
    </t:list><b:table><b:table-row><b:table-cell><t:p>Cell</t:p></b:table-cell>
    <b:covered-table-cell><t:p>Covered</t:p></b:covered-table-cell></b:table-row></b:table>"""
    math = "<math><mi>T</mi><mo>=</mo><msqrt><mfrac><mi>L</mi><mi>g</mi></mfrac></msqrt></math>"
    path = save("a.odt", odt_file(body, **{"F/content.xml": math}))
    assert shown(path) == [
        ("heading", "Aim"),
        ("body", "It is 10⁻⁴ m."),
        ("text box", "Boxed."),
        ("body", "So T=√(L/g)"),
        ("table", "Cell"),
        ("footnote", "Note."),
    ]
    assert read_file(path, Language.ENGLISH).left_out == ("1 picture", "1 comment")


def test_text_typed_into_canvas_or_moodle_is_read(save):
    page = "<title>No</title><h1>Aim</h1><p>Größe &lt; 10<sup>2</sup>\nm.<script>x</script></p>End"
    assert shown(save("a.html", page.encode())) == [
        ("heading", "Aim"),
        ("body", "Größe < 10² m."),
        ("body", "End"),
    ]


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf_file(PICTURE), "is a scan"),
        ("a.pdf", pdf_file(at(700, "Hi."), trailer=LOCK), "password"),
        ("a.pdf", b"junk", "damaged"),
        ("a.odt", odt_file("", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "passw"),
        ("a.odt", odt_file("<t:span>" * 300 + "</t:span>" * 300), "damaged"),
        ("a.doc", bytes.fromhex("d0cf11e0a1b11ae1"), r"old \.doc"),
        ("a.pages", b"x", "export it to Word"),
        ("a.txt", b"a " * 2_600_000, "too many for one document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(save, name, content, cause):
    with pytest.raises(UserError, match=f"{name} .*{cause}"):
        read_file(save(name, content), Language.ENGLISH)


def test_a_pdf_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    with pytest.raises(UserError, match="more than 1 pages"):
        shown(save("a.pdf", pdf_file(at(700, "A."), at(700, "B."))))


def test_an_archive_is_read_with_those_inside_it_and_without_its_litter(save):
    deep = zipped({"c.zip": zipped({"d.zip": zipped({"e.txt": "Too deep."})}), "b.txt": "Inner."})
    litter = dict.fromkeys(("__MACOSX/._a.txt", "~$a.docx", "x/.DS_Store"), "x")
    members = {"../Müller\\a.txt": "Outer.", "in.zip": deep, "bad.zip": "junk", **litter}
    found, failures = find_files([save("Lab.zip", zipped(members))])
    batch = read_documents(found, Language.ENGLISH, ignore_progress)
    read = {document.source: document.segments[0].text for document in batch.documents}
    assert read == {"Lab/Müller/a.txt": "Outer.", "Lab/in/b.txt": "Inner."}
    assert [failure.file for failure in failures] == ["Lab/bad.zip", "Lab/in/c/d.zip"]


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED_BYTES"])
def test_an_archive_past_a_limit_is_refused_unread(save, monkeypatch, limit):
    monkeypatch.setattr(finding, limit, 1)
    found, (failure,) = find_files([save("a.zip", zipped({"a.txt": "A.", "b.txt": "B."}))])
    assert (found, "holds more than" in failure.message) == ([], True)


WHOLE = {
    "a.pdf": pdf_file(lines(700, *textwrap.wrap(LONG, 70)) + PICTURE),
    "a.odt": odt_file('<t:h>Aim</t:h><t:p>It <t:span t:style-name="up">2</t:span></t:p>'),
    "a.html": b"<p>It <sup>2</sup><table><tr><td>1</td></tr></table><math><mi>x</mi></math>",
    "a.zip": zipped({"a.txt": LONG, "b.docx": saved(docx.Document().save)[:900]}),
    "a.xlsx": saved(workbook),
}


@pytest.mark.parametrize("name", WHOLE)
@given(data=st.data())
def test_a_damaged_file_only_ever_gives_the_products_own_error(save, name, data):
    content = bytearray(WHOLE[name])
    places = st.integers(0, len(content) - 1)
    for place, junk in data.draw(st.lists(st.tuples(places, st.binary(max_size=4)), max_size=6)):
        content[place : place + data.draw(st.sampled_from([len(junk), 1, 40]))] = junk
    path = save(name, bytes(content))
    with suppress(UserError):
        found, _ = find_files([path])
        if name == "a.xlsx":
            assert read_sheet(path).rows
        else:
            batch = read_documents(found, Language.ENGLISH, ignore_progress)
            assert len(batch.documents) + len(batch.failures) == len(found)


@pytest.mark.parametrize(("first", "size"), [("The period was {}.5 s.", 10), ("Question {}", 14)])
def test_what_opens_each_page_with_another_number_is_no_header(save, first, size):
    pages = [at(715, first.format(n), size=size) + lines(680, "Up.", "Down.") for n in range(1, 5)]
    texts = [text for _, text in shown(save("a.pdf", pdf_file(*pages)))]
    assert texts[::3] == [first.format(n) for n in range(1, 5)]


@pytest.mark.parametrize(("margin", "kept"), [(72, []), (36, ["Ada Roth, PHYS 1"])])
def test_a_single_page_loses_its_header_but_not_a_first_line_at_a_narrow_margin(save, margin, kept):
    page = at(746, "Ada Roth, PHYS 1", margin) + at(705, "It fell.", margin)
    assert [text for _, text in shown(save("a.pdf", pdf_file(page)))] == [*kept, "It fell."]


def test_a_pdfs_cell_of_several_lines_stays_whole(save):
    page = at(700, "Why?") + at(700, "It was too", 250) + at(688, "heavy.", 250)
    page += at(674, "How?") + at(674, "By hand", 250)
    cells = ("Why?", "It was too heavy.", "How?", "By hand")
    assert shown(save("a.pdf", pdf_file(page))) == [("table", cell) for cell in cells]


def test_an_equation_typed_into_canvas_is_read(save):
    path = save("a.html", b'<p>So <img data-equation-content="T=2s" src="x"> holds.</p>')
    assert shown(path) == [("body", "So T=2s holds.")]
    assert read_file(path, Language.ENGLISH).left_out == ()


def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(save):
    path = save("a.tsv", b'text\tcode\n"Random" errors\t1\nA 5" rod\t0\n')
    assert read_sheet(path).cells("text") == ['"Random" errors', 'A 5" rod']
