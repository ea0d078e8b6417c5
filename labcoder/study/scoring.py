"""Adapted base models, and the word lists that scoring uses."""

from labcoder.domain.records import from_json, to_json
from labcoder.domain.scoring import Adaptation, ScoringWords
from labcoder.study.store import Change, Study, cached


@cached(Change.RUNS)
def adaptations(study: Study) -> dict[str, Adaptation]:
    """By name, oldest first."""
    rows = study.query("SELECT name, json FROM adaptation WHERE id NOT IN removed ORDER BY action")
    return {name: from_json(Adaptation, text) for name, text in rows}


def add_adaptation(study: Study, adaptation: Adaptation) -> None:
    row = (adaptation.id, adaptation.name, to_json(adaptation))
    study.append("adaptation", "id, name, json", [row])


@cached(Change.SETTINGS)
def scoring_words(study: Study) -> ScoringWords:
    rows = study.query("SELECT json FROM scoring_words WHERE action NOT IN undone ORDER BY seq")
    return from_json(ScoringWords, rows[-1][0]) if rows else ScoringWords()


def store_scoring_words(study: Study, words: ScoringWords) -> None:
    study.append("scoring_words", "json", [(to_json(words),)])
