import json
import subprocess
import sys

import pytest

from labcoder.__main__ import main
from tests.notes import coded_rows, read_csv, write_csv

COLUMNS = ("--text", "text", "--document", "document")


@pytest.fixture
def labcoder(monkeypatch, capsys):
    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["labcoder", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main()
        out, err = capsys.readouterr()
        assert bool(end.value.code) == fails, err
        return err if fails else json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def folder(labcoder, tmp_path):
    table = write_csv(tmp_path / "notes.csv", coded_rows())
    labcoder("import", tmp_path / "study", table, *COLUMNS, "--code", "more")
    return tmp_path / "study"


def test_exported_rows_can_be_traced_to_their_files(labcoder, tmp_path):
    study, out, listed = tmp_path / "study", tmp_path / "out.csv", tmp_path / "files.csv"
    for name, text in (("b", "It fell it rose."), ("a", "It hummed.")):
        (tmp_path / f"{name}.txt").write_text(text)
    labcoder("import", study, tmp_path / "b.txt", tmp_path / "a.txt")
    labcoder("split", study, "b", 1, "--before", "it rose")
    labcoder("export", study, out)
    labcoder("documents", study, "--out", listed)
    files = {row["Document"]: row["File (from the key)"][-5:] for row in read_csv(listed)}
    traced = [(files[row["document"]], row["text"]) for row in read_csv(out)]
    assert traced == [("b.txt", "It fell"), ("b.txt", "it rose."), ("a.txt", "It hummed.")]


def test_names_are_removed_reviewed_and_withdrawn(labcoder, tmp_path):
    study, notes, out = tmp_path / "study", tmp_path / "notes", tmp_path / "out.csv"
    notes.mkdir()
    (notes / "zofia_roth.txt").write_text("Zofia ran.Thandiwe timed the Frobnix; it fell.")
    (notes / "kim_abara.txt").write_text("It hummed.")
    (notes / "other.txt").write_text("Not for the study.")
    (notes / "list.csv").write_text("Name\nZofia Roth\nKim Abara")
    lists = ("--roster", notes / "list.csv", "--consent", notes / "list.csv")
    labcoder("import", study, notes, *lists, "--receipt", out)
    assert [row["Result"] for row in read_csv(out)] == ["no consent", "imported", "imported"]
    assert labcoder("names", study, "--json")["waiting"] == {"Frobnix": 1, "Thandiwe": 1}
    command = [sys.executable, "-m", "labcoder", "export", study, out]
    assert "2 possible names" in subprocess.run(command, capture_output=True, text=True).stderr
    labcoder("names", study, "--remove", "Thandiwe", "--keep-all")
    assert "add --yes" in labcoder("withdraw", study, "Abara, Kim", fails=True)
    labcoder("withdraw", study, "Abara, Kim", "--yes")
    labcoder("split", study, "D0002", 2, "--before", "it fell")
    labcoder("join", study, "D0002", 1)
    labcoder("export", study, out)
    assert [row["text"] for row in read_csv(out)] == [
        "[NAME] ran. [NAME] timed the Frobnix;",
        "it fell.",
    ]
    assert "zofia_roth.txt" in labcoder("documents", study)
    assert "no repeated text" in labcoder("repeated", study, "--leave-out", 1, fails=True)


def test_a_failed_first_import_leaves_no_key_file(labcoder, tmp_path):
    (tmp_path / "roster.txt").write_text("Zofia Roth")
    (tmp_path / "a.docx").write_text("junk")
    roster = ("--roster", tmp_path / "roster.txt")
    labcoder("import", tmp_path / "study", tmp_path / "a.docx", *roster, fails=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.docx", "roster.txt"]


def test_a_study_goes_from_a_table_to_a_report(labcoder, folder, tiny_bert, tmp_path):
    bag = labcoder("train", folder, "--model", "bow", "--recipe", "published", "--json")
    perfect = dict.fromkeys(("auc", "accuracy", "balanced_accuracy", "kappa"), 1)
    perfect |= {"precision": 1, "recall": 1, "qwk": None}
    assert bag["codes"] == bag["validation"] == {"more": perfect}
    options = ("--base", tiny_bert, "--trials", 1, "--set", "learning_rate=0.005", "--json")
    bert = labcoder("train", folder, "--model", "bert", "--validation-only", *options)
    assert bert["validation"]["more"]["auc"] > 0.95
    assert bert["codes"] == {"more": dict.fromkeys(perfect)}
    groups = labcoder("prevalence", folder, "--run", bag["run"], "--by", "Lab", "--json")["codes"][
        "more"
    ]
    assert {name: g["raw"] for name, g in groups.items()} == pytest.approx(
        {"lab 1": 1 / 3, "lab 2": 1 / 9}
    )
    labcoder("report", folder, tmp_path / "report", "--by", "lab")
    stems = ("metrics-more", "confusion-more", "correction-more", "prevalence-more-by-lab")
    figures = {stem + end for stem in stems for end in (".pdf", ".svg", ".png", "-numbers.csv")}
    assert {file.name for file in (tmp_path / "report").iterdir()} >= figures | {
        "captions.txt",
        "resources.csv",
        "report.docx",
        "replication",
    }
    assert read_csv(tmp_path / "report" / "resources.csv")[1]["base"] == tiny_bert.name
    labcoder("export", folder, tmp_path / "all.csv")
    rows = read_csv(tmp_path / "all.csv")
    assert list(rows[0])[:7] == [
        "document",
        "position",
        "origin",
        "text",
        "lab",
        "more",
        "more (Coder 1)",
    ]
    for column in ("more", "more (bow-1)"):
        assert [row[column] for row in rows] == [str(row["more"]) for row in coded_rows()]
    assert "bert-1" in labcoder("runs", folder)


def test_runs_are_renamed_compared_applied_and_deleted(labcoder, folder, tmp_path):
    assert labcoder("train", folder, "--model", "bow", "--dry-run", "--json")["seconds"] > 0
    for recipe in ("published", "recommended"):
        labcoder("train", folder, "--model", "bow", "--recipe", recipe, "--trials", 2)
    labcoder("rename", folder, "bow-1", "Plain words")
    assert "Kappa differs by +0.00" in labcoder("compare", folder, "plain words", "bow-2")
    late = [row | {"more": ""} for row in coded_rows(4, first=25)]
    labcoder("import", folder, write_csv(tmp_path / "late.csv", late), *COLUMNS, "--ignore", "more")
    assert labcoder("apply", folder, "bow-2") == "Coded 4 documents.\n"
    asked = (folder, "--run", "bow-2", "--by", "lab")
    (pair,) = labcoder("differences", *asked, "--json")["codes"]["more"]
    assert (pair["group"], pair["difference"]) == ("lab 2", pytest.approx(1 / 9 - 1 / 3, abs=0.01))
    groups = labcoder("prevalence", *asked, "--only", "Lab=LAB 2", "--json")["codes"]["more"]
    assert {name: own["documents"] for name, own in groups.items()} == {"lab 2": 14}
    assert "Drew 4 documents" in labcoder("next", *asked, "--width", 0.001, "--draw")
    labcoder("delete", folder, "Plain words")
    assert "bow-1" not in labcoder("runs", folder)


def test_a_prompt_is_shown_and_changed(labcoder, folder):
    labcoder("code", folder, "more", "--summary", "Ranks two things.", "--rules", "Needs both.")
    assert labcoder("prompt", folder, "more", "--level", "summary") == (
        "Does the sentence below show “more”? Ranks two things.\n\nSentence: <the sentence to "
        "code>\n"
    )
    assert "Rules: Needs both.\nReply with" in labcoder("prompt", folder, "more", "--level", "full")
    text = coded_rows()[1]["text"]
    shown = labcoder("prompt", folder, "more", "--few-shot", "--text", "Rank?", "--example", text)
    assert shown.startswith(f"Rank?\n\nSentence: {text}\nAnswer: No\n\nSentence: <")


def test_files_get_attributes_a_codebook_and_a_sample(labcoder, tmp_path):
    for number in range(6):
        file = tmp_path / "notes" / f"lab {number % 2}" / f"Fall_{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Note number {number} begins. It ends.")
    write_csv(tmp_path / "notes" / "grades.csv", [{"team": 1, "grade": "A"}])
    study = tmp_path / "study"
    assert "6 documents with 12 sentences" in labcoder("import", study, tmp_path / "notes")
    labcoder("attribute", study, "lab", "--folder", 1)
    labcoder("attribute", study, "term", "--part", 1)
    labcoder("code", study, "Ends", "--summary", "It ends", "--colour", "green")
    assert "team attribute: term" in labcoder("settings", study, "--team", "TERM")
    drawn = labcoder("draw", study, "--by", "lab", "--each", 2).split()
    assert sorted(int(name[-1]) % 2 for name in drawn) == [0, 0, 1, 1]
    assert labcoder("agree", study, "--json")["codes"]["Ends"]["pairs"] == []


def test_an_undefined_kappa_is_null_and_explained(labcoder, tmp_path):
    rows = [{"text": text, "coder": coder, "more": 0} for coder in "PQ" for text in "ABC"]
    table = write_csv(tmp_path / "two.csv", rows)
    labcoder("import", tmp_path / "study", table, "--coder", "coder", "--code", "more")
    (pair,) = labcoder("agree", tmp_path / "study", "--json")["codes"]["more"]["pairs"]
    assert (pair["coders"], pair["n"], pair["kappa"]) == (["P", "Q"], 3, None)
    assert "cannot be told from chance" in labcoder("agree", tmp_path / "study")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --model bow --code less", "no code called “less”. Choose from “more”"),
        ("train --model bow --trials 6", "between 1 and 5"),
        ("train --model bow --set speed=3", "no setting called “speed”"),
        ("train --model bert --set epochs=many", "“many” is not a value"),
        ("train --model bert", "labcoder download answerdotai/ModernBERT-base"),
        ("train --model bow --folds 1", "between 2 and 20"),
        ("train --model llama --base bert-base-uncased --dry-run", "of the Llama family"),
        ("prompt more --example Nothing.", "not a coded sentence outside the hold-out"),
        ("prevalence --run bow-9", "no run called “bow-9”"),
        ("export out.txt", "must end in .xlsx or .csv"),
        ("import nowhere.docx", "no file or folder nowhere.docx"),
        ("report out", "nothing to report yet"),
    ],
)
def test_a_failure_is_one_clear_message_and_changes_nothing(labcoder, folder, arguments, message):
    before = (folder / "study.sqlite").read_bytes()
    command, *rest = arguments.split()
    error = labcoder(command, folder, *rest, fails=True)
    assert message in error.splitlines()[-1]
    assert error.count("Error:") == 1
    assert (folder / "study.sqlite").read_bytes() == before


