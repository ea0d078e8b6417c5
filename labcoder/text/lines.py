"""Telling a line break inside a sentence from one between paragraphs."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from labcoder.text.sentence_words import LINKING_WORDS, OPENERS

BULLET = re.compile(r"[-*+–—] |[•◦▪‣·●○■] ?")

NUMBERED = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)] ")
_ENTRY = re.compile(r"(?:\w+ )?[\w'′]{1,20}(?: ?=|: )|\d{1,2}:\d\d")
SENTENCE_END = re.compile(r"[.!?…][\"'”’“»«)\]]{0,3}$")
_OPENERS = frozenset[str]().union(*OPENERS.values()) - {"i"}
_WRAP_WIDTHS = range(35, 135)


def join_wrapped(lines: Sequence[str]) -> list[str]:
    """The paragraphs that these lines make, with white space collapsed and nothing else changed."""
    lines = [" ".join(line.split()) for line in lines]
    lengths = sorted(len(line) for line in lines if line)
    # Not the maximum: a long link or table row sticks out of wrapped text.
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    blocks = (list(block) for has_text, block in groupby(lines, bool) if has_text)
    return [paragraph for block in blocks for paragraph in _join_block(block, width)]


def _join_block(lines: list[str], width: int) -> Iterator[str]:
    punctuated = any(SENTENCE_END.search(line) for line in lines[1:])
    paragraph = [lines[0]]
    for line, following in pairwise(lines):
        # Wrapping by eye, or in a proportional font, leaves some room at the margin.
        full = width in _WRAP_WIDTHS and len(line) + len(following.split()[0]) >= 0.85 * width
        if not _runs_on(paragraph, following, full=full, punctuated=punctuated):
            yield " ".join(paragraph)
            paragraph = []
        paragraph.append(following)
    yield " ".join(paragraph)


def _runs_on(paragraph: list[str], following: str, *, full: bool, punctuated: bool) -> bool:
    line = paragraph[-1]
    if BULLET.match(following) or line.endswith(":"):
        return False
    if line.rpartition(" ")[2] in LINKING_WORDS or line.endswith(" ="):
        return True
    # Where a writer starts sentences in lower case, a lower-case line proves nothing.
    continues = following[0].islower() and paragraph[0][0].isupper()
    if NUMBERED.match(following) or (_ENTRY.match(following) and not (full and continues)):
        return False
    if SENTENCE_END.search(line):
        return full and (continues or len(paragraph) > 1)
    if line.endswith(",") or (following[0].islower() and punctuated) or (continues and full):
        return True
    opens = following[0].isupper() and following.split()[0].lower().strip(",") in _OPENERS
    return full and punctuated and not opens
