"""Which strings are ordinary words, by the lemmatiser's dictionaries."""

from collections.abc import Mapping
from functools import cache, lru_cache

from labcoder.domain.documents import Language

_SHORTEST_PART = 3
_LONGEST_WORD = 60
_ENDINGS = ("ich", "lich", "isch", "etisch", "ell", "iell", "ig", "iv", "ene", "ierte", "ale")
_NOUN_ENDINGS = ("", "e", "n", "en", "es", "er", "nen", "se")
_UMLAUTS = str.maketrans("aouAOU", "äöüÄÖÜ")
_SHORTEST_SLIP = 7
_LETTERS = "abcdefghijklmnopqrstuvwxyzäöüß"


@cache
def _lemmas(language: Language) -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory  # slow to load

    return DefaultDictionaryFactory().get_dictionary(language.value)


def is_word(word: str, language: Language) -> bool:
    """In any letter case. In German, where nouns have capitals, some names pass too."""
    lemmas, lower = _lemmas(language), word.lower()
    if language is Language.GERMAN:
        return lower in lemmas or lower.capitalize() in lemmas
    return lemmas.get(lower, "").islower()


def is_common(word: str, language: Language) -> bool:
    """Stricter than `is_word`: a German noun must have a form that names lack, like a plural."""
    lemmas, noun = _lemmas(language), word.capitalize()
    if language is not Language.GERMAN or noun not in lemmas or word.lower() in lemmas:
        return is_word(word, language)
    mutated = (noun[:n] + noun[n].translate(_UMLAUTS) + noun[n + 1 :] for n in range(len(noun)))
    forms = (stem + end for stem in {noun, *mutated} for end in _NOUN_ENDINGS)
    inflected = lemmas[noun] not in (noun, noun.removesuffix("s"))
    return inflected or any(form != noun and lemmas.get(form) == noun for form in forms)


def is_clipped(word: str, language: Language) -> bool:
    """Whether it is no word as it stands, but a German adjective without its ending: “tatsächl”."""
    lemmas = _lemmas(language) if language is Language.GERMAN else {}
    return word.islower() and word not in lemmas and any(word + end in lemmas for end in _ENDINGS)


def is_proper_noun(word: str) -> bool:
    """Of a person or place, as far as the English dictionary knows."""
    return word.capitalize() in _lemmas(Language.ENGLISH) and not is_word(word, Language.ENGLISH)


@lru_cache(maxsize=50_000)
def is_slip(word: str, language: Language) -> bool:
    """Whether it is a long word with one letter missing, wrong, added or swapped."""
    if not _SHORTEST_SLIP <= len(word) <= _LONGEST_WORD:
        return False
    for head, tail in ((word[:cut], word[cut:]) for cut in range(1, len(word))):
        changed = (letter + rest for letter in _LETTERS for rest in (tail, tail[1:]))
        tails = (tail[1:], tail[1:2] + tail[0] + tail[2:], *changed)
        if any(is_word(head + own, language) for own in tails):
            return True
    return False


@lru_cache(maxsize=50_000)
def is_compound(word: str, language: Language) -> bool:
    """Whether it ends in a long word, or is made of words, as “Fadenlänge” is."""
    if len(word) > _LONGEST_WORD:
        return True
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
        head, tail = word[:cut], word[cut:]
        heads = (head, head.removesuffix("s"), head + "en")
        if is_word(tail, language) and (
            len(tail) > 6 or (len(head) > 3 and any(is_word(own, language) for own in heads))
        ):
            return True
    return False
