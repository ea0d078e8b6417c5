"""Made-up answers. An answer's score is the number of its item's key words that it has."""

import random

from labcoder.domain.codes import CodeKind
from tests.notes import THINGS, import_rows

KEYS = {"Q1": ("string", "spring", "filter"), "Q2": ("ball", "cart")}
"""So Q1 is scored from 0 to 3, and Q2 from 0 to 2."""
_FILLERS = [word for word in THINGS if not any(word in keys for keys in KEYS.values())]


def answer(item, rng, score=None):
    score = rng.randint(0, len(KEYS[item])) if score is None else score
    words = [*rng.sample(KEYS[item], score), *rng.choices(_FILLERS, k=5 - score)]
    rng.shuffle(words)
    return f"We tied the {' '.join(words)}.", score


def scored_rows(each=60, seed=0, scored=True):
    rng, rows = random.Random(seed), []
    for item in KEYS:
        for number in range(each):
            text, score = answer(item, rng)
            school = "north" if number % 2 else "south"
            rows.append({"item": item, "school": school, "text": text})
            rows[-1] |= {"score": score} if scored else {}
    return rows


def true_score(row):
    return sum(word in row["text"] for word in KEYS[row["item"]])


def import_answers(study, rows):
    return import_rows(study, rows, codes={"score": CodeKind.SCALE} if "score" in rows[0] else {})
