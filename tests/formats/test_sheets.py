import csv
import datetime
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.errors import UserError
from labcoder.formats.sheets import read_sheet

HEADER = ["document", "text", "code"]
ROWS = [["007", "Größe: 1,5 cm; genau.", "x"], ["NA", 'We said "no", twice.', ""]]


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, name="table.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    sheet = read_sheet(tmp_path / name, **options)
    return [list(sheet.columns), *(list(row.cells) for row in sheet.rows)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "above", [[], [["Lab notes, autumn"], []], [["Lab notes", "", ""], ["", "", ""]]]
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, encoding, separator, above):
    rows = [*above, HEADER, ROWS[0], ["", "", ""], ROWS[1], []]
    assert read(tmp_path, delimited(rows, separator).encode(encoding)) == [HEADER, *ROWS]


def test_named_columns_find_the_header_under_a_full_title_row(tmp_path):
    content = delimited([["Exported", "by", "us"], HEADER, *ROWS])
    assert read(tmp_path, content, expected=["TEXT"]) == [HEADER, *ROWS]


def test_a_single_column_is_not_cut_at_its_commas(tmp_path):
    lines = ["text", "We timed it, twice.", "It fell, and it broke", "Good, then."]
    assert read(tmp_path, "\n".join(lines)) == [[line] for line in lines]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("document,text\n", "no rows below its header"),
        ('document,text\na,"Open\nb,Next\n', "row 2 has a quotation mark"),
        ("document,text\na,One\nb,Two, and more\nc,Three\n", "row 3 has more cells"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_a_workbooks_cells_read_as_they_are_shown(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        old = book.add_worksheet("Old")
        old.write_column(0, 0, ["text", "Stale."])
        old.hide()
        book.add_worksheet("Read me").write(0, 0, "About this file")
        sheet = book.add_worksheet("Data")
        sheet.activate()
        sheet.write_row(2, 1, ["document", "text", "score", "day"])
        sheet.merge_range(3, 1, 4, 1, "007")
        sheet.write_row(3, 2, ["One.", 1.0])
        sheet.write_row(4, 2, ["Two.", 0.1 + 0.2])
        sheet.write(3, 4, datetime.date(2026, 3, 1), book.add_format({"num_format": "d.m.yy"}))
    sheet = read_sheet(tmp_path / "book.xlsx", expected=["text"])
    assert (sheet.name, sheet.in_file, sheet.header_row) == ("Data", ("Read me", "Data", "Old"), 3)
    assert [row.cells for row in sheet.rows] == [
        ["007", "One.", "1", "2026-03-01"],
        ["007", "Two.", "0.3", ""],
    ]


cells = st.text('ab ,;"\nä', min_size=1, max_size=8).map(lambda text: f"a{text}b")


@given(
    st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, separator):
    content = delimited([HEADER, *rows], separator)
    assert read(tmp_path_factory.mktemp("csv"), content) == [HEADER, *rows]


@given(
    st.binary(max_size=80) | st.text('a,;"\n\t', max_size=30), st.sampled_from(["t.csv", "t.xlsx"])
)
def test_any_file_gives_a_rectangle_or_the_products_own_error(tmp_path_factory, content, name):
    try:
        rows = read(tmp_path_factory.mktemp("any"), content, name)
    except UserError as error:
        rows = [[str(error)]]
        assert name in rows[0][0]
    assert len(set(map(len, rows))) == 1
