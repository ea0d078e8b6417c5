import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language
from labcoder.text.spelling import Speller
from labcoder.text.terms import count_terms

GERMAN, ENGLISH = (Speller.learn(own, [], []) for own in (Language.GERMAN, Language.ENGLISH))


@pytest.mark.parametrize(
    ("speller", "written", "read"),
    [
        (GERMAN, "Der Sauerstof gibt Energi.", "Der Sauerstoff gibt Energie."),
        (GERMAN, "Die Loesung ist wichitg!", "Die Lösung ist wichtig!"),
        (ENGLISH, "The temprature rose becuase of it.", "The temperature rose because of it."),
    ],
)
def test_slips_are_corrected(speller, written, read):
    assert speller.correct(written) == read


@pytest.mark.parametrize(
    ("speller", "text"),
    [
        (GERMAN, "Messunsicherheit der Kundenkarte, Wasserkochertest, Fadenpendel"),
        (GERMAN, "3,5 kWh, 20 Millibar, H2SO4, NaOH und 12 mmol/l"),
        (ENGLISH, "The arduino and the photogate didn't log 4.6e-4 mAh or 3 torrs."),
        (ENGLISH, "See lab_notse.txt, a@wrold.org and [NAME]."),
    ],
)
def test_terms_compounds_numbers_and_units_stay(speller, text):
    assert speller.corrections(text) == []


def test_the_studys_own_words_stay_and_win():
    text = "Our vernier was off."
    answers = [f"The pasco cart {number}" for number in "abc"]
    assert Speller.learn(Language.ENGLISH, answers, []).correct("a pascoo") == "a pasco"
    assert Speller.learn(Language.ENGLISH, [], ["temprature"]).corrections("temprature") == []
    assert Speller.learn(Language.ENGLISH, [], ["Use the vernier"]).correct(text) == text


@given(st.text("abeinrstuäß DT.,12-\n", max_size=40))
def test_only_the_listed_words_change(text):
    changed = GERMAN.corrections(text)
    assert (GERMAN.correct(text) == text) == (not changed)
    assert [c for c in GERMAN.correct(text) if not c.isalpha()] == [
        c for c in text if not c.isalpha()
    ]


def test_terms_are_counted_in_any_form():
    texts = ["Die Moleküle haben Bewegungsenergie.", "Wir gehen gegen Abend."]
    assert count_terms(texts, ["Molekül", "energie", "Gen"], Language.GERMAN) == [2, 0]
    assert count_terms(["Two Cells reinforce it"], ["cell", "force"], Language.ENGLISH) == [1]
