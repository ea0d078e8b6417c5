"""The list of possible names, as a person goes through it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from labcoder.domain.people import Ground
from labcoder.study.guesses import Guess

_BEFORE, _AFTER = 45, 70


def by_word(guesses: Iterable[Guess]) -> dict[str, list[Guess]]:
    """The likeliest names first."""
    words: dict[str, list[Guess]] = defaultdict(list)
    for guess in guesses:
        words[guess.word].append(guess)
    order = [Ground.USUAL, Ground.LABEL, Ground.PLACE, Ground.ROSTER, Ground.UNKNOWN]

    def rank(word: str) -> tuple[bool, int, str]:
        return word.islower(), min(order.index(guess.ground) for guess in words[word]), word

    return {word: words[word] for word in sorted(words, key=rank)}


def context(guess: Guess) -> str:
    """The word, marked, with what stands around it."""
    text = guess.text
    found = re.search(rf"(?<![^\W\d_]){re.escape(guess.word)}(?![^\W\d_⁰¹²³⁴-⁹₀-₉])", text)
    if found is None:
        return f"«{guess.word}» is in the document’s name or in an attribute"
    start, end = found.span()
    before = ("…" if start > _BEFORE else "") + text[max(0, start - _BEFORE) : start]
    after = text[end : end + _AFTER] + ("…" if len(text) > end + _AFTER else "")
    return f"{before}«{guess.word}»{after}"
