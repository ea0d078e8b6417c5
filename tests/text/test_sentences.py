import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language
from labcoder.text import sentences
from labcoder.text.sentences import split_sentences

# A bar marks the end of a sentence.
ENGLISH = {
    "unit": "It hit 12 V. |Smoke rose. |We waited 30 sec. |4 fuses were left.",
    "unit inside a sentence": "We used a 10 cm. long rod.",
    "missing space": "The cart stopped.|We got 4.5.|This is high.|Friction did it.",
    "lower-case start": "we redid it 3 times. |results below. |looks ok",
    "lower-case symbol": "R^2 = 0.998. |v rises to 3.0 m/s. |t' is small.",
    "lower case after a short word": "The lid came off. |water went up. |It is prop. to mass.",
    "symbol as subject": "The slope is k. |k depends on it. |The unit is V. |Ohm said so.",
    "capital symbol": "We need a bigger N. |Ten is too few. |We varied R. |Raising it helped.",
    "initials": "We asked John F. Miller, Dr. K. Ball and A. Smith about it.",
    "lettered list": "Steps: a. zero it. |b. weigh the cup.",
    "questions": "Is it linear? |not really! |why not?",
    "abbreviations": "Round the displ. to 3 sig. figs. |The rest is noise.",
    "leading abbreviation": "Force vs. Extension is straight, e.g. The Hooke plot.",
    "etc": "We tried tape, glue, etc. but gave up on clips, pins, etc. |Nothing held.",
    "reference": "In trial 2 Eq. 4 holds, as Kim et al. (2019) found.",
    "names": "Dr. Okafor told us of J. J. Thomson. |Thanks!",
    "file names and code": "We ran np.mean on Trial2.xlsx from www.Lab.Org at 3 N.m torque.",
    "list numbers": "1. Weigh it. |2. Hang it up.",
    "caption": "Table 4. Times for all carts.",
    "brackets": "One value (it was 3.2 N. too high!) was dropped. |(We forgot why.) |All is well.",
    "inch marks": 'One is 12" long. |It is bent. |One is 6" long.',
    "words that look like abbreviations": "We used a pen. |Marks faded as we let go. |Sad.",
    "citation number": "It is known.¹ |We checked it.",
    "line breaks": "Things to fix\n|- the clamp that holds the\nstring\n|- the timer",
}
GERMAN = {
    "Einheit": "Der Strom beträgt 2 A.|Spannung bleibt gleich. |Wir warten 5 Min. und messen.",
    "Ordinalzahl": "Am 3. Mai lief der 2. Durchgang. |Das Ergebnis ist 5. |Wir sind froh.",
    "Datum": "Am 12.11. haben wir gemessen. |Es ging gut.",
    "Abkürzung vor Nomen": "Die max. Auslenkung und die durchschn. Zeit fehlen.",
    "mehrteilige Abkürzung": "Das liegt i. d. R. v. a. an Luft, z.B. Wind. |Reibung ist egal.",
    "Formelzeichen": "Wir messen die Höhe h. |Fehler gibt es an Punkt A. |Punkt B passt.",
    "klein": "wert zu hoch. |nochmal messen. |evtl. sensor kaputt",
    "gekürztes Adjektiv": "Die tatsächl. Länge und die physikal. Größe fehlen. |Eisen sinkt.",
    "Wert vor Nomen": "Die Steigung beträgt 3. |Fehler sind klein.",
    "großes Formelzeichen": "Wir wiegen Körper A. |Körper B folgt. |Es waren 12. |Zwei fehlen.",
    "Zeiteinheit": "Nach 5 Min. kochte es. |Es dauerte 2 Std. |wir gingen heim.",
    "und": "Man braucht Faden u. Stoppuhr. |Alles war da.",
    "Zitat": "Sie rief: „Halt. Noch einmal.“ |Wir hielten an.",
}


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        pytest.param(language, marked, id=name)
        for language, cases in ((Language.ENGLISH, ENGLISH), (Language.GERMAN, GERMAN))
        for name, marked in cases.items()
    ],
)
def test_sentences_end_where_a_reader_ends_them(language, marked):
    expected = [" ".join(sentence.split()) for sentence in marked.split("|")]
    assert split_sentences(marked.replace("|", ""), language) == expected


def test_white_space_holds_no_sentence():
    assert split_sentences(" \n\t", Language.ENGLISH) == []


def test_a_long_paragraph_is_split_like_a_short_one():
    expected = ["Prof. Ito came by.", "Nothing moved."] * 300
    assert split_sentences(" ".join(expected), Language.ENGLISH) == expected


def test_yasbd_never_sees_a_long_run_of_dots(monkeypatch):
    lengths = []
    monkeypatch.setattr(sentences, "_yasbd_ends", lambda text, _: lengths.append(len(text)) or ())
    split_sentences("Hmm" + "." * 50_000 + " Odd", Language.ENGLISH)
    assert 0 < max(lengths) < 1000


PIECES = [*" \n.!?…\"“„()'-:²µ😀A1a", ". ", "We", "the", "z. B.", "Fig", "5 s", "etc", "der 2"]


@given(
    st.text() | st.lists(st.sampled_from(PIECES), min_size=8).map("".join), st.from_type(Language)
)
def test_no_character_is_lost_or_added(text, language):
    result = split_sentences(text, language)
    assert "".join("".join(result).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in result)


def test_nearly_all_hard_lab_note_paragraphs_are_split_right(real_data):
    lines = (real_data / "sentences" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    right = [split_sentences(c["text"], Language(c["lang"])) == c["sentences"] for c in cases]
    assert sum(right) >= 76
