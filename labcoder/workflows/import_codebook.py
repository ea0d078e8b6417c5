"""The codes and items that an import adds to the codebook, or completes there."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from labcoder.domain.codes import UNREAD, Code, CodeKind, Item
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewCode, NewItem
from labcoder.domain.names import fold
from labcoder.domain.phrases import quoted
from labcoder.formats.columns import SCORE
from labcoder.formats.scales import even_scale, is_number, joint_scale
from labcoder.study import codebook, coders, codings
from labcoder.study.documents import layout
from labcoder.study.store import Study, new_id
from labcoder.workflows.codebook import draft_code


def known_items(study: Study) -> tuple[NewItem, ...]:
    return tuple(NewItem(i.name, levels=i.levels) for i in codebook.items(study).values())


class CodebookImport:
    """Make it within the import's action, before any document is added."""

    def __init__(self, study: Study, batches: Sequence[Batch], clean: Callable[[str], str]) -> None:
        self._study = study
        self.codes = {fold(code.name): code for code in codebook.codes(study).values()}
        self.items = {fold(item.name): item for item in codebook.items(study).values()}
        self._old_codes, self._old_items = dict(self.codes), dict(self.items)
        self._declared: set[str] = set()
        self._kept: list[str] = []
        for batch in batches:
            for item in batch.items:
                self._add_item(replace(item, task=clean(item.task), rubric=clean(item.rubric)))
            for code in batch.codes:
                self._add_code(code, by_item=bool(batch.items))
        self._cover_declared_scales()
        self.changed_items = self._store()

    @property
    def notices(self) -> list[str]:
        kept = f"Kept the study’s task and rubric for {quoted(self._kept, 5)}."
        return [kept] if self._kept else []

    def _add_item(self, new: NewItem) -> None:
        key = fold(new.name)
        old = self.items.get(key) or Item(new_id(), new.name)
        item = replace(old, task=old.task or new.task, rubric=old.rubric or new.rubric)
        if (new.task or item.task, new.rubric or item.rubric) != (item.task, item.rubric):
            self._kept.append(item.name)
        if new.declared:
            self._check_scores(old, new.levels)
            self._declared.add(key)
            item = replace(item, levels=new.levels)
        elif key not in self._declared and (old.levels or key not in self._old_items):
            item = replace(item, levels=_widened(old.levels, new.levels))
        elif key not in self._declared and not self._scores(old):
            item = replace(item, levels=new.levels)
        self.items[key] = item

    def _check_scores(self, item: Item, levels: Sequence[str]) -> None:
        used = {level for own in self._scores(item).values() for level in own}
        if lost := sorted(level for level in used if fold(level) not in map(fold, levels)):
            raise UserError(
                f"Answers to “{item.name}” were scored {quoted(lost)}, which is not on its new "
                f"scale, {quoted(levels)}. Correct the scale."
            )

    def _scores(self, item: Item) -> dict[str, set[str]]:
        """For each scale, the levels that the item's answers have in the study."""
        answers, found = layout(self._study).items == item.id, {}
        for key, code in self._old_codes.items():
            if code.kind is CodeKind.SCALE and answers.any():
                labels = [codings.settled_labels(self._study, code)[answers]]
                for coder in coders.coders(self._study).values():
                    labels.append(codings.coder_labels(self._study, code, coder)[answers])
                if used := {code.levels[n] for n in np.unique(labels) if n != UNREAD}:
                    found[key] = used
        return found

    def _add_code(self, new: NewCode, by_item: bool) -> None:
        old = self.codes.get(fold(new.name))
        if old is None:
            retired = (fold(code.name) for code in codebook.all_codes(self._study).values())
            if fold(new.name) in retired:
                raise UserError(
                    f"The code “{new.name}” is retired. Bring it back, or leave its column out."
                )
            code = draft_code(new.name, new.kind, new.levels, self.codes.values())
            self.codes[fold(new.name)] = code
            return
        if old.kind is not new.kind:
            raise UserError(
                f"The column “{new.name}” was read as a {new.kind} code, but the study’s code of "
                f"that name is a {old.kind} code. Import it as that kind, or rename the column."
            )
        extra = [level for level in new.levels if fold(level) not in map(fold, old.levels)]
        levels = (*old.levels, *extra)
        if extra and old.kind is CodeKind.SCALE:
            if not by_item and not all(map(is_number, levels)):
                raise UserError(
                    f"The scale “{old.name}” has no level {quoted(extra)}. Add it in the "
                    "codebook, or list all the levels when you first import the scale."
                )
            levels = _widened(old.levels, new.levels, even=not self._declared)
        self.codes[fold(new.name)] = replace(old, levels=levels)

    def _cover_declared_scales(self) -> None:
        """A scale code holds the levels of all its items. There is one to score them with."""
        scales = [key for key, code in self.codes.items() if code.kind is CodeKind.SCALE]
        for key, item in self.items.items():
            if not item.levels or item == self._old_items.get(key):
                continue
            if key in self._declared and not scales and SCORE not in self.codes:
                self._add_code(NewCode(SCORE, CodeKind.SCALE, item.levels), by_item=True)
                scales = [SCORE]
            for own in self._scores(item) if len(scales) > 1 else scales:
                self._add_code(NewCode(own, CodeKind.SCALE, item.levels), by_item=True)

    def _store(self) -> int:
        for key, code in self.codes.items():
            if key not in self._old_codes:
                codebook.add_code(self._study, code)
            elif code != self._old_codes[key]:
                self.codes[key] = replace(code, revision=code.revision + 1)
                codebook.store_version(self._study, self.codes[key])
        changed = 0
        for key, item in self.items.items():
            if item != (old := self._old_items.get(key)):
                (codebook.store_item if old else codebook.add_item)(self._study, item)
                changed += 1
        return changed


def spelling(code: Code, level: str) -> str:
    return level if level in code.levels else next(x for x in code.levels if fold(x) == fold(level))


def _widened(old: Sequence[str], new: Sequence[str], even: bool = True) -> tuple[str, ...]:
    joint = joint_scale([old, new])
    inferred = even and len(joint) > max(len(old), len(new)) and all(map(is_number, joint))
    return even_scale(joint) if inferred else joint
