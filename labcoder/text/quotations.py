"""Finding a withdrawn text where someone has quoted it, as in a memo or a codebook."""

import re
from collections.abc import Iterable, Iterator

from labcoder.text.placeholders import Placeholder, Span, without

_WORD = re.compile(r"\w+")
_RUN, _SHORTEST = 5, 3
"""A quotation is so many words in a row, or a whole sentence that has the smaller number."""


class Quotations:
    def __init__(self, withdrawn: Iterable[str], staying: Iterable[str]) -> None:
        """What is also in a text that stays, such as a handout's question, is not withdrawn."""
        self._runs: set[tuple[str, ...]] = set()
        for words in map(_words, withdrawn):
            if len(words) >= _SHORTEST:
                self._runs.update(_runs(words, min(len(words), _RUN)))
        self._lengths = {len(run) for run in self._runs}
        for words in map(_words, staying):
            for length in self._lengths:
                self._runs.difference_update(_runs(words, length))

    def erase(self, text: str) -> str:
        found = list(_WORD.finditer(text))
        words = [word[0].casefold() for word in found]
        spans = [
            Span(found[start].start(), found[start + length - 1].end(), Placeholder.WITHDRAWN)
            for length in self._lengths
            for start, run in enumerate(_runs(words, length))
            if run in self._runs
        ]
        return without(text, spans)


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)
