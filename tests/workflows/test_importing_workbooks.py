import io
import zipfile

import pytest
import xlsxwriter

from labcoder.domain.errors import UserError
from labcoder.formats.columns import Columns
from labcoder.formats.sheets import read_sheet
from labcoder.study.documents import texts
from labcoder.workflows.sentence_table import sentence_table
from tests.notes import import_paths

PAPER = Columns("Sentences", codes={"QC": None, "PI": None})


def write_workbook(path, *rows, edit=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Read me", "Mark with x"])
        sheet = book.add_worksheet("Sentence Data")
        for number, row in enumerate([("Sentences", "QC", "PI"), *rows]):
            sheet.write_row(number, 0, row)
        if edit:
            edit(sheet)
    return path


def column(study, name):
    table = sentence_table(study)
    return [row[table.header.index(name)] for row in table.rows]


def test_a_folder_of_workbooks_is_one_document_each(study, tmp_path):
    write_workbook(tmp_path / "in/ida.xlsx", ("A.", "x", ""), ("B.", "", ""))
    write_workbook(tmp_path / "in/kim.xlsx", ("C.", "", "X"))
    write_workbook(tmp_path / "in/lou.xlsx", ("D.", "?", ""))
    for expected in (2, 0):
        receipt = import_paths(study, tmp_path / "in", columns=PAPER)
        assert (receipt.documents, len(receipt.failures)) == (expected, 1)
    assert column(study, "document") == ["D0001", "D0001", "D0002"]
    assert (column(study, "QC"), column(study, "PI")) == ([1, 0, 0], [0, 0, 1])


def test_two_coders_folders_of_workbooks_are_named_by_folder(study, tmp_path):
    write_workbook(tmp_path / "in/Ana/a.xlsx", ("A.", "x", "x"), ("B.", "", ""))
    write_workbook(tmp_path / "in/Bo/a.xlsx", ("A.", "", "x"), ("B.", "x", ""))
    import_paths(study, tmp_path / "in", columns=PAPER)
    assert (column(study, "QC (Ana)"), column(study, "QC (Bo)")) == ([1, 0], [0, 1])


def test_a_formulas_error_is_not_an_empty_cell(study, tmp_path):
    def error(value):
        return lambda sheet: sheet.write_formula(2, 1, "=A1", None, value)

    rows = ("A.", "x", "x"), ("B.", "", "")
    with pytest.raises(UserError, match=r"row 3: “#REF!” .* formula’s error"):
        import_paths(
            study, write_workbook(tmp_path / "a.xlsx", *rows, edit=error("#REF!")), columns=PAPER
        )
    import_paths(
        study, write_workbook(tmp_path / "a.xlsx", *rows, edit=error("#N/A")), columns=PAPER
    )
    assert column(study, "QC") == [1, None]


def test_the_user_can_say_what_an_unknown_mark_means(study, tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx", ("A.", "(x)", "x"), ("B.", "?", ""), ("C.", "", ""), ("D.", "-", "")
    )
    marks = {"(X)": "yes", "?": "unread", "-": "no"}
    import_paths(study, path, columns=Columns("Sentences", codes={"QC": None}, marks=marks))
    assert column(study, "QC") == [1, None, 0, 0]


def test_where_a_respondent_was_is_not_imported(study, tmp_path):
    (tmp_path / "a.csv").write_text("IPAddress,text,lab\n192.0.2.7,Gravity,1")
    receipt = import_paths(study, tmp_path / "a.csv", columns=Columns("text"))
    assert (sentence_table(study).header[4:], "IPAddress" in receipt.notices[0]) == (["lab"], True)


def test_a_small_workbook_that_spans_billions_of_cells_is_refused(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", edit=lambda sheet: sheet.write("XFD1048576", 1))
    with pytest.raises(UserError, match="stray entry"):
        read_sheet(path)
    cell = '<table:table-cell table:number-columns-repeated="16000" office:value-type="float"/>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml", f'<table:table-row table:number-rows-repeated="9999">{cell}'
        )
    (tmp_path / "a.ods").write_bytes(content.getvalue())
    with pytest.raises(UserError, match="stray entry"):
        read_sheet(tmp_path / "a.ods")


@pytest.mark.parametrize(
    "extra",
    [
        "Start Date,Response ID,Why did it fall?",
        'Start Date,Response ID,Why?\n"{""ImportId"":""startDate""}",x,y',
        "Startdatum,Antwort-ID,Warum?",
    ],
)
def test_qualtrics_extra_header_rows_are_no_answers(study, tmp_path, extra):
    (tmp_path / "a.csv").write_text(f"StartDate,ResponseId,Q1\n{extra}\n2025-01-02,R_1,Gravity")
    import_paths(study, tmp_path / "a.csv", columns=Columns("Q1", "ResponseId"))
    assert texts(study) == ["Gravity"]
