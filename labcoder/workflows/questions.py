"""Which codes score answers, and what their items ask."""

from labcoder.domain.codes import Code, CodeKind, item_levels
from labcoder.domain.sampling import Side
from labcoder.domain.scoring import NO_ITEM, Question
from labcoder.study.codebook import codes, items
from labcoder.study.documents import layout
from labcoder.study.samples import placements
from labcoder.study.store import Study


def scores_answers(study: Study, code: Code) -> bool:
    """A scale that is given to the sentences of longer documents is coded like a category."""
    if code.kind is not CodeKind.SCALE:
        return False
    rows = layout(study)
    return bool(rows.items.any()) or len(rows.spans) == len(rows)


def suits_folds(study: Study) -> bool:
    """Scorers are tested in five folds, unless a hold-out has been set aside."""
    scored = [scores_answers(study, code) for code in codes(study).values()]
    held = (place.side is Side.HOLD_OUT for place in placements(study).values())
    return bool(scored) and all(scored) and not any(held)


def questions(study: Study, code: Code) -> dict[int, Question]:
    """By item, and for the answers that have none."""
    found = {}
    for item in items(study).values():
        places = tuple(item_levels(code, item))
        levels = tuple(code.levels[place] for place in places)
        found[item.id] = Question(item.name, item.task, item.rubric, levels, places)
    whole = Question("", "", code.wording.definition, code.levels, tuple(range(len(code.levels))))
    return found | {NO_ITEM: whole}
