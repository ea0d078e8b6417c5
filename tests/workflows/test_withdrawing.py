from dataclasses import replace

import pytest

from labcoder.domain.codes import Wording
from labcoder.domain.errors import UserError
from labcoder.domain.people import Person
from labcoder.formats.columns import Columns
from labcoder.formats.writing import write_table
from labcoder.study import backups
from labcoder.study.coders import current_coder
from labcoder.study.documents import documents, segments, texts
from labcoder.study.erasure import withdrawn
from labcoder.study.folder import open_study
from labcoder.workflows import erasing, importing, keys, packets
from labcoder.workflows.away import write_job_folder
from labcoder.workflows.codebook import update_code
from labcoder.workflows.merging import merge, preview
from labcoder.workflows.notes import write_memo
from labcoder.workflows.protecting import Lists, keep_all, protect
from labcoder.workflows.sentence_table import sentence_table
from labcoder.workflows.studies import add_coder
from labcoder.workflows.withdrawing import find_documents, withdraw, without_consent
from tests.notes import coded_rows, import_paths, import_rows, only_code, planned, train, write_csv
from tests.planted import bring, holders

SECRET = "My uncle's harpsichord resonated beside the pendulum."


def test_a_withdrawn_document_is_gone_everywhere_and_stays_out(study):
    bring(study, {"zofia_quillfeather.txt": f"Why does it swing so far? {SECRET}"})
    importing.remove_documents(study, list(documents(study)))
    backups.copy_database(study.folder, backups.Occasion.ROUTINE)
    bring(study, {"other.txt": "Why does it swing so far? It is heavy."})
    import_rows(study, coded_rows(1))
    quoting = "Why does it swing so far? Say “uncle's harpsichord resonated beside the”."
    update_code(study, replace(only_code(study), wording=Wording(examples=quoting)))
    backups.copy_database(study.folder, backups.Occasion.ROUTINE)
    gone = find_documents(study, "Zofia Quillfeather")
    withdraw(study, gone)
    assert not holders(study.folder, "harpsichord")
    assert "zofia" not in keys.key_path(study).read_text()
    assert only_code(study).wording.examples == "Why does it swing so far? Say “[WITHDRAWN]”."
    assert withdrawn(study) == set(gone)
    assert "1 document that had been withdrawn" in " ".join(bring(study).notices)


def test_a_withdrawn_respondent_stays_out_but_her_twin_does_not(study):
    rows = [{"document": name, "text": "No idea."} for name in "ab"]
    import_rows(study, rows[:1])
    withdraw(study, find_documents(study, "a"))
    import_rows(study, [*rows, {"document": "a", "text": "More."}])
    assert [document.name for document in documents(study).values()] == ["b"]


def test_a_students_name_finds_all_her_files_and_rows(study):
    hers = ("1/Zofia Roth.txt", "2/Zofia Roth.txt", "rothzofia_12_34_lab.txt")
    bring(study, {name: f"Hers {n}." for n, name in enumerate(hers)} | {"Ian Roth.txt": "His."})
    import_rows(study, [{"document": "Zofia Roth", "text": "Hers too."}])
    assert len(find_documents(study, "1/Zofia Roth.txt")) == 1
    withdraw(study, find_documents(study, "Zofia Roth"))
    assert list(texts(study)) == ["His."]


def answers(study, item, word):
    rows = [{"document": n, "item": item, "text": f"{word} {n}."} for n in "678"]
    path = write_csv(study.folder.parent / f"{word}.csv", rows)
    return " ".join(
        import_paths(study, path, columns=Columns("text", "document", item="item")).notices
    )


def test_a_withdrawn_number_is_barred_for_its_cohort_and_free_for_the_next(study):
    answers(study, "Q1", "Up")
    withdraw(study, find_documents(study, "7"))
    assert "Took “7” for the withdrawn" in answers(study, "Q2", "Left")
    assert "Imported “7”" in answers(study, "Q1", "Down")
    answers(study, "Q3", "Right")
    answers(study, "Q1", "Up")
    assert sorted(text for text in texts(study) if "7" in text) == ["Down 7.", "Right 7."]


def test_a_later_cohorts_withdrawn_respondent_stays_out(study):
    answers(study, "Q1", "Up")
    answers(study, "Q1", "Down")
    withdraw(study, find_documents(study, "7 (2)"))
    for item, word in (("Q1", "Down"), ("Q2", "Left"), ("Q1", "Up")):
        answers(study, item, word)
    assert [text for text in texts(study) if "7" in text] == ["Up 7."]


