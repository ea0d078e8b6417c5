"""Which codes score answers, and what their items ask."""

from labcoder.domain.codes import Code, CodeKind, item_levels
from labcoder.domain.sampling import Side
from labcoder.domain.scoring import NO_ITEM, Question, is_telling
from labcoder.study.codebook import codes, items
from labcoder.study.documents import layout, texts
from labcoder.study.runs import runs
from labcoder.study.samples import placements
from labcoder.study.store import Study


def scores_answers(study: Study, code: Code) -> bool:
    """A scale that is given to the sentences of longer documents is coded like a category."""
    if code.kind is not CodeKind.SCALE:
        return False
    rows = layout(study)
    has_scorer = any(run.settings.scorer and code.id in run.codes for run in runs(study))
    return has_scorer or bool(rows.items.any()) or len(rows.spans) == len(rows)


def short_answers(study: Study) -> set[int]:
    """Documents that many students can have written alike. A scorer must be free to learn one
    and be tested on another, as it will meet them again."""
    if not any(scores_answers(study, code) for code in codes(study).values()):
        return set()
    written, spans = texts(study), layout(study).spans
    return {id_ for id_, span in spans.items() if not any(map(is_telling, written[span]))}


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
