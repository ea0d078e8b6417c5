import pytest

from labcoder.domain.codes import CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.formats.columns import Columns, guess_columns
from labcoder.formats.scales import parse_scale
from labcoder.study.codebook import codes, items
from labcoder.study.coders import coders
from labcoder.study.documents import documents
from labcoder.workflows import importing
from labcoder.workflows.import_codebook import known_items
from labcoder.workflows.sentence_table import sentence_table

QUARTERS = ("0", "0.25", "0.5", "0.75", "1")
ITEMS = "item;task;rubric;levels / Q1;Why?;Heat.;0 to 3 / Q2;How?;Slowly.;quarters"


@pytest.fixture
def bring(study, tmp_path):
    """Imports tables, given by file name, with the columns that the window would propose."""

    def bring(columns=None, **tables):
        paths = [tmp_path / f"{name}.csv" for name in tables]
        for path, lines in zip(paths, tables.values(), strict=True):
            path.write_text(lines.replace(" / ", "\n"), encoding="utf-8")
        sources = importing.survey(paths)
        while sources.unmapped:
            sheet = sources.unmapped[0]
            sources = sources.mapping(sheet, columns or guess_columns(sheet))
        read = importing.read_sources(sources, Language.GERMAN, ignore_progress, known_items(study))
        return importing.store_batches(study, read)

    return bring


def exported(study, *names):
    table = sentence_table(study)
    return [tuple(row[table.header.index(name)] for name in names) for row in table.rows]


def scales(study):
    return {item.name: item.levels for item in items(study).values()}


@pytest.mark.parametrize(
    ("typed", "levels"),
    [
        *[(t, ("0", "1", "2", "3")) for t in ("0 to 3", "0–3", "0 bis 3 Punkte", "0,1,2,3")],
        *[(t, ("0", "1", "2", "3")) for t in ("0..3", "0 1 2 3", "3, 2, 1, 0", "0/1/2/3")],
        *[(t, QUARTERS) for t in ("quarters", "0 to 1 in quarters", "0-1, step 0,25")],
        *[(t, ("0", "0.5", "1")) for t in ("0; 0,5; 1", "0, 0,5, 1", "0,0.5,1")],
        ("poor, fair,good", ("poor", "fair", "good")),
        ("-1 to 1", ("-1", "0", "1")),
        ("", ()),
    ],
)
def test_a_scale_can_be_written_in_the_usual_ways(typed, levels):
    assert parse_scale(typed) == levels


@pytest.mark.parametrize("typed", ["3", "3 to 0", "0 to 2.5", "0 to 999", "a, A"])
def test_what_is_no_scale_is_refused(typed):
    with pytest.raises(UserError, match="scale"):
        parse_scale(typed)


def test_declared_scales_keep_the_levels_that_nobody_used(study, bring):
    bring(items=ITEMS, answers="item;text;score / Q1;Warm. Kalt.;1 / q2;Langsam;0,5")
    assert scales(study) == {"Q1": ("0", "1", "2", "3"), "Q2": QUARTERS}
    assert [code.levels for code in codes(study).values()] == [(*QUARTERS, "2", "3")]
    assert exported(study, "item", "text", "score") == [
        ("Q1", "Warm. Kalt.", 1),
        ("Q2", "Langsam", 0.5),
    ]


def test_a_score_off_its_items_scale_is_refused(bring):
    with pytest.raises(UserError, match=r"row 2: “0.5” .* not on the scale of “Q1”"):
        bring(items=ITEMS, answers="item;text;score / Q1;Warm;0,5 / Q2;Lau;1")


def test_named_levels_come_from_items_imported_earlier(study, bring):
    bring(items="item;rubric;scale / Q1;Heat.;poor, fair, good")
    bring(answers_Q1="text;score / Warm;Good / Kalt;poor")
    assert [code.levels for code in codes(study).values()] == [("poor", "fair", "good")]
    assert exported(study, "item", "score") == [("Q1", "good"), ("Q1", "poor")]


def test_a_later_table_of_items_completes_them(study, bring):
    bring(answers="item;text;score / Q1;Warm;1 / Q1;Kalt;2")
    with pytest.raises(UserError, match="were scored “2”"):
        bring(items="item;task;levels / Q1;Why?;0 to 1")
    assert bring(items=ITEMS).summary == "Imported 2 items."
    first = next(iter(items(study).values()))
    assert (first.task, first.rubric, first.levels) == ("Why?", "Heat.", ("0", "1", "2", "3"))
    assert exported(study, "score") == [(1,), (2,)]


def test_raters_columns_are_coders_of_one_scale(study, bring):
    bring(answers="text;Rater 1;Rater 2 / Warm;0;1 / Kalt;3; / Lau;2;2")
    assert [(code.name, code.levels) for code in codes(study).values()] == [("score", (*"0123",))]
    assert exported(study, "score (Rater 1)", "score (Rater 2)") == [(0, 1), (3, None), (2, 2)]


def test_files_name_items_and_a_respondents_answers_are_one_document(study, bring):
    tables = {
        "Q1": "student;text;score;time / a;Warm;1;5 / b;Kalt;0;7",
        "Q2": "student;text;score;time / b;Kalt;2;9 / c;Lau;0;4",
    }
    assert (bring(**tables).segments, bring(**tables).segments) == (4, 0)
    rows = [("a", "Q1", 1, "5"), ("b", "Q1", 0, "7"), ("b", "Q2", 2, "9"), ("c", "Q2", 0, "4")]
    assert exported(study, "document", "item", "score", "time") == rows
    bring(later="student;item;text / a;Q3;Heiß")
    assert exported(study, "document", "position", "item")[1] == ("a", 2, "Q3")
    study.undo()
    assert exported(study, "document", "item", "score", "time") == rows


def test_another_class_with_the_same_ids_is_not_merged(study, bring):
    bring(fall="student;item;text / 1;Q1;Warm / 2;Q1;Kalt / 3;Q2;Lau")
    bring(spring="student;item;text / 1;Q1;Heiß / 2;Q1;Eisig / 3;Q1;Mild")
    assert len(documents(study)) == 6


def test_a_respondent_cannot_be_on_two_sides(bring):
    with pytest.raises(UserError, match="stay on one side"):
        bring(
            Q1="student;text;score;split / a;Warm;1;train",
            Q2="student;text;score;split / a;Kalt;0;test",
        )


def test_two_coders_copies_in_one_import_are_named_by_their_files(study, bring):
    columns = Columns("text", codes={"score": CodeKind.CATEGORY})
    bring(columns, Ana="text;score / A;up / B;down", Bo="text;score / A;up / B;up")
    assert [coder.name for coder in coders(study).values()] == ["First", "Ana", "Bo"]
    assert exported(study, "score (Ana)", "score (Bo)") == [("up", "up"), ("down", "up")]


def test_two_raters_copies_are_not_two_items(study, bring):
    bring(Ana="text;score / A;1 / B;0 / C;2", Bo="text;score / B;1 / A;1")
    assert not items(study)
    assert exported(study, "score (Ana)", "score (Bo)") == [(1, 1), (0, 1), (2, None)]


def test_any_coder_may_fill_in_an_attribute(study, bring):
    bring(t="document;text;coder;lab / 1;A;P; / 1;A;Q;Optics")
    assert exported(study, "lab") == [("Optics",)]
