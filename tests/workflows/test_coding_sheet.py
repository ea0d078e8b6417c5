import csv
import datetime
import itertools

import pytest
import xlsxwriter

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.formats.sheets import read_sheet
from labcoder.study.documents import texts
from labcoder.workflows import packets
from labcoder.workflows.codebook import add_code, find_code, rename_level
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
    merge(study, preview(study, path, finished=no == ""))
    assert contents(study)["More", "Second", True] == [
        opinion("Second", t)[0] for t in texts(study)
    ]
    assert contents(study)["Ball", "Second", True] == ["ball" in text for text in texts(study)]
    assert contents(study)["notes"] == [("memo", "=hard one")]
    assert preview(study, path, finished=no == "").is_empty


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
        (
            lambda rows: rows[1].update(More="maybe"),
            "row 5: “maybe” in the column “More” is.*empty it",
        ),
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


def test_a_sorted_sheet_of_ticks_is_not_guessed_to_be_finished(study, rows):
    rows.sort(key=lambda row: row["text"])
    rows[0]["More"] = rows[1]["More"] = "x"
    before = contents(study)
    with pytest.raises(UserError, match=r"sorted.*as finished"):
        merge(study, preview(study, saved(study, rows)))
    assert contents(study) == before


def test_ticks_on_the_first_item_say_nothing_about_the_second(study):
    add_code(study, "Units")
    import_rows(
        study, [{"document": d, "item": q, "text": d + q} for d in "ab" for q in ("Q1", "Q2")]
    )
    rows = sent_rows(study)
    rows[1]["Units"] = "X"
    merge(study, preview(study, saved(study, rows)))
    assert contents(study)["Units", "Second", True] == [0, -1, 1, -1]


def test_a_column_without_a_no_so_far_does_not_fill_rows_that_she_has_not_reached(study, rows):
    rows[0] |= {"More": "yes", "Ball": "no"}
    rows[1] |= {"Ball": "no"}
    found = preview(study, saved(study, rows[:-3]))
    merge(study, found)
    assert contents(study)["More", "Second", True] == [1, 0] + [-1] * 14
    assert "The sheet lacks 3 rows of those that were sent." in found.conflicts


def workbook(study, rows, day):
    path = study.folder.parent / f"day {day}.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": datetime.datetime(2024, 5, day)})
        sheet = book.add_worksheet()
        for number, cells in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(number, 0, list(cells))
    return path


def test_of_a_workbooks_versions_the_one_saved_last_holds_in_any_order(study, rows):
    said = [("no", "no"), ("yes", "no"), ("no", "no")]
    paths = [
        workbook(study, [rows[0] | {"More": more, "Ball": ball, "memo": more}], day)
        for day, (more, ball) in enumerate(said, start=1)
    ]
    for order in [*itertools.permutations(paths, 2), paths, paths[::-1]]:
        steps = len(study.undoable)
        for path in [*order, *order]:
            merge(study, preview(study, path))
        last = said[paths.index(max(order))][0]
        assert contents(study)["More", "Second", True][0] == (last == "yes")
        assert contents(study)["notes"] == [("memo", last)]
        while len(study.undoable) > steps:
            study.undo()


def test_a_category_that_was_renamed_while_the_sheet_was_out_keeps_its_labels(study):
    import_rows(study, [{"document": d, "text": f"Text {d}."} for d in "ab"])
    code = add_code(study, "Zone", CodeKind.CATEGORY, ["aim", "own"])
    rows = sent_rows(study)
    rename_level(study, code, "aim", "goal")
    rename_level(study, find_code(study, "Zone"), "own", "aim")
    merge(
        study, preview(study, saved(study, [rows[0] | {"Zone": "Aim"}, rows[1] | {"Zone": "own"}]))
    )
    assert find_code(study, "Zone").levels == ("goal", "aim")
    assert contents(study)["Zone", "Second", True] == [0, 1]


def test_one_zero_among_crosses_does_not_leave_only_her_yeses(study, rows):
    rows[1]["More"], rows[2]["More"], rows[6]["More"] = "x", "0", "X"
    merge(study, preview(study, saved(study, rows)))
    assert contents(study)["More", "Second", True] == [0, 1, 0, 0, 0, 0, 1, 0] + [-1] * 8
    assert contents(study)["Ball", "Second", True] == [0] * 8 + [-1] * 8
