import docx
import pytest

from labcoder.domain.codes import CodeKind
from labcoder.domain.errors import UserError
from labcoder.formats.columns import Columns
from labcoder.formats.sheets import read_sheet
from labcoder.study.codebook import codes
from labcoder.study.coders import coders
from labcoder.study.documents import all_attributes, documents, layout, texts
from labcoder.workflows import attributes
from labcoder.workflows.agreement import agreement
from labcoder.workflows.sentence_table import sentence_table
from tests.notes import coded_rows, import_paths, import_rows, write_csv


@pytest.fixture
def notes(tmp_path):
    for path in ("Fall/Lab 10/team_a.txt", "Fall/Lab 2/team_a.txt", "Spring/Lab 2/team_b.txt"):
        file = tmp_path / "notes" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"We began {file.parent.name} in {file.parent.parent.name}. It went well.")
    return tmp_path / "notes"


def values(study, name):
    return [document.attributes.get(name) for document in documents(study).values()]


def test_a_bad_file_is_reported_and_does_not_stop_the_others(study, notes):
    (notes / "broken.docx").write_bytes(b"PK broken")
    (notes / "~$locked.docx").write_bytes(b"lock")
    receipt = import_paths(study, notes)
    assert [d.name for d in documents(study).values()] == ["D0001", "D0002", "D0003"]
    assert texts(study)[:2] == ["We began Lab 2 in Fall.", "It went well."]
    assert [failure.split()[0] for failure in receipt.failures] == ["notes/broken.docx"]


def test_table_cells_are_kept_but_do_not_count(study, tmp_path):
    file = docx.Document()
    file.add_paragraph("We timed it.")
    file.add_table(1, 1).cell(0, 0).text = "1.52"
    file.save(tmp_path / "note.docx")
    import_paths(study, tmp_path / "note.docx")
    assert layout(study).counted.tolist() == [True, False]
    assert sentence_table(study).rows[1][:4] == ("D0001", 2, "table", "1.52")


def test_a_note_written_wholly_in_a_table_is_pointed_out(study, tmp_path):
    file = docx.Document()
    file.add_table(1, 1).cell(0, 0).text = "We timed it."
    file.save(tmp_path / "form.docx")
    assert "Nothing counts in “D0001”" in import_paths(study, tmp_path / "form.docx").notices[0]


def test_importing_again_adds_nothing(study, notes):
    for expected in ((3, 2, 18), (0, 0, 0)):
        files, table = import_paths(study, notes), import_rows(study, coded_rows(2))
        assert (files.documents, table.documents, table.labels) == expected


def test_a_second_coders_table_lands_on_the_same_sentences(study):
    rows = coded_rows(2)
    import_rows(study, rows)
    import_rows(study, [row | {"more": 1 - row["more"]} for row in rows], coded_by="Second")
    assert agreement(study)[0].pairs[0].table.tolist() == [[0, 14], [4, 0]]


@pytest.mark.parametrize("document", ["id", None])
def test_coders_own_notes_do_not_keep_their_tables_apart(study, tmp_path, document):
    for coder, labels, remarks in (
        ("P", "101", ["sure", "", "hard"]),
        ("Q", "100", ["", "", "odd"]),
    ):
        rows = [
            {"id": n, "text": f"Answer {n}.", "more": labels[n], "notes": remarks[n]}
            for n in range(3)
        ]
        columns = Columns("text", document, codes={"more": None}, coded_by=coder)
        import_paths(study, write_csv(tmp_path / f"{coder}.csv", rows), columns=columns)
    assert agreement(study)[0].pairs[0].table.tolist() == [[1, 0], [1, 1]]


def test_an_export_coded_in_a_spreadsheet_lands_on_the_files_it_came_from(study, notes):
    import_paths(study, notes)
    rows = [{"document": r[0], "text": r[3], "more": r[1] % 2} for r in sentence_table(study).rows]
    receipt = import_rows(study, rows)
    assert (receipt.documents, receipt.labels) == (0, 6)


def test_a_table_that_reuses_ids_for_other_answers_is_of_other_students(study):
    for answers in (["friction", "air", "luck"], ["friction", "the ruler", "us"]):
        for _ in range(2):
            import_rows(study, [{"document": n, "text": text} for n, text in enumerate(answers)])
    assert len(documents(study)) == 6


def test_a_later_table_can_widen_a_scale_of_numbers(study):
    for item, top in (("1", 1), ("2", 3)):
        rows = [{"item": item, "text": f"{item} {n}", "more": n} for n in (0, top)]
        import_rows(study, rows, codes={"more": CodeKind.SCALE})
    assert [code.levels for code in codes(study).values()] == [("0", "1", "2", "3")]


def test_the_same_id_and_answer_in_another_semester_is_another_document(study):
    import_rows(study, [{"document": "1", "text": "friction", "semester": "Fall"}])
    import_rows(study, [{"document": "1", "text": "friction", "Semester": "Spring"}])
    assert (all_attributes(study), values(study, "semester")) == (["semester"], ["Fall", "Spring"])


def test_a_refused_import_leaves_the_study_as_it_was(study):
    import_rows(study, coded_rows(2))
    before = list(sentence_table(study).rows)
    rows = [{"text": "New.", "coder": "Other", "extra": 1, "more": "blue"}]
    with pytest.raises(UserError, match="is a presence code"):
        import_rows(study, rows, codes={"extra": None, "more": CodeKind.CATEGORY})
    assert list(sentence_table(study).rows) == before
    assert (len(codes(study)), len(coders(study))) == (1, 1)


def test_an_import_can_be_undone_and_redone(study):
    import_rows(study, coded_rows(2), coded_by="Second")
    before = list(sentence_table(study).rows)
    study.undo()
    assert (documents(study), codes(study), len(coders(study))) == ({}, {}, 1)
    study.redo()
    assert list(sentence_table(study).rows) == before


def test_attributes_come_from_folders_and_names(study, notes):
    import_paths(study, notes)
    attributes.set_attribute(study, "lab", attributes.from_folder(study, 1))
    attributes.set_attribute(study, "semester", attributes.from_folder(study, 2))
    attributes.set_attribute(study, "team", attributes.from_name(study, -1, "_"))
    assert values(study, "lab") == ["Lab 2", "Lab 10", "Lab 2"]
    assert values(study, "semester") == ["Fall", "Fall", "Spring"]
    assert values(study, "team") == ["a", "a", "b"]


def test_attributes_come_from_a_table_that_names_documents_unambiguously(study, notes, tmp_path):
    import_paths(study, notes)
    names = ["TEAM_B.txt", "Lab 10\\team_a", "team_z"]
    table = write_csv(
        tmp_path / "a.csv", [{"file": name, "room": n} for n, name in enumerate(names)]
    )
    match = attributes.match_table(study, read_sheet(table), "File")
    attributes.set_attributes(study, match.values)
    assert (values(study, "room"), match.unknown) == ([None, "1", "0"], ["team_z"])
    write_csv(table, [{"file": "team_a", "room": 1}])
    with pytest.raises(UserError, match="Write its folder too"):
        attributes.match_table(study, read_sheet(table), "file")
