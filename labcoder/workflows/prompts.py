"""Choosing and previewing what a language model is told about each code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import View
from labcoder.domain.errors import UserError
from labcoder.domain.prompts import Prompt, PromptChoice, instruction, one_line
from labcoder.study import documents
from labcoder.study.codings import labels
from labcoder.study.settings import settings, store_settings
from labcoder.study.store import Change, Study
from labcoder.workflows.planning import Division

MAX_EXAMPLES = 16
_SHORTEST_QUOTE = 25
"""Shorter sentences turn up in a prompt by chance."""


@dataclass(frozen=True)
class Candidate:
    """A coded sentence that may serve as an example."""

    segment: int
    text: str
    label: int


@dataclass(frozen=True)
class Wanted:
    """A prompt without students' text, fit to be stored."""

    instruction: str
    examples: tuple[int, ...] = ()


def prompt_choice(study: Study, code: Code) -> PromptChoice:
    return settings(study).prompts.get(code.id, PromptChoice())


def choose_prompts(study: Study, choices: Mapping[Code, PromptChoice]) -> None:
    if any(len(choice.examples) > MAX_EXAMPLES for choice in choices.values()):
        raise UserError(f"Choose at most {MAX_EXAMPLES} examples for a code.")
    if new := {c.id: choice for c, choice in choices.items() if choice != prompt_choice(study, c)}:
        old = settings(study)
        with study.action("edit a prompt", Change.SETTINGS):
            store_settings(study, replace(old, prompts={**old.prompts, **new}))


class PromptWriter:
    """Builds prompts in which nothing comes from the hold-out."""

    def __init__(self, study: Study, division: Division) -> None:
        self._study, self._language = study, settings(study).language
        self._rows, self._texts = documents.layout(study), documents.texts(study)
        self._in_pool = self._rows.within(d for unit in division.pool for d in unit)
        held = np.flatnonzero(self._rows.within(division.hold_out))
        quotes = (one_line(self._texts[row]).rstrip(".!?") for row in held)
        self._quotes = [quote for quote in quotes if len(quote) >= _SHORTEST_QUOTE]
        self._candidates: dict[int, dict[int, Candidate]] = {}

    def candidates(self, code: Code) -> dict[int, Candidate]:
        """By segment."""
        if code.id not in self._candidates:
            own = labels(self._study, code, View.FINAL)
            rows = np.flatnonzero(self._in_pool & (own != UNREAD))
            self._candidates[code.id] = {
                segment: Candidate(segment, self._texts[row], int(own[row]))
                for row, segment in zip(rows, self._rows.segments[rows].tolist(), strict=True)
            }
        return self._candidates[code.id]

    def wanted(self, code: Code, choice: PromptChoice, few_shot: bool) -> tuple[Wanted, list[str]]:
        """With notices of what had to be left out."""
        text, notices = instruction(code, choice, self._language, few_shot), []
        for quote in self._quotes:
            if quote in text:
                text = text.replace(quote, "…")
                notices = [f"The prompt for “{code.name}” quotes the hold-out; that is left out."]
        chosen = choice.examples if few_shot else ()
        examples = tuple(segment for segment in chosen if segment in self.candidates(code))
        if examples != chosen:
            notices.append(
                f"An example for “{code.name}” is gone or in the hold-out, and left out."
            )
        return Wanted(text, examples), notices

    def preview(self, code: Code, wanted: Wanted, few_shot: bool) -> str:
        """All that the model reads, with stand-ins in angle brackets."""
        chosen = (self.candidates(code)[segment] for segment in wanted.examples)
        drawn = [(f"<a drawn sentence {('without', 'with')[x]} the code>", x) for x in (1, 0, 0, 1)]
        examples = [(each.text, each.label) for each in chosen] or drawn * few_shot
        prompt = Prompt(wanted.instruction, self._language, tuple(examples))
        return f"{prompt.before} <the sentence to code>{prompt.after if few_shot else ''}"
