"""Counting an answer's words, and those of a list in any of their forms."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import simplemma

from labcoder.domain.documents import Language

_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_PART = 5


def count_terms(texts: Sequence[str], terms: Iterable[str], language: Language) -> list[int]:
    """For each text. A German compound counts if it ends in a term, as Bewegungsenergie does."""

    def forms(word: str) -> set[str]:
        return {word.lower(), simplemma.lemmatize(word, lang=language.value).lower()}

    listed = {form for term in terms for form in forms(unicodedata.normalize("NFC", term))}

    def is_term(word: str) -> bool:
        return any(
            form[start:] in listed
            for form in forms(word)
            for start in (0, *range(3, len(form) - _SHORTEST_PART + 1))
            if not start or language is Language.GERMAN
        )

    words = [_WORD.findall(unicodedata.normalize("NFC", text)) for text in texts]
    found = set(filter(is_term, set().union(*words)))
    return [sum(word in found for word in own) for own in words]
