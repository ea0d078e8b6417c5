import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from labcoder.domain.codes import Wording
from labcoder.domain.errors import Cancelled, UserError
from labcoder.domain.people import Person
from labcoder.domain.sampling import Side
from labcoder.study import backups, codings
from labcoder.study.documents import documents, segments, texts
from labcoder.study.folder import open_study
from labcoder.study.guesses import guesses
from labcoder.study.samples import draws, placements
from labcoder.study.store import Change
from labcoder.workflows import attributes, importing, keys
from labcoder.workflows.codebook import update_code
from labcoder.workflows.name_guard import require_no_guesses, waiting_notice
from labcoder.workflows.protecting import Lists, decide, protect
from labcoder.workflows.recutting import join
from labcoder.workflows.sample_study import create_sample
from labcoder.workflows.sampling import draw_sample
from tests.notes import coded_rows, import_rows, only_code
from tests.planted import bring, holders

ROSTER = [Person("Zofia Quillfeather"), Person("Will Okonjo"), Person("Ishaan Hooke")]


def waiting(study):
    return sorted(guess.word for guess in guesses(study) if not guess.kept)


def review(study, *names):
    every = guesses(study)
    decide(study, [g for g in every if g.word in names], [g for g in every if g.word not in names])


def test_an_import_stores_neither_roster_names_nor_file_names(study):
    protect(study, Lists(ROSTER, id_pattern="s######"))
    text = "ZOFIA’s mail is zq@uni.example (s123456). By Hooke's law we will win, Will Okonjo."
    bring(study, {"Lab 2/quillfeatherzofia_77_notes.txt": text})
    assert texts(study) == [
        "[NAME]’s mail is [EMAIL] ([ID]).",
        "By Hooke's law we will win, [NAME].",
    ]
    assert waiting(study) == ["Hooke", "will"]
    assert not holders(study.folder, "zofia", "quillfeather", "okonjo", "zq@", "s123456")
    assert holders(study.folder.parent, "quillfeatherzofia_77") == ["study.key.json"]


def test_nothing_goes_to_other_people_while_guesses_wait(study):
    bring(study, {"a.txt": "We timed it with Thandiwe. Thandiwe held the Frobnix."})
    assert waiting_notice(study).startswith("2 possible names wait")
    with pytest.raises(UserError, match="2 possible names"):
        require_no_guesses(study)
    review(study, "Thandiwe")
    require_no_guesses(study)
    bring(study, {"b.txt": "Then thandiwe dropped the Frobnix."})
    assert (texts(study)[-1], waiting(study)) == ("Then [NAME] dropped the Frobnix.", [])


def test_a_word_can_be_a_name_in_one_place_only(study):
    protect(study, Lists([Person("Sam Newton")]))
    bring(study, {"a.txt": "We used Newton's law. Then Newton went home."})
    law, student = guesses(study)
    decide(study, [student], [law])
    assert texts(study) == ["We used Newton's law.", "Then [NAME] went home."]


def test_a_late_roster_reaches_backups_history_and_the_codebook(study):
    bring(study, {"a.txt": "Zofia pulled. It fell.", "b.txt": "We asked Zofia."})
    import_rows(study, [{"document": "Zofia", "team": "Zofia & Bo", "text": "Up.", "more": 1}])
    draw_sample(study, ["team"], 1, 0)
    first, second, _ = documents(study)
    with study.action("settle", Change.LABELS):
        segment = segments(study, first)[0].id
        codings.add_settlement(study, segment, only_code(study).id, "no", "Zofia only pulled.")
    update_code(study, replace(only_code(study), wording=Wording(examples="Zofia pulled.")))
    backups.copy_database(study.folder, backups.Occasion.ROUTINE)
    join(study, segment)
    importing.remove_documents(study, [second])
    backups.copy_database(study.folder, backups.Occasion.ROUTINE)
    assert len(holders(study.folder, "zofia")) == 3
    protect(study, Lists(ROSTER))
    assert not holders(study.folder, "zofia")
    assert (len(backups.backups(study.folder)), study.undo()) == (2, None)
    assert texts(study) == ["[NAME] pulled. It fell.", "Up."]
    assert only_code(study).wording.examples == "[NAME] pulled."


def test_teams_stay_apart_and_keep_their_strata_when_their_names_go(study):
    teams = ["Zofia", "Ishaan", "Zofia", "Blue"]
    rows = [{"document": n, "team": team, "text": f"Up {n}."} for n, team in enumerate(teams)]
    import_rows(study, rows)
    draw_sample(study, ["team"], 1, 0)
    protect(study, Lists(ROSTER))
    import_rows(study, [*rows, {"document": 9, "team": "Ishaan", "text": "Down."}])
    values = [document.attributes["team"] for document in documents(study).values()]
    assert values == ["Person 1", "Person 2", "Person 1", "Blue", "Person 2"]
    assert list(draws(study)[0].strata.values()) == values[:4]


def test_names_in_attributes_and_ids_are_guessed(study):
    import_rows(study, [{"document": "Anna", "last name": "Quillfeather", "text": "It fell."}])
    assert waiting(study) == ["Anna", "Quillfeather"]
    review(study, "Anna", "Quillfeather")
    assert not holders(study.folder, "anna", "quillfeather")


