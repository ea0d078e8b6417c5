import pytest

from labcoder.domain.errors import UserError
from labcoder.formats.people_lists import read_people


@pytest.fixture
def read(tmp_path):
    def read(lines, name="a.csv", **options):
        (tmp_path / name).write_text(lines.replace(" / ", "\n"), encoding="utf-8")
        return read_people(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "lines",
    [
        "Ida Roth / David Oduya",
        "Roth, Ida / Oduya, David",
        "Name / Roth, Ida / Oduya, David",
        "first,last / Ida,Roth / David,Oduya",
        "Physik 9b /  / Nachname;Vorname;Klasse / Roth;Ida;Neun / Oduya;David;Neun",
        "Student\tID\tSection / Points Possible\t\t / Ida Roth\t71\tOptics / David Oduya\t72\tHeat",
        "1,Ida Roth,ida@x.edu / 2,David Oduya,do@x.edu",
        "Kids / Ida Roth / David Oduya",
    ],
)
def test_a_roster_is_read_as_people_save_it(read, lines, name):
    names = [set(person.name.replace(",", "").split()) for person in read(lines, name)]
    assert [own for own in names if own != {"Kids"}] == [{"Ida", "Roth"}, {"David", "Oduya"}]


def test_ids_and_nicknames_are_taken_too(read):
    ida, nick = read(
        "First name,Last name,Preferred name,NetID,Email address / Ida,Roth,Izzy,ir7,i@x"
    )
    assert (ida.ids, nick.name) == (("ir7", "i@x"), "Izzy")


@pytest.mark.parametrize(
    "lines",
    [
        "Name,Consent / Ida,Yes / Bo,no / Cy,",
        "Name;Einwilligung;Consent date / Ida;ja;1.2.25 / Bo;nein; / Cy;;",
        "Ida,x / Bo,0 / Cy,",
    ],
)
def test_only_a_yes_is_consent(read, lines):
    people = read(lines, consent=True)
    assert [(p.name, p.consents) for p in people] == [("Ida", True), ("Bo", False), ("Cy", False)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("Name,Consent / Ida,yes / Bo,maybe", "row 3: “maybe”"),
        ("Name,Opted out / Ida,yes / Bo,no", "not clear which column"),
        ("Name,No consent / Ida,x / Bo,", "not clear which column"),
        ("Name,Status / Ida,yes / Bo,pending", "not clear which column"),
        ("Ida,yes / Bo,maybe", "not clear which column"),
        ("Name,Consent A,Consent B / Ida,yes,no", "not clear which column"),
        ("Name", "lists nobody"),
    ],
)
def test_an_unclear_consent_is_asked_about(read, lines, cause):
    with pytest.raises(UserError, match=cause):
        read(lines, consent=True)
