"""Writing the codebook."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, replace

from labcoder.domain.codes import (
    COLOURS,
    KEYS,
    PRESENCE_LEVELS,
    Code,
    CodeKind,
    Wording,
    is_scale_of,
)
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold, unused_name
from labcoder.domain.phrases import quoted
from labcoder.study import codebook
from labcoder.study.codings import has_labels, levels_in_use, relabel, revision_in_use
from labcoder.study.handouts import add_renaming, handouts, home_study
from labcoder.study.notes import add_note, live_notes
from labcoder.study.store import Change, Study, new_id
from labcoder.workflows.protecting import cleaner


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
    check_own_codebook(study)
    others = codebook.codes(study).values()
    name = checked_name(name, (other.name for other in others), "code")
    code = draft_code(name, kind, levels, others)
    _check_levels(code)
    with study.action("add a code", Change.CODES):
        codebook.add_code(study, code)
    return code


def update_code(study: Study, code: Code) -> None:
    """New wording is a new revision once anything was coded under the old, or sent out with it.

    Taking another code's key gives that code this one's old key.
    """
    old = codebook.codes(study)[code.id]
    others = [other for other in codebook.codes(study).values() if other.id != code.id]
    name = checked_name(code.name, (other.name for other in others), "code")
    code = replace(code, name=name, revision=old.revision)
    if code.wording.examples != old.wording.examples:
        examples = cleaner(study)(code.wording.examples)
        code = replace(code, wording=replace(code.wording, examples=examples))
    if code == old:
        return
    if replace(code, colour=old.colour, key=old.key) != old:
        check_own_codebook(study)
    if code.key not in ("", *KEYS):
        raise UserError("A code’s key must be one of the digits 1 to 9.")
    if code.levels != old.levels:
        _check_levels(code)
        if lost := levels_in_use(study, old) - set(code.levels):
            raise UserError(
                f"Sentences are coded {quoted(sorted(lost))}, so that must stay a level."
                + (" Use “Rename a category” instead." if old.kind is CodeKind.CATEGORY else "")
            )
        dropped = set(old.levels) - set(code.levels)
        for item in codebook.items(study).values():
            if is_scale_of(old, item) and (needed := dropped.intersection(item.levels)):
                raise UserError(f"The item “{item.name}” has the level {quoted(sorted(needed))}.")
    with study.action("edit a code", Change.CODES):
        reworded = (code.wording, code.levels) != (old.wording, old.levels)
        sent = any(own.revisions.get(old.id) == old.revision for own in handouts(study).values())
        revised = reworded and (sent or revision_in_use(study, old))
        codebook.store_version(study, replace(code, revision=old.revision + revised))
        for other in others:
            if code.key and other.key == code.key:
                codebook.store_version(study, replace(other, key=old.key))


def rename_level(study: Study, code: Code, old: str, typed: str) -> None:
    """Its labels go with it. Giving it the name of another category merges the two."""
    check_own_codebook(study)
    if code.kind is not CodeKind.CATEGORY:
        raise UserError(f"“{code.name}” has no categories to rename.")
    old, new = (
        find_name(old, code.levels, "category", "The code"),
        checked_name(typed, (), "category"),
    )
    new = next((x for x in code.levels if x != old and fold(x) == fold(new)), new)
    if new == old:
        return
    staying = [level for level in code.levels if level != old or new not in code.levels]
    kept = (new if level == old else level for level in staying)
    renamed = replace(code, levels=tuple(kept))
    _check_levels(renamed)
    with study.action("rename a category", Change.CODES | Change.LABELS):
        codebook.store_version(study, renamed)
        relabel(study, code, old, new)
        add_renaming(study, code.id, old, new)
        for note in live_notes(study):
            if (note.code, note.text) == (code.id, old):
                add_note(study, note.segment, note.coder, note.kind, new, code.id)


def retire_code(study: Study, code: Code) -> None:
    """It is no longer coded, trained or reported. Its labels stay, and it can be brought back."""
    check_own_codebook(study)
    with study.action("retire a code", Change.CODES):
        codebook.store_retirement(study, code, retired=True)


def retired_codes(study: Study) -> list[Code]:
    return [c for c in codebook.all_codes(study).values() if c.id in codebook.successors(study)]


def restore_code(study: Study, code: Code) -> None:
    """Bringing back a part of a merged code brings back all its parts, and retires the whole."""
    check_own_codebook(study)
    whole = codebook.all_codes(study).get(codebook.successors(study)[code.id] or 0)
    if whole and codebook.successors(study).get(whole.id):
        raise UserError(f"“{whole.name}” was itself merged since. Bring that back first.")
    returning = codebook.parts(study, whole.id) if whole else [code]
    others = [other for other in codebook.codes(study).values() if other != whole]
    with study.action("bring back a code", Change.CODES):
        if whole:
            codebook.store_retirement(study, whole, retired=True)
        for own in returning:
            name = unused_name(own.name, {fold(other.name) for other in others})
            taken = own.key in {other.key for other in others}
            key = draft_code(name, own.kind, own.levels, others).key if taken else own.key
            others.append(replace(own, name=name, key=key))
            codebook.store_retirement(study, own, retired=False)
            codebook.store_version(study, others[-1])


def merge_codes(study: Study, parts: Sequence[Code], name: str) -> Code:
    """A new code that a sentence has if it has any of the parts, which are retired."""
    check_own_codebook(study)
    parts = list(dict.fromkeys(parts))
    if len(parts) < 2 or any(part.kind is not CodeKind.PRESENCE for part in parts):
        raise UserError("Choose at least two yes/no codes to merge.")
    others = [other for other in codebook.codes(study).values() if other not in parts]
    name = checked_name(name, (other.name for other in others), "code")
    fields = zip(*(astuple(part.wording) for part in parts), strict=True)
    texts = ["\n".join(dict.fromkeys(filter(None, own))) for own in fields]
    wording = Wording(texts[0].replace("\n", " / "), *texts[1:])
    whole = replace(parts[0], id=new_id(), name=name, wording=wording, revision=1)
    with study.action("merge codes", Change.CODES):
        codebook.add_code(study, whole)
        for part in parts:
            codebook.store_retirement(study, part, retired=True, successor=whole.id)
    return whole


def remove_code(study: Study, code: Code) -> None:
    """Only one that nobody has used or been sent."""
    check_own_codebook(study)
    if is_used(study, code):
        raise UserError(f"“{code.name}” has been used. Retire it instead, which keeps its labels.")
    with study.action("remove a code", Change.CODES):
        study.remove([code.id])


def is_used(study: Study, code: Code) -> bool:
    sent = any(code.id in own.revisions for own in handouts(study).values())
    return sent or bool(codebook.parts(study, code.id)) or has_labels(study, code)


def _check_levels(code: Code) -> None:
    if len(set(map(fold, code.levels))) != len(code.levels) or len(code.levels) < 2:
        raise UserError(f"“{code.name}” needs at least two levels, each with its own name.")
