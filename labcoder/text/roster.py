"""Finding the people of a roster in text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

from labcoder.domain.documents import Language
from labcoder.domain.people import Person
from labcoder.text import name_words as words
from labcoder.text.lexicon import is_common, is_word
from labcoder.text.name_words import WORD, plain, spellings
from labcoder.text.placeholders import Placeholder, Span

_LAW = re.compile(r"(?:['’]s?)? (?:\w+ )?(?:laws?|constant|principle|effect|theorem)\b|['’]?sche")
_WITHIN_NAME = (" ", "-", "'", "’", "_", ", ", ",", ".")
_UNSPACED = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{2,}")
"""Scripts that put no space after a name."""
_ID = re.compile(r"(?<![^\W_])(?<!\d[.,])[^\W_]+(?:-[^\W_]+)*(?![^\W_]|[.,]\d)")


def is_also_word(name: str, language: Language) -> bool:
    key = plain(name)
    if key in words.EPONYMS or key in words.WORD_NAMES or key in words.SYMBOLS:
        return True
    if key in words.USUAL_NAMES:
        return False
    return key in words.NOT_PEOPLE or is_common(name, language) or is_common(key, language)


class Roster:
    def __init__(self, people: Iterable[Person], language: Language) -> None:
        self._language = language
        self._bearers: dict[str, set[int]] = defaultdict(set)
        self._doubtful: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        self._ids: set[str] = set()
        unspaced: set[str] = set()
        for number, person in enumerate(people):
            self._add(number, WORD.findall(person.name))
            self._ids |= {plain(id_) for id_ in person.ids if _is_telling(id_, language)}
            unspaced.update(_UNSPACED.findall(f"{person.name} {person.name.replace(' ', '')}"))
        self._bearers = dict(self._bearers)
        self._unspaced = sorted(unspaced, key=len, reverse=True)

    def find(self, text: str) -> tuple[list[Span], list[str]]:
        """What is surely a name or an id, and the words that may be names."""
        spans = list(self._others(text))
        if not self._bearers or not any(map(self._name_in, WORD.findall(text))):
            return spans, []
        tokens, doubts = list(WORD.finditer(text)), []
        for index, token in enumerate(tokens):
            name = self._name_in(token[0])
            if not name or text[max(token.start() - 1, 0) : token.end() + 1] in set(Placeholder):
                continue
            beside = [tokens[n] for n in (index - 1, index + 1) if 0 <= n < len(tokens)]
            if self._is_sure(token, name) or any(self._joins(token, name, t) for t in beside):
                genitive = name != plain(token[0])
                spans.append(Span(token.start(), token.end() - genitive, Placeholder.NAME))
            elif name not in words.PARTICLES and len(name) > 1:
                doubts.append(token[0])
        return spans, doubts

    def _add(self, number: int, parts: Sequence[str]) -> None:
        for part in parts:
            doubtful = len(part) < 2 or plain(part) in words.PARTICLES
            for key in spellings(part):
                self._bearers[key].add(number)
                if doubtful or is_also_word(part, self._language):
                    self._doubtful.add(key)
        pairs = list(pairwise(parts))
        self._pairs.update((plain(a), plain(b)) for a, b in pairs)
        if len(parts) > 1:
            # As in logins and file names: annaschmidt, schmidtanna, aschmidt.
            first, last = parts[0], parts[-1]
            initials = (first[0], last), (last[0], first)
            for a, b in (*pairs, (first, last), (last, first), *initials):
                for joined in map("".join, product(spellings(a), spellings(b))):
                    if len(joined) > 5 and not is_also_word(joined, self._language):
                        self._bearers[joined].add(number)

    def _name_in(self, word: str) -> str:
        """Its plain form, less the s of a genitive without an apostrophe, if that is a name."""
        key = plain(word)
        if key in self._bearers:
            return key
        if key[-1:] != "s" or len(key) < 4 or key[:-1] not in self._bearers:
            return ""
        unusual = key[:-1] not in words.USUAL_NAMES
        ordinary = key[:-1] in self._doubtful or (unusual and is_word(word, self._language))
        return "" if ordinary and word.islower() else key[:-1]

    def _is_sure(self, token: re.Match[str], name: str) -> bool:
        text, word = token.string, token[0]
        if name in self._doubtful or (len(name) < 3 and not word.istitle()):
            return False
        if name != plain(word) and name not in words.USUAL_NAMES and is_word(word, self._language):
            return False
        before = re.search(r"(\w+)[-–]$", text[max(0, token.start() - 30) : token.start()])
        in_term = before and plain(before[1]) in words.EPONYMS  # Geiger-Müller
        return not (in_term or _LAW.match(text, token.end()))

    def _joins(self, token: re.Match[str], name: str, other: re.Match[str]) -> bool:
        """Whether a doubtful word and its neighbour are one person's name, or title and name."""
        first, second = sorted((token, other), key=lambda match: match.start())
        gap, partner = token.string[first.end() : second.start()], self._name_in(other[0])
        capital = token[0][0].isupper()
        if other is first and plain(other[0]) in words.TITLES and gap in (" ", ". "):
            return capital and other[0][0].isupper()
        shared = self._bearers[name] & self._bearers.get(partner, set())
        if gap not in _WITHIN_NAME or not shared or partner == name:
            return False
        in_order = ((name, partner) if token is first else (partner, name)) in self._pairs
        if name in words.PARTICLES or len(name) == 1:
            return (
                in_order
                and gap != ", "
                and (other[0][0].isupper() or partner not in self._doubtful)
            )
        if partner in words.PARTICLES and in_order:
            return capital
        if partner in self._doubtful:
            return capital and other[0][0].isupper() and len(partner) > 1
        # A roster may list the family name first, so “Okafor will” proves nothing by its order.
        return capital or (other[0].islower() and (token is first or in_order))

    def _others(self, text: str) -> Iterator[Span]:
        for found in _ID.finditer(text) if self._ids else ():
            if plain(found[0]) in self._ids:
                yield Span(*found.span(), Placeholder.ID)
        for name in () if text.isascii() else self._unspaced:
            for found in re.finditer(name, text) if name in text else ():
                yield Span(*found.span(), Placeholder.NAME)


def _is_telling(id_: str, language: Language) -> bool:
    """A short number may as well be a measurement."""
    if id_.isdigit():
        return len(id_) > 5
    return len(id_) > 3 and not (id_.isalpha() and is_also_word(id_, language))