@pytest.mark.parametrize("roster_first", [True, False])
def test_the_rows_of_a_students_own_table_are_found_by_her_name(study, roster_first):
    lists = Lists([Person("Zofia Roth"), Person("Ishaan Roth")])
    protect(study, lists if roster_first else Lists())
    for name, words in (("Zofia Roth", "ab"), ("Ishaan Roth", "cd")):
        path = write_csv(study.folder.parent / f"{name}.csv", [{"text": own} for own in words])
        import_paths(study, path, columns=Columns("text"))
    protect(study, lists)
    withdraw(study, find_documents(study, "Zofia Roth"))
    assert (list(texts(study)), holders(study.folder, "zofia", "ishaan")) == (["c", "d"], [])


@pytest.mark.parametrize(
    ("who", "cause"), [("notes.txt", "folder too"), ("notes", "folder too"), ("lab", "has no")]
)
def test_a_name_that_fits_many_students_files_withdraws_none(study, who, cause):
    bring(study, {"Zofia/notes.txt": "Up.", "Ishaan/notes.txt": "Down.", "lab 1.txt": "Left."})
    with pytest.raises(UserError, match=cause):
        find_documents(study, who)


def test_only_runs_that_learned_from_erased_text_are_marked(study):
    rows = [
        row | {"text": row["text"] + " harpsichord" * (row["document"] == "note 0")}
        for row in coded_rows(12)
    ]
    sides = ["train"] * 8 + ["validation", "validation", "test", "test"]
    import_rows(study, [row | {"split": sides[int(row["document"][5:])]} for row in rows])
    run = train(study, trials=1)
    withdraw(study, find_documents(study, "note 11"))
    assert not erasing.marked_models(study)
    withdraw(study, find_documents(study, "note 0"))
    marked = erasing.marked_models(study)
    assert [(model.name, "withdrawn" in why) for model, why in marked.items()] == [(run.name, True)]
    assert {path.split("/")[1] for path in holders(study.folder, "harpsichord")} == {run.name}
    erasing.delete_models(study, marked)
    assert not holders(study.folder, "harpsichord")


def test_a_consent_list_decides_which_files_are_read(study):
    consent = [Person("Müller, Jana"), Person(ids=("70012",)), Person("Bo Li", consents=False)]
    protect(study, Lists([Person("Kim Abara")], consent))
    yes = ["muellerjana_1_2_lab.txt", "Jana Müller/lab.txt", "x_70012.txt"]
    no = ["jana_muller_and_bo_li.txt", "jana_muller_kim_abara.txt", "jana_x_muller.txt", "a.doc"]
    receipt = bring(study, {name: f"Text {n}." for n, name in enumerate([*yes, *no])})
    read = {line.file[6:] for line in receipt.files if line.outcome == "imported"}
    assert (read, receipt.failures) == (set(yes), [])
    import_rows(study, [{"document": who, "text": "Up."} for who in ("70012", "70013")])
    protect(study, Lists(consent=consent[:1]))
    assert (len(documents(study)), len(without_consent(study))) == (4, 2)


def test_packets_job_folders_and_exports_hold_nothing_that_was_erased(study, tmp_path):
    rows = coded_rows(25)
    rows[0]["text"], rows[9]["text"] = SECRET, "Zofia held the string."
    import_rows(study, rows)
    protect(study, Lists())
    keep_all(study)
    first, second, *_ = documents(study)
    other = add_coder(study, "Other")
    write_memo(study, segments(study, second)[0].id, other, f"Zofia again. Compare: {SECRET}")
    packets.send(study, other, [first, second], tmp_path / "out.labpacket")
    with open_study(packets.open_packet(tmp_path / "out.labpacket", tmp_path / "laptop")) as theirs:
        write_memo(theirs, segments(theirs, first)[0].id, current_coder(theirs), SECRET)
        packets.send_back(theirs, tmp_path / "back.labpacket")
    write_job_folder(study, planned(study, trials=1), tmp_path / "shown" / "job")
    assert holders(tmp_path / "shown", "harpsichord")
    assert "went to “Other”" in " ".join(withdraw(study, [first]).notices)
    protect(study, Lists([Person("Zofia Roth")]))
    merge(study, preview(study, tmp_path / "back.labpacket"))
    write_table(tmp_path / "shown" / "all.csv", sentence_table(study))
    study.close()
    for folder in (study.folder, tmp_path / "shown"):
        assert not holders(folder, "harpsichord", "zofia")
