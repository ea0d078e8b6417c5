"""Taking what identifies people out of a text."""

from collections.abc import Collection

from labcoder.domain.documents import Language
from labcoder.domain.people import Ground, Key, Person
from labcoder.text.contacts import contacts, id_expression
from labcoder.text.name_guesses import guesses, label_guesses
from labcoder.text.name_words import WORD
from labcoder.text.placeholders import Placeholder, Span, without
from labcoder.text.roster import Roster, is_also_word


class NameFinder:
    def __init__(self, key: Key, language: Language) -> None:
        self._language = language
        self._confirmed = set(key.removed)
        confirmed = (Person(word) for word in key.removed if not is_also_word(word, language))
        # A consent list may name people whom the roster lacks.
        self._roster = Roster((*key.roster, *(key.consent or ()), *confirmed), language)
        self._ids = id_expression(key.id_pattern) if key.id_pattern else None

    def clean(self, text: str) -> str:
        """Without roster names, e-mail addresses, phone numbers and ids."""
        return self._clean(text)[0]

    def search(self, text: str) -> tuple[str, dict[str, Ground]]:
        """The clean text, and the words in it that may be names too."""
        clean, doubts = self._clean(text)
        found = dict(guesses(clean, self._language))
        if self._confirmed:
            found |= dict.fromkeys(self._confirmed.intersection(WORD.findall(clean)), Ground.USUAL)
        return clean, found | dict.fromkeys(doubts, Ground.ROSTER)

    def in_label(self, title: str, value: str) -> dict[str, Ground]:
        """The words that may be names in a clean attribute value or document name."""
        doubts = [word for word in self._clean(value)[1] if not word.islower()]
        found = (*doubts, *label_guesses(title, value, self._language))
        return dict.fromkeys(found, Ground.LABEL)

    def _clean(self, text: str) -> tuple[str, list[str]]:
        spans, doubts = self._roster.find(text)
        spans += contacts(text)
        if self._ids:
            spans += [
                Span(*id_.span(), Placeholder.ID) for id_ in self._ids.finditer(text) if id_[0]
            ]
        if not spans:
            return text, doubts
        clean = without(text, spans)
        return clean, [word for word in doubts if word in WORD.findall(clean)]


def without_words(text: str, names: Collection[str]) -> str:
    """Each of these words, in exactly this spelling, becomes a placeholder."""
    found = (word for word in WORD.finditer(text) if word[0] in names) if names else ()
    return without(text, [Span(*word.span(), Placeholder.NAME) for word in found])