def test_a_failed_import_creates_no_study(labcoder, tmp_path):
    table = write_csv(tmp_path / "notes.csv", coded_rows(1))
    labcoder("import", tmp_path / "study", table, "--text", "words", fails=True)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("modules", "absent"),
    [
        ("labcoder.__main__", "PySide6"),
        ("labcoder.ui.application, huggingface_hub", "torch"),
        (
            "labcoder.jobs.worker, labcoder.jobs.training, labcoder.models.neural.recommended",
            "PySide6",
        ),
    ],
)
def test_each_process_keeps_to_its_libraries(modules, absent):
    script = f"import sys, {modules}; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_three_coders_give_their_expected_kappas(labcoder, real_data, tmp_path):
    source = real_data / "three-coders"
    expected = json.loads((source / "expected.json").read_bytes())
    labcoder(
        "import",
        tmp_path / "s",
        source / "labels.csv",
        *COLUMNS,
        "--coder",
        "coder",
        "--code",
        "zone",
    )
    pairs = labcoder("agree", tmp_path / "s", "--json")["codes"]["zone"]["pairs"]
    assert [pair["n"] for pair in pairs] == [expected["sentences"]] * 3
    for pair in pairs:
        names = ",".join(pair["coders"])
        assert pair["kappa"] == pytest.approx(expected["zone"][names], abs=1e-6)
        for level in ("AIMX", "CONT"):
            kappa = pair["kappa_by_level"][level]
            assert kappa == pytest.approx(expected[f"is_{level}"][names], abs=1e-6)


def test_the_published_bag_of_words_reaches_its_auc_on_sofc(labcoder, real_data, tmp_path):
    table, study = real_data / "sofc" / "sentences.csv", tmp_path / "s"
    labcoder("import", study, table, *COLUMNS, "--split", "split", "--code", "experiment")
    result = labcoder(
        "train", study, "--model", "bow", "--recipe", "published", "--trials", 1, "--json"
    )
    assert result["codes"]["experiment"]["auc"] == pytest.approx(0.90, abs=0.01)
    assert "10 figures" in labcoder("report", study, tmp_path / "report", "--by", "year")
