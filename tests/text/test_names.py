import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.people import Key, Person
from labcoder.text.contacts import id_expression
from labcoder.text.name_removal import NameFinder
from labcoder.text.placeholders import is_same_text

NAMES = ["José Müller", "Will Okafor", "Mark Newton", "Siobhán O'Brien", "Jan van der Berg"]
NAMES += ["Smith, Anna", "Tim Sommer", "王小明", "Łucja Hooke"]
KEY = Key(0, tuple(Person(name, ("abc123", "1234567")) for name in NAMES), id_pattern="s####")


@pytest.fixture(scope="module")
def finder():
    return NameFinder(KEY, Language.ENGLISH)


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("JOSE and josé, Mueller's and Muller’s", "N and N, N's and N’s"),
        (unicodedata.normalize("NFD", "Müller left"), "N left"),
        ("Will Okafor met Mark Newton and Dr. Hooke", "N met N and Dr. N"),
        ("Okafor will go", "N will go"),
        ("O'Brien, obrien and Jan van der Berg in a van", "N, N and N in a van"),
        ("annas file annasmith_2.csv by asmith", "Ns file N_2.csv by N"),
        ("Lucja said 王小明说", "N said N说"),
        ("Savannah and Timothy timed it", "Savannah and Timothy timed it"),
        ("abc123, 1234567 and S1234, not 0.1234567", "[ID], [ID] and [ID], not 0.1234567"),
        ("To a.b+c@uni-x.edu.Then x[at]y.de", "To [EMAIL].Then [EMAIL]"),
    ],
)
def test_what_surely_names_a_student_goes_at_once(finder, text, clean):
    assert finder.clean(text).replace("[NAME]", "N") == clean


@pytest.mark.parametrize(
    "number",
    [
        *("(607) 555-0123", "607-555-0123", "607.555.0123", "+1 607 555 0123", "+16075550123"),
        *("+49 151 23456789", "0151/2345678", "030 1234567", "+44 (0)20 7946 0958"),
    ],
)
def test_phone_numbers_go(finder, number):
    assert finder.clean(f"It is {number}.") == "It is [PHONE]."


@pytest.mark.parametrize(
    "text",
    [
        *("120 340 5600", "0.123 456 7890", "+120 130 140 150", "299792458", "01/02/2024 10 30"),
        *("doi 10.1016/j.234-456-7890", "2019-2020", "5 V@2.5 kHz", "cell 1 2 3", "100-200-3000"),
        *("+20 40 60 80 100 g", "010 020 030 040", "Solar cell: 450 470 490", "cell 12 34 56 78"),
        *("we call 100 200 300 the set", "I=2A@12V.The", "force@rest.It was"),
    ],
)
def test_measurements_stay(finder, text):
    assert finder.clean(text) == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("By Hooke's law we will mark 3 Newton.", {"Hooke", "will", "mark", "Newton"}),
        ("We used a Geiger-Müller tube.", {"Müller"}),
        ("Xiomara timed it with Rajesh Stone and priya.", {"Xiomara", "Rajesh", "Stone", "priya"}),
        ("My partner Dawn asked Dr. Ball.", {"Dawn", "Ball"}),
        ("On Monday we used Ohm's law, Excel and a Gaussian in Table 2.", set()),
    ],
)
def test_guesses_stay_in_the_text_until_someone_decides(finder, text, words):
    clean, guesses = finder.search(text)
    assert (clean, set(guesses)) == (text, words)


@pytest.mark.parametrize(
    "text", ["call me at 555 0123", "cell: 6075550123", "my number is 555 0123"]
)
def test_a_number_that_is_called_a_phones_goes_in_any_form(finder, text):
    assert finder.clean(text) == text.rstrip("0123456789 ") + " [PHONE]"


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        (Language.ENGLISH, "{} measures the length.", "Thandiwe"),
        (Language.ENGLISH, "{} measures the length.", "Hunter"),
        (Language.ENGLISH, "{}: timing", "Marisol"),
        (Language.ENGLISH, "NAME: {}", "OKONKWO"),
        (Language.ENGLISH, "me and {} did it", "kaleigh"),
        (Language.GERMAN, "{} hält die Uhr.", "Thandiwe"),
        (Language.GERMAN, "{} Zeiten fehlen.", "Mustafas"),
        (Language.GERMAN, "Heute fehlt {} in Physik.", "Ulrike"),
        (Language.ENGLISH, "Name: {} Date: 3 May", "Thandiwe"),
    ],
)
def test_a_name_is_guessed_at_a_sentences_start_and_in_any_case(language, text, name):
    assert set(NameFinder(Key(0), language).search(text.format(name))[1]) == {name}


def test_german_nouns_and_slips_are_no_names():
    text = (
        "Annas Fadenlänge und Messunsicherheit zeigt im Sommer Frau Vogel mit Kwame der Tabkstelle."
    )
    clean, guesses = NameFinder(KEY, Language.GERMAN).search(text)
    assert (clean[:8], set(guesses)) == ("[NAME]s ", {"Sommer", "Vogel", "Kwame"})


@pytest.mark.parametrize("pattern", ["#", "????", "name", r"\w+", "[a"])
def test_a_pattern_that_would_destroy_text_is_refused(pattern):
    with pytest.raises(UserError, match="pattern"):
        id_expression(pattern)


PIECES = [*" -'’.,_[]@1é", "Okafor", "JOSÉ", "will", "Will", "van", "[NAME]", "a@b.de", "fell", "s"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join) | st.text(max_size=40))
def test_removal_leaves_no_sure_name_and_changes_nothing_else(finder, text):
    clean, guesses = finder.search(text)
    assert not {"Okafor", "JOSÉ", "a@b.de"} & set(clean.split())
    assert is_same_text(clean, text)
    assert clean.count("fell") == text.count("fell")
    assert all(word in clean for word in guesses)
