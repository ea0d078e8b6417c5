import zipfile

import pytest

from labcoder.domain.errors import UserError
from labcoder.domain.tables import Table
from labcoder.formats.sheets import read_sheet
from labcoder.formats.writing import write_table

TEXTS = ["=1+1", "- a point", "@home", "007", "-0.5", "Größe ± 😀", "http://example.org"]
TABLE = Table(["text", "n"], [[text, number] for number, text in enumerate(TEXTS)])


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_exported_text_is_read_back_unchanged(tmp_path, name):
    write_table(tmp_path / name, TABLE)
    assert read_sheet(tmp_path / name).cells("text") == TEXTS


def test_no_cell_is_a_formula(tmp_path):
    write_table(tmp_path / "out.csv", TABLE)
    write_table(tmp_path / "out.xlsx", TABLE)
    assert (
        (tmp_path / "out.csv").read_bytes().startswith("\ufefftext,n\r\n'=1+1,0\r\n'- a".encode())
    )
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_refused_export_leaves_the_older_file(tmp_path):
    (tmp_path / "out.xlsx").write_bytes(b"older")
    with pytest.raises(UserError, match="longer than an Excel cell"):
        write_table(tmp_path / "out.xlsx", Table(["text"], [["a" * 40_000]]))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"older"]
