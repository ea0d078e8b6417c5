"""Words that may be names, waiting for a person to decide."""

from collections.abc import Iterable
from dataclasses import dataclass

from labcoder.domain.people import Ground
from labcoder.study.store import Change, Study, cached

Place = tuple[int, str]
"""A segment, and a word in it or in its document's name or attributes."""

_LIVE = """FROM name_guess CROSS JOIN live_segment ON live_segment.id = segment
    CROSS JOIN live_document ON live_document.id = document"""


@dataclass(frozen=True)
class Guess:
    segment: int
    word: str
    ground: Ground
    kept: bool
    document: int
    text: str

    @property
    def place(self) -> Place:
        return self.segment, self.word


def guesses(study: Study) -> list[Guess]:
    rows = study.query(
        f"SELECT segment, word, ground, kept, document, text {_LIVE} ORDER BY number, position"
    )
    return [
        Guess(segment, word, Ground[ground], bool(kept), document, text)
        for segment, word, ground, kept, document, text in rows
    ]


@cached(Change.DOCUMENTS)
def waiting_words(study: Study) -> int:
    return int(study.query(f"SELECT count(DISTINCT word) {_LIVE} WHERE NOT kept")[0][0])


def kept_words(study: Study) -> set[str]:
    """Those that the user found to be no names, wherever they stood."""
    sql = "SELECT word FROM name_guess GROUP BY word HAVING min(kept)"
    return {word for (word,) in study.query(sql)}


@cached(Change.DOCUMENTS)
def unsearched(study: Study) -> set[int]:
    sql = "SELECT document FROM unsearched WHERE document IN (SELECT id FROM live_document)"
    return {document for (document,) in study.query(sql)}


def note_searched(study: Study) -> None:
    study.write("DELETE FROM unsearched", [()])


def add_guesses(study: Study, new: Iterable[tuple[int, str, Ground, bool]]) -> None:
    """Segment, word, ground and whether it is kept. A word that joins the roster is asked anew."""
    study.write(
        "INSERT INTO name_guess SELECT id, ?, ?, ? FROM segment WHERE id = ? "
        "ON CONFLICT DO UPDATE SET ground = excluded.ground, kept = 0 "
        f"WHERE excluded.ground = '{Ground.ROSTER.name}' AND ground != excluded.ground",
        ((word, ground.name, kept, segment) for segment, word, ground, kept in new),
    )


def keep(study: Study, places: Iterable[Place]) -> None:
    study.write("UPDATE name_guess SET kept = 1 WHERE segment = ? AND word = ?", places)


def forget(study: Study, places: Iterable[Place]) -> None:
    """These guesses, and all whose word is no longer there."""
    study.write("DELETE FROM name_guess WHERE segment = ? AND word = ?", places)
    study.write(
        """DELETE FROM name_guess WHERE NOT EXISTS (
            SELECT 1 FROM segment JOIN document ON document.id = document
            WHERE segment.id = name_guess.segment AND (
                instr(text, word) OR instr(attributes, word) OR instr(name, word) OR EXISTS (
                    SELECT 1 FROM attribute
                    WHERE attribute.document = document.id AND instr(value, word))))""",
        [()],
    )


def pass_on(study: Study, old: int, new: int) -> None:
    """To a segment that a split or join made."""
    study.write(
        "INSERT INTO name_guess SELECT id, word, ground, kept FROM name_guess, segment "
        f"WHERE segment = ? AND id = ? AND (instr(text, word) OR ground = '{Ground.LABEL.name}') "
        "ON CONFLICT DO UPDATE SET kept = min(kept, excluded.kept)",
        [(old, new)],
    )
