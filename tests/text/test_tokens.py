import pytest

from labcoder.domain.documents import Language
from labcoder.text.tokens import tokens


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We don’t know; it's longer!", "we do not know it be long"),
        ("We won't use springs.", "we will not use spring"),
        ("Period: 1.52 + .5 - 3 * 1,000 / 2?", "period : DEC + DEC - INT * INT / INT ?"),
        ("(The string's end, 20turns)", "the string end INT turn"),
        ("", ""),
    ],
)
def test_english_tokens_follow_the_published_recipe(sentence, expected):
    assert tokens(sentence, Language.ENGLISH) == expected.split()


def test_german_decimals_have_commas():
    assert tokens("1,5 und 1.000 Kugeln", Language.GERMAN) == ["DEC", "und", "INT", "kugel"]
