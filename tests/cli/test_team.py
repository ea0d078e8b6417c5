import json

import pytest
from typer.testing import CliRunner

from labcoder.cli.app import app
from labcoder.domain.errors import UserError
from labcoder.study.folder import open_study
from tests.notes import coded_rows, import_rows, read_csv
from tests.teams import code_as, fill


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_round_from_start_to_settling_by_command(study, tmp_path):
    fill(study)
    study.close()
    home, out, back = study.folder, tmp_path / "out.labpacket", tmp_path / "back.labpacket"
    assert "0 of 4" in run("round", home, "--coder", "first", "--coder", "Ben", "--documents", 4)
    assert "4 documents for Ben" in run("send", home, out, "--coder", "ben", "--round", 1)
    theirs = tmp_path / run("receive", out, "--in", tmp_path).strip()
    for folder, name in ((home, "First"), (theirs, "Ben")):
        with open_study(folder) as opened:
            code_as(opened, name)
    run("send-back", theirs, back)
    assert "Nothing was merged" in run("merge", home, back, "--preview")
    assert "32 labels" in run("merge", home, back)
    run("unmerge", home)
    assert "32 labels" in run("merge", home, back)
    assert "would change nothing" in run("merge", home, back)
    found = json.loads(run("agree", home, "--json"))
    assert found["rounds"]["Round 1"] == found["codes"]
    assert found["codes"]["Ball"]["krippendorff_alpha"]["value"] == 1
    run("disagreements", home, "--out", listed := tmp_path / "disputes.csv")
    with pytest.raises(UserError, match="have been compared"):
        run("unmerge", home)
    first = read_csv(listed)[0]
    assert len(read_csv(listed)) == found["codes"]["More"]["open_disagreements"]
    run("note", home, first["document"], first["position"], "--memo", "hard", "--example", "more")
    run("settle", home, first["document"], first["position"], "more", "YES", "--reason", "a rule")
    run("disagreements", home, "--out", listed)
    assert [*read_csv(listed)[0].values()][-3:] == ["First: hard", "yes", "a rule"]
    assert "hard" in run("notes", home)
    assert "settle a disagreement" in run("history", home)


def test_the_codebook_is_changed_by_command(study):
    fill(study, 1)
    study.close()
    home = study.folder
    run("code", home, "more", "--definition", "old")
    with open_study(home) as opened:
        code_as(opened, "First")
    assert (
        run("code", home, "more", "--definition", "new", "--rename", "Than")
        == "Than: revision 2.\n"
    )
    assert run("outdated", home).count("Than") == 4
    run("merge-codes", home, "than", "ball", "--into", "Either")
    assert run("retire", home, "either") == "Codes in use: none.\n"
    assert run("retire", home, "ball", "--bring-back") == "Codes in use: “Than”, “Ball”.\n"
    assert run("item", home, "Q1", "--scale", "0 to 1 in halves") == "Q1: 0, 0.5, 1.\n"


@pytest.mark.parametrize("command", ["check", "find-more"])
def test_the_models_help_by_command(study, command):
    rows = [row | {"more": ""} if n >= 72 else row for n, row in enumerate(coded_rows(9))]
    import_rows(study, [rows[0] | {"more": 0}, *rows[1:]])
    study.close()
    listed = run(command, study.folder, "more", "--most", 1).splitlines()[1].split()
    assert listed[:2] == ["note", "0" if command == "check" else "8"]
    run("relabel", study.folder, " ".join(listed[:2]), listed[2], "more", "yes")
    run("history", study.folder, "--out", path := study.folder.parent / "history.csv")
    assert [read_csv(path)[-1][key] for key in ("kind", "label")] == ["model help", "yes"]
