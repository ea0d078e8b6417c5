"""What a language model is told about a code."""

import re
from dataclasses import dataclass
from enum import StrEnum

from labcoder.domain.codes import Code
from labcoder.domain.documents import Language

DRAWN_EXAMPLES = 4


class PromptLevel(StrEnum):
    SUMMARY = "summary"
    DEFINITION = "definition"
    FULL = "full"


@dataclass(frozen=True)
class PromptChoice:
    """The user's choices for one code. An empty text follows the codebook."""

    level: PromptLevel = PromptLevel.DEFINITION
    text: str = ""
    few_shot_text: str = ""
    examples: tuple[int, ...] = ()
    """Segments for few-shot coding. Without any, each trial draws its own."""


@dataclass(frozen=True)
class _Words:
    question: str
    rules: str
    examples: str
    request: str
    sentence: str
    answer: str
    no_and_yes: tuple[str, str]


_WORDS = {
    Language.ENGLISH: _Words(
        "Does the sentence below show “{}”?",
        *("Rules", "Examples", "Reply with Yes or No.", "Sentence:", "Answer:"),
        ("No", "Yes"),
    ),
    Language.GERMAN: _Words(
        "Zeigt der folgende Satz „{}“?",
        *("Regeln", "Beispiele", "Antworte mit Ja oder Nein.", "Satz:", "Antwort:"),
        ("Nein", "Ja"),
    ),
}


@dataclass(frozen=True)
class Prompt:
    instruction: str
    language: Language
    examples: tuple[tuple[str, int], ...] = ()
    """Sentences with their labels."""

    @property
    def before(self) -> str:
        """All that comes before the space in front of the sentence."""
        words = _WORDS[self.language]
        shown = (
            f"{words.sentence} {one_line(text)}{self.after} {words.no_and_yes[label]}"
            for text, label in self.examples
        )
        return "\n\n".join([self.instruction, *shown, words.sentence])

    @property
    def after(self) -> str:
        """What follows the sentence where the model is to reply."""
        return f"\n{_WORDS[self.language].answer}"

    def verdict(self, reply: str) -> int | None:
        """The first yes (1) or no (0) among a reply's first three words."""
        labels = {
            word.lower(): label for label, word in enumerate(_WORDS[self.language].no_and_yes)
        }
        labels |= {"no": 0, "yes": 1}
        return next((labels[w] for w in reply_words(reply)[:3] if w in labels), None)


def reply_words(reply: str) -> list[str]:
    return re.findall(r"\w+", reply.lower())


def one_line(text: str) -> str:
    """A line break in a student's text must not pass for a part of the prompt."""
    return " ".join(text.split())


def built_instruction(code: Code, level: PromptLevel, language: Language) -> str:
    words, wording = _WORDS[language], code.wording
    question = words.question.format(code.name)
    if level is PromptLevel.SUMMARY:
        return f"{question} {wording.summary}".strip()
    lines = [f"{question} {wording.definition or wording.summary}"]
    if level is PromptLevel.FULL:
        parts = ((words.rules, wording.rules), (words.examples, wording.examples))
        lines += [f"{title}: {text}" for title, text in parts if text.strip()]
    return "\n".join(line.strip() for line in [*lines, words.request])


def instruction(code: Code, choice: PromptChoice, language: Language, few_shot: bool) -> str:
    if few_shot:
        return choice.few_shot_text or built_instruction(code, PromptLevel.DEFINITION, language)
    return choice.text or built_instruction(code, choice.level, language)
