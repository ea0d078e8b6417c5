"""Keeping text from leaving the study while it may still hold names."""

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.study.guesses import unsearched, waiting_words
from labcoder.study.store import Study


def what_waits(study: Study) -> str:
    """Empty if nothing does."""
    if old := len(unsearched(study)):
        return f"{count(old, 'document')} from an earlier labcoder must be searched for names."
    words = waiting_words(study)
    waits = f"{count(words, 'possible name')} {'waits' if words == 1 else 'wait'} for review."
    return waits if words else ""


def waiting_notice(study: Study) -> str:
    """For an export that goes ahead all the same."""
    waits = what_waits(study)
    return waits and f"{waits} The export may hold names: see “labcoder names”."


def require_no_guesses(study: Study) -> None:
    """Before writing anything with student text that goes to other people."""
    if waits := what_waits(study):
        raise UserError(
            f"{waits} No text goes to other people until then. Use Review names on the Documents "
            "page, or “labcoder names”."
        )
