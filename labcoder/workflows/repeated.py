"""Text that many documents share, such as a handout's questions, and leaving it out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.study.documents import documents, layout, texts
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.workflows.studies import change_settings

FEWEST, FEWEST_IN_SMALL_STUDY = 5, 3
_SUGGESTED_WORDS = 5
_NUMBERING = re.compile(r"^\W*(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)] ")


@dataclass(frozen=True)
class Repeated:
    spellings: tuple[str, ...]
    """The commonest first."""
    documents: int
    left_out: bool

    @property
    def text(self) -> str:
        return self.spellings[0]

    @property
    def suggested(self) -> bool:
        """Many students write the same short sentence of their own accord."""
        return len(self.text.split()) >= _SUGGESTED_WORDS or self.text.endswith(("?", ":"))


def repeated_texts(study: Study, on_progress: OnProgress = ignore_progress) -> list[Repeated]:
    """The most widespread first. Identical documents count once, and whole answers not at all."""
    rows, everyone, out = layout(study), documents(study), set(settings(study).left_out_texts)
    every, fewest = texts(study), min(FEWEST, max(FEWEST_IN_SMALL_STUDY, len(everyone) // 2))
    # Hashes sift the rare texts out first: a record for each would double a large study's memory.
    hashes = np.empty(len(every), np.int64)
    for row, text in enumerate(every):
        if row % 5000 == 0:
            on_progress(row / len(every))
        hashes[row] = hash(_key(text))
    distinct, times = np.unique(hashes, return_counts=True)
    sifted = np.isin(hashes, [*distinct[times >= fewest], *(hash(_key(text)) for text in out)])
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    holders: dict[str, set[str]] = defaultdict(set)
    eligible = rows.counted & (rows.items == 0)
    for row in np.flatnonzero(sifted).tolist():
        owner, text = int(rows.documents[row]), every[row]
        span = rows.spans[owner]
        if (eligible[row] and span.stop - span.start > 1) or text in out:
            spellings[_key(text)][text] += 1
            holders[_key(text)].add(everyone[owner].fingerprint)
    found = [
        Repeated(tuple(text for text, _ in own.most_common()), len(holders[key]), left_out)
        for key, own in spellings.items()
        if (left_out := not out.isdisjoint(own)) or (key and len(holders[key]) >= fewest)
    ]
    return sorted(found, key=lambda own: -own.documents)


def leave_out(study: Study, chosen: Collection[Repeated]) -> None:
    """These, and no others, count nowhere from now on; also in documents that come later."""
    spellings = tuple(sorted(text for own in chosen for text in own.spellings))
    change_settings(study, replace(settings(study), left_out_texts=spellings))


def _key(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+|[<>=+−]", _NUMBERING.sub("", text.casefold())))
