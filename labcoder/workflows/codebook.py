"""Writing the codebook."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from labcoder.domain.codes import COLOURS, KEYS, PRESENCE_LEVELS, Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold
from labcoder.domain.phrases import quoted
from labcoder.study import codebook
from labcoder.study.codings import levels_in_use, revision_in_use
from labcoder.study.handouts import home_study
from labcoder.study.store import Change, Study, new_id


def find_code(study: Study, name: str) -> Code:
    codes = {code.name: code for code in codebook.codes(study).values()}
    return codes[find_name(name, codes, "code")]


def check_own_codebook(study: Study) -> None:
    if home_study(study):
        raise UserError(
            "This codebook came in a packet, and everyone must code by the same one. Suggest a "
            "change in a memo (M on the Code page); the next packet brings the new wording."
        )


def draft_code(name: str, kind: CodeKind, levels: Sequence[str], others: Collection[Code]) -> Code:
    """A code with the first colour and key that are free."""
    colour = min(COLOURS.values(), key=[other.colour for other in others].count)
    key = next((key for key in KEYS if key not in {other.key for other in others}), "")
    levels = PRESENCE_LEVELS if kind is CodeKind.PRESENCE else levels
    return Code(new_id(), name, kind, tuple(levels), colour, key)


def add_code(
    study: Study, name: str, kind: CodeKind = CodeKind.PRESENCE, levels: Sequence[str] = ()
) -> Code:
    others = codebook.codes(study).values()
    name = checked_name(name, (other.name for other in others), "code")
    code = draft_code(name, kind, levels, others)
    _check_levels(code)
    with study.action("add a code", Change.CODES):
        codebook.add_code(study, code)
    return code


def update_code(study: Study, code: Code) -> None:
    """New wording is a new revision once anything was coded under the old.

    Taking another code's key gives that code this one's old key.
    """
    old = codebook.codes(study)[code.id]
    others = [other for other in codebook.codes(study).values() if other.id != code.id]
    name = checked_name(code.name, (other.name for other in others), "code")
    code = replace(code, name=name, revision=old.revision)
    if code == old:
        return
    if code.key not in ("", *KEYS):
        raise UserError("A code’s key must be one of the digits 1 to 9.")
    if code.levels != old.levels:
        _check_levels(code)
        if lost := levels_in_use(study, old) - set(code.levels):
            raise UserError(
                f"Sentences are coded {quoted(sorted(lost))}, so that must stay a level."
            )
    with study.action("edit a code", Change.CODES):
        reworded = (code.wording, code.levels) != (old.wording, old.levels)
        revised = reworded and revision_in_use(study, old)
        codebook.store_version(study, replace(code, revision=old.revision + revised))
        for other in others:
            if code.key and other.key == code.key:
                codebook.store_version(study, replace(other, key=old.key))


def remove_code(study: Study, code: Code) -> None:
    with study.action("remove a code", Change.CODES):
        study.remove([code.id])


def _check_levels(code: Code) -> None:
    if len(set(map(fold, code.levels))) != len(code.levels) or len(code.levels) < 2:
        raise UserError(f"“{code.name}” needs at least two levels, each with its own name.")