def test_an_attribute_from_a_file_name_brings_no_name_in(study):
    protect(study, Lists(ROSTER))
    bring(study, {"zofia_lab1.txt": "It fell."})
    attributes.set_attribute(study, "who", attributes.from_name(study, 1, "_"))
    attributes.set_attribute(study, "lab", attributes.from_name(study, 2, "_"))
    assert [d.attributes for d in documents(study).values()] == [{"who": "Person 1", "lab": "lab1"}]


def test_importing_again_adds_nothing_after_names_were_removed(study):
    rows = [{"text": "Zofia pulled.", "more": 1}, {"text": "Thandiwe timed.", "more": 0}]
    bring(study, {"a.txt": "Zofia and Thandiwe pulled.", "a (1).txt": "Zofia and Thandiwe pulled."})
    import_rows(study, rows)
    protect(study, Lists(ROSTER))
    review(study, "Thandiwe")
    assert (bring(study).documents, import_rows(study, rows).documents, len(texts(study))) == (
        0,
        0,
        3,
    )


def test_cancelling_leaves_the_study_as_it_was(study):
    def cancel(share):
        if share > 0.6:
            raise Cancelled

    bring(study, {"a.txt": "Zofia pulled."})
    backups.copy_database(study.folder, backups.Occasion.ROUTINE)
    with pytest.raises(Cancelled):
        protect(study, Lists(ROSTER), cancel)
    assert (texts(study), keys.key(study).roster) == (["Zofia pulled."], ())


def test_moodles_folders_name_students_without_a_roster(study, tmp_path):
    with zipfile.ZipFile(tmp_path / "Lab 1.zip", "w") as archive:
        for name in ("Zofia Quillfeather_11", "Ishaan Okonjo_12"):
            archive.writestr(f"{name}_assignsubmission_file_/notes.txt", "Zofia and Ishaan pulled.")
    assert (bring(study, path=tmp_path / "Lab 1.zip").documents, texts(study)[0]) == (
        2,
        "[NAME] and [NAME] pulled.",
    )
    assert set(attributes.from_folder(study, 2).values()) == {"Lab 1"}


def test_without_its_key_file_a_guarded_study_imports_nothing(study, tmp_path):
    protect(study, Lists(ROSTER))
    away = keys.key_path(study).rename(tmp_path / "away")
    with pytest.raises(UserError, match="key file"):
        bring(study, {"a.txt": "Zofia pulled."})
    with pytest.raises(UserError, match="The roster is needed"):
        protect(study, Lists())
    away.rename(tmp_path / "renamed.key.json")
    bring(study)
    assert texts(study) == ["[NAME] pulled."]


def test_a_removed_document_returns_to_its_side(study):
    import_rows(study, coded_rows(12))
    with study.action("draw", Change.SAMPLES):
        held = next(iter(documents(study)))
        study.append("placement", "document, side, given", [(held, Side.HOLD_OUT, False)])
    importing.remove_documents(study, [held])
    study.erase_taken_back()
    import_rows(study, coded_rows(12))
    sides = {documents(study)[id_].name: own.side for id_, own in placements(study).items()}
    assert sides == {"note 0": Side.HOLD_OUT}


def test_an_older_studys_file_names_move_to_the_key(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/study", tmp_path / "old")
    with open_study(tmp_path / "old") as study:
        first = next(iter(documents(study)))
        with study.transaction():
            sql = "UPDATE document SET name = ?, source = ? WHERE id = ?"
            study.write(sql, [("quillfeather", "Fall/quillfeather.docx", first)])
        study.forget(Change.ALL)
        backups.copy_database(study.folder, backups.Occasion.ROUTINE)
        with pytest.raises(UserError, match="must be searched"):
            require_no_guesses(study)
        protect(study, Lists())
        require_no_guesses(study)
        assert attributes.from_folder(study, 1)[first] == "Fall"
    assert not holders(tmp_path / "old", "quillfeather")


def test_unusual_names_in_ids_and_attributes_are_guessed_and_removed(study):
    row = {"document": "Xiomara Okonjo", "TA": "Fatoumata", "LastName": "okonjo", "text": "Up."}
    import_rows(study, [row, row | {"document": "R_3Qxkp7Wbrt", "LastName": "", "TA": "Optics"}])
    assert waiting(study) == ["Fatoumata", "Okonjo", "Xiomara", "okonjo"]
    review(study, *waiting(study))
    assert not holders(study.folder, "xiomara", "okonjo", "fatoumata")


def test_a_removed_name_that_is_also_a_word_is_asked_about_wherever_else_it_stands(study):
    bring(study, {"a.txt": "I timed it with Hunter. Hunter, of course, won."})
    assert waiting(study) == ["Hunter"]
    review(study, "Hunter")
    assert waiting(study) == ["Hunter"]
    review(study, "Hunter")
    assert not holders(study.folder, "hunter")


@pytest.mark.parametrize(
    ("values", "name"), [(["Lab 1", "lab_2b"], "lab"), (["Lab 1", "Week 2"], ""), (["F22"], "")]
)
def test_an_attributes_values_suggest_its_name(values, name):
    assert attributes.suggested_name(dict(enumerate(values))) == name


def test_the_sample_study_has_no_name_to_review(tmp_path):
    with open_study(create_sample(tmp_path / "sample")) as sample:
        assert not waiting(sample)
