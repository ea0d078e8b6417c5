import csv

import pytest

from labcoder.domain.errors import UserError
from labcoder.formats.sheets import read_sheet
from labcoder.study.documents import texts
from labcoder.workflows import packets
from labcoder.workflows.items import add_item
from labcoder.workflows.merging import merge, preview
from labcoder.workflows.route import Scope
from labcoder.workflows.studies import add_coder
from tests.notes import import_rows
from tests.teams import contents, fill, opinion


def sent_rows(study):
    coder, path = add_coder(study, "Second"), study.folder.parent / "sheet.xlsx"
    packets.send(study, coder, packets.waiting_documents(study, coder, Scope.ALL), path)
    sheet = read_sheet(path)
    return [dict(zip(sheet.columns, row.cells, strict=True)) for row in sheet.rows]


@pytest.fixture
def rows(study):
    fill(study, 4)
    return sent_rows(study)


def saved(study, rows, separator=","):
    path = study.folder.parent / "filled.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write("My coding\n\n")
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled(rows, no, yes):
    said = (
        dict(zip(("More", "Ball"), opinion("Second", row["text"]), strict=True)) for row in rows
    )
    return [
        row | {k: yes if x else no for k, x in own.items()}
        for row, own in zip(rows, said, strict=True)
    ]


@pytest.mark.parametrize(
    ("no", "yes", "separator"), [("no", "Yes", ","), (0, 1, ";"), ("", "x", "\t")]
)
def test_a_sheet_comes_back_however_it_was_marked_sorted_or_saved(study, rows, no, yes, separator):
    rows[2]["memo"] = "=hard one"
    path = saved(study, sorted(filled(rows, no, yes), key=lambda row: row["text"]), separator)
    merge(study, preview(study, path))
    assert contents(study)["More", "Second", True] == [
        opinion("Second", t)[0] for t in texts(study)
    ]
    assert contents(study)["Ball", "Second", True] == ["ball" in text for text in texts(study)]
    assert contents(study)["notes"] == [("memo", "=hard one")]
    assert preview(study, path).is_empty


def test_an_empty_cell_is_unread_unless_she_only_ticks_and_came_that_far(study, rows):
    rows[5]["More"] = "x"
    merge(study, preview(study, saved(study, rows)))
    assert contents(study)["More", "Second", True] == [0] * 5 + [1, 0, 0] + [-1] * 8
    assert contents(study)["Ball", "Second", True] == [0] * 8 + [-1] * 8
    merge(study, preview(study, saved(study, rows), finished=True))
    assert contents(study)["More", "Second", True] == [0] * 5 + [1] + [0] * 10
    study.undo()
    study.undo()
    rows[5]["More"], rows[6]["More"] = "yes", "no"
    merge(study, preview(study, saved(study, rows)))
    assert contents(study)["More", "Second", True] == [-1] * 5 + [1, 0] + [-1] * 9


def test_an_older_sheet_merged_again_does_not_take_back_a_newer_one(study, rows):
    for level in ("no", "yes", "no"):
        merge(study, preview(study, saved(study, [rows[0] | {"More": level, "Ball": "no"}])))
    assert contents(study)["More", "Second", True][0] == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[1].update(More="maybe"), "row 5: “maybe” in the column “More”"),
        (lambda rows: rows[1].update({"row id": "r12"}), "row 5: its “row id” was changed"),
        (lambda rows: rows[1].update(text=rows[2]["text"]), "only some columns are sorted"),
        (lambda rows: rows.append(rows[0] | {"More": "1"}), "the same id as row 4"),
        (lambda rows: [row.pop("Ball") for row in rows], "lost the column “Ball”"),
        (lambda rows: [row.pop("row id") for row in rows], "not a sheet that labcoder sent"),
    ],
)
def test_a_spoilt_sheet_is_refused_with_the_cause(study, rows, spoil, message):
    spoil(rows)
    with pytest.raises(UserError, match=message):
        preview(study, saved(study, rows))


def test_scores_come_back_item_by_item_and_must_be_on_the_items_scale(study):
    add_item(study, "Q1", "quarters", rubric="A quarter for each")
    add_item(study, "Q2", "0 to 2")
    import_rows(
        study, [{"document": d, "item": q, "text": d + q} for d in "ab" for q in ("Q1", "Q2")]
    )
    rows = sent_rows(study)
    assert [row["text"] for row in rows] == ["aQ1", "bQ1", "aQ2", "bQ2"]
    book = read_sheet(study.folder.parent / "sheet.xlsx", "Codebook")
    assert ["Rubric", "A quarter for each"] in [row.cells for row in book.rows]
    for row, score in zip(rows, ["0,25", "1.0", "2", "0.5"], strict=True):
        row["score"] = score
    with pytest.raises(UserError, match=r"“0\.5” is not on the scale of Q2"):
        preview(study, saved(study, rows))
    merge(study, preview(study, saved(study, rows[:3])))
    assert contents(study)["score", "Second", True] == [1, 5, 4, -1]
