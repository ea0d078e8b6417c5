"""The published bag of words' view of a sentence."""

import re
import unicodedata
from functools import cache

import simplemma

from labcoder.domain.documents import Language

_CONTRACTIONS = [
    (re.compile(pattern), expansion)
    for pattern, expansion in (
        (r"\bwon't\b", "will not"),
        (r"\bshan't\b", "shall not"),
        (r"\bain't\b", "is not"),
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\blet's\b", "let us"),
        (r"(?<=\w)n't\b", " not"),
        (r"(?<=\w)'re\b", " are"),
        (r"(?<=\w)'ve\b", " have"),
        (r"(?<=\w)'ll\b", " will"),
        (r"(?<=\w)'d\b", " would"),
        (r"\bi'm\b", "i am"),
        (r"\b(it|that|there|here|what|who|where|how|he|she)'s\b", r"\1 is"),
        (r"(?<=\w)'s\b", ""),
    )
]
_DECIMALS = {
    Language.ENGLISH: r"(?:\d+(?:,\d{3})*|(?<![\w.]))\.\d+",
    Language.GERMAN: r"\d+(?:\.\d{3})*,\d+|\d+\.(?!\d{3}\b)\d+",
}
_TOKENS = {
    language: re.compile(
        rf"(?P<DEC>{decimal})|(?P<INT>\d+(?:[.,]\d{{3}}\b)*)|(?P<word>[^\W\d_][^\W_]*)|[?:+*/-]"
    )
    for language, decimal in _DECIMALS.items()
}
_TYPOGRAPHY = str.maketrans("’‘−×÷", "''-*/")


def tokens(sentence: str, language: Language) -> list[str]:
    """Lemmas, DEC and INT for numbers, and the symbols ? : + - * /."""
    text = unicodedata.normalize("NFC", sentence).translate(_TYPOGRAPHY)
    if language is Language.ENGLISH:
        # German keeps its capitals until the lemma is found: they tell nouns from verbs.
        text = text.lower()
        # Before lemmatising, which would turn "don't" into "do".
        for pattern, expansion in _CONTRACTIONS:
            text = pattern.sub(expansion, text)
    return [
        _lemma(match[0], language) if match.lastgroup == "word" else match.lastgroup or match[0]
        for match in _TOKENS[language].finditer(text)
    ]


@cache
def _lemma(word: str, language: Language) -> str:
    return simplemma.lemmatize(word, lang=language.value).lower()
