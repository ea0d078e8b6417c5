"""What was done in a study, by whom and when. It holds ids and levels, never anyone's text."""

from dataclasses import dataclass

from labcoder.study.store import Study


@dataclass(frozen=True)
class Deed:
    seq: int
    name: str
    time: str
    coder: int | None
    """Who was at the keyboard, if that is known."""
    undone: bool


@dataclass(frozen=True)
class Detail:
    """One thing that an action stored."""

    action: int
    kind: str
    stamp: int | None
    coder: int | None
    segment: int | None
    code: int | None
    level: str
    revision: int | None


def deeds(study: Study) -> list[Deed]:
    rows = study.query("SELECT seq, name, time, coder, undone FROM action ORDER BY seq")
    return [Deed(seq, name, time, coder, bool(undone)) for seq, name, time, coder, undone in rows]


def details(study: Study) -> list[Detail]:
    """A label's kind is its basis."""
    queries = (
        "basis, stamp, coder, segment, code, level, revision FROM coding",
        "'settled', NULL, NULL, segment, code, level, NULL FROM settlement",
        "kind, stamp, coder, segment, code, iif(kind = 'example', text, ''), NULL FROM note",
        "'codebook entry', NULL, NULL, NULL, code, '', revision FROM code_version",
        "iif(retired, 'retired', 'in use'), NULL, NULL, NULL, code, '', NULL FROM retirement",
    )
    return [
        Detail(*row) for q in queries for row in study.query(f"SELECT action, {q} ORDER BY seq")
    ]
