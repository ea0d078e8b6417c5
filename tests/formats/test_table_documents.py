import pytest

from labcoder.domain.codes import CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.sampling import Side
from labcoder.formats.columns import Columns, guess_columns
from labcoder.formats.sheets import read_sheet
from labcoder.formats.table_documents import read_table

CODE = {"c": None}


@pytest.fixture
def read(tmp_path):
    def read(lines, **columns):
        (tmp_path / "t.csv").write_text(lines.replace(" / ", "\n"), encoding="utf-8")
        return read_table(
            read_sheet(tmp_path / "t.csv"), Columns("text", **columns), Language.ENGLISH
        )

    return read


def levels(batch):
    return [" ".join(x.level for x in s.labels) for d in batch.documents for s in d.segments]


def test_among_zeros_and_ones_an_empty_cell_is_unread(read):
    batch = read("d;text;c / 1;A;1,0 / 1;B; / 1;C;No / 1;D;NA / 1;E;JA", document="d", codes=CODE)
    assert levels(batch) == ["yes", "", "no", "", "yes"]


@pytest.mark.parametrize(("all_coded", "last"), [(False, ""), (True, "no")])
def test_among_marks_an_empty_cell_is_no_in_a_coded_document(read, all_coded, last):
    batch = read("d,text,c / 1,A,X / 1,B, / 2,C,", document="d", codes=CODE, all_coded=all_coded)
    assert levels(batch) == ["yes", "no", last]
    assert any("without any mark" in notice for notice in batch.notices) != all_coded


def test_a_mark_for_one_code_shows_that_the_document_was_coded_for_the_other(read):
    batch = read("d,text,c,e / 1,A,x, / 2,B,,x", document="d", codes={"c": None, "e": None})
    assert levels(batch) == ["yes no", "no yes"]


@pytest.mark.parametrize("stray", ["?", "maybe", "xx", "z"])
def test_an_unknown_mark_is_asked_about(read, stray):
    with pytest.raises(UserError, match=r"row 4: .* is neither yes"):
        read(f"text,c / A,x / B,x / C,{stray} / D, / E,x", codes=CODE)


def test_a_line_of_totals_is_not_a_label(read):
    batch = read("d,text,c / 1,A,1 / 1,B,1.0E+00 / 1,C,0 / Total,,2", document="d", codes=CODE)
    assert levels(batch) == ["yes", "yes", "no"]
    assert batch.notices == ("Skipped 1 row without text, or of totals.",)


def test_a_closing_row_called_total_is_not_an_answer(read):
    assert levels(read("text,c / Total,1 / B,1 / C,0 / Total:,2", codes=CODE)) == [
        "yes",
        "yes",
        "no",
    ]


def test_one_coder_may_use_crosses_and_the_other_numbers(read):
    lines = "d,text,who,c / 1,A,P,1 / 1,B,P,0 / 1,C,P, / 1,A,Q,x / 1,B,Q, / 1,C,Q,NA"
    assert levels(read(lines, document="d", coder="who", codes=CODE)) == ["yes yes", "no no", ""]


@pytest.mark.parametrize(("all_coded", "expected"), [(False, "yes"), (True, "yes no")])
def test_a_column_without_any_mark_is_no_only_on_request(read, all_coded, expected):
    batch = read("text,c,e / A,x,", codes={"c": None, "e": None}, all_coded=all_coded)
    assert levels(batch) == [expected]


def test_categories_are_matched_whatever_their_case(read):
    batch = read("text,c / A,Own / B,misc / C,MISC / D,misc / E,", codes=CODE)
    assert (batch.codes[0].kind, batch.codes[0].levels) == (CodeKind.CATEGORY, ("misc", "Own"))
    assert levels(batch) == ["Own", "misc", "misc", "misc", ""]


def test_a_scale_keeps_the_levels_that_nobody_used(read):
    batch = read(
        "text;q;c / A;1;0 / B;1;0,25 / C;1;1 / D;2;0 / E;2;1", item="q", codes={"c": CodeKind.SCALE}
    )
    assert batch.codes[0].levels == ("0", "0.25", "0.5", "0.75", "1")
    assert [item.levels for item in batch.items] == [batch.codes[0].levels, ("0", "1")]


def test_other_columns_belong_to_the_document_where_they_are_constant(read):
    first, _ = read(
        "D,Text,lab,part,top / 1,A,x,a,t / 1,B,x,b, / 2,C,y,a,u", document="d"
    ).documents
    assert first.attributes == {"lab": "x", "top": "t"}
    assert [segment.attributes for segment in first.segments] == [{"part": "a"}, {"part": "b"}]


@pytest.mark.parametrize("document", ["d", None])
def test_coders_rows_are_the_same_segments(read, document):
    lines = "d,text,who,c / 1,A,P,1 / 1,A,Q,0 / 1,B,p,0 / 1,B,Q,0"
    batch = read(lines, document=document, coder="who", codes=CODE)
    assert levels(batch) == ["yes no", "no no"]
    assert [label.coder for label in batch.documents[-1].segments[-1].labels] == ["P", "Q"]


def test_splits_become_sides(read):
    batch = read("text,s / A,Train / B,validation / C,test / D,other / E,", split="s")
    sides = [Side.TRAINING, Side.VALIDATION, Side.HOLD_OUT, Side.LEFT_OUT, None]
    assert [document.side for document in batch.documents] == sides
    assert "“other” are left out" in batch.notices[0]


def test_rows_can_be_split_into_sentences(read):
    (document,) = read("text,n / It fell 1.5 m. We ran.,1", sentences=True).documents
    assert [segment.text for segment in document.segments] == ["It fell 1.5 m.", "We ran."]


@pytest.mark.parametrize(
    ("lines", "columns", "message"),
    [
        ("words,c / A,1", {}, "no column called “text”"),
        ("d,text,who / 1,A,P / 1,B,P / 1,B,Q", {"document": "d", "coder": "who"}, "different rows"),
        ("d,text,s / 1,A,train / 1,B,test", {"document": "d", "split": "s"}, "more than one split"),
        ("n,text,who / 1,A,P / 2,A,Q", {"coder": "who"}, "text of row 2 and another “n”"),
        ("d,text / 1,A / ,B", {"document": "d"}, "row 3: the column “d” is empty"),
        ("text,c / It fell. We ran.,1", {"codes": CODE, "sentences": True}, "several sentences"),
        (
            "text,c / A,4",
            {"codes": {"c": CodeKind.SCALE}, "levels": ("0", "1")},
            "not one of the levels",
        ),
        ("text,c / A,1", {"codes": {"text": None}}, "two meanings"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(read, lines, columns, message):
    with pytest.raises(UserError, match=message):
        read(lines, **columns)


def test_the_guess_reads_a_research_groups_workbook_as_saved(real_data):
    sheet = read_sheet(real_data / "survey" / "sources.xlsx")
    batch = read_table(sheet, guess_columns(sheet), Language.ENGLISH)
    assert (len(batch.documents), len(levels(batch))) == (753, 2899)
    assert batch.codes[0].levels == ("L", "O", "P", "S")
