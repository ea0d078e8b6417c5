"""Simulates a coder who takes the model's help: python benchmarks/model_help.py DATA

DATA holds sofc/sentences.csv (Friedrich et al., SOFC-Exp, ACL 2020). The coder answers with the
corpus's labels, through the workflows that the Code page uses. The test articles are the study's
hold-out. Each arm's labels are scored there twice: by the quick model, and by a plain tf-idf
regression that had no say in choosing them.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from labcoder.domain.codes import PRESENCE_LEVELS, UNREAD, CodeKind
from labcoder.domain.documents import Language
from labcoder.domain.imports import Batch, NewCode, NewDocument, NewLabel, NewSegment
from labcoder.domain.sampling import Side
from labcoder.models.quick import QuickModel
from labcoder.study.codebook import codes
from labcoder.study.coders import current_coder
from labcoder.workflows import assistance
from labcoder.workflows.helped_coding import RETRAIN_AFTER
from labcoder.workflows.importing import store_batches
from labcoder.workflows.studies import create_study

SEEDS, START, RANDOM, FLIPPED = range(5), 100, 2000, 0.03
STOPS = (300, 500, 700, 800, 900, 1000)


def make_study(folder: Path, data: pd.DataFrame, labels: np.ndarray):
    documents = []
    for name, own in data.groupby("document", sort=False):
        given = (
            (NewLabel("experiment", None, PRESENCE_LEVELS[x]),) if x != UNREAD else ()
            for x in labels[own.index]
        )
        segments = (NewSegment(t, 0, labels=x) for t, x in zip(own.text, given, strict=True))
        side = Side.HOLD_OUT if own.split.iloc[0] == "test" else Side.TRAINING
        documents.append(NewDocument(name, name, tuple(segments), side=side))
    study = create_study(folder, Language.ENGLISH)
    code = NewCode("experiment", CodeKind.PRESENCE, PRESENCE_LEVELS)
    store_batches(study, [Batch(tuple(documents), (code,))])
    return study, next(iter(codes(study).values()))


def find_more(scratch: Path, data: pd.DataFrame) -> None:
    study, code = make_study(scratch / "find", data, np.full(len(data), UNREAD))
    pool, test = assistance.pool(study), data[data.split == "test"]
    model, truth = QuickModel(pool.corpus), data.experiment.to_numpy()[pool.rows]
    unseen = model.features.matrix(
        [list(own.text) for _, own in test.groupby("document", sort=False)]
    )
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    plain, plain_test = words.fit_transform(data.text[pool.rows]), words.transform(test.text)

    def aucs(known: np.ndarray) -> list[float]:
        other = LogisticRegression(class_weight="balanced", solver="liblinear")
        other.fit(plain[known], truth[known])
        scores = (model.scores(known, truth, 2, unseen)[:, 1], other.decision_function(plain_test))
        return [roc_auc_score(test.experiment, own) for own in scores]

    results: dict[str, list[list[float]]] = {}
    for seed in SEEDS:
        order = np.random.default_rng(seed).permutation(len(truth))
        for size in (STOPS[-1], RANDOM):
            results.setdefault(f"{size:,} at random", []).append(aucs(order[:size]))
        labels = np.full(len(truth), UNREAD)
        labels[order[:START]] = truth[order[:START]]
        for size in range(START + RETRAIN_AFTER, STOPS[-1] + 1, RETRAIN_AFTER):
            picked = model.answer(assistance.teaching_question(study, code, labels)).texts
            labels[picked[:RETRAIN_AFTER]] = truth[picked[:RETRAIN_AFTER]]
            if size in STOPS:
                known = np.flatnonzero(labels != UNREAD)
                results.setdefault(f"{size:,} with Find more", []).append(aucs(known))
    print(f"{'test AUC, mean (sd) of 5 seeds':32}{'quick model':>16}{'plain tf-idf':>16}")
    for name, own in results.items():
        cells = (f"{np.mean(x):.4f} ({np.std(x, ddof=1):.3f})" for x in np.transpose(own))
        print(f"{name:32}" + "".join(f"{cell:>16}" for cell in cells))
    study.close()


def check(scratch: Path, data: pd.DataFrame) -> None:
    found = []
    for seed in SEEDS:
        flipped = np.random.default_rng(seed).permutation(len(data)) < FLIPPED * len(data)
        study, code = make_study(scratch / f"{seed}", data, data.experiment.to_numpy() ^ flipped)
        pool = assistance.pool(study)
        question = assistance.checking_question(study, code, current_coder(study))
        doubted = QuickModel(pool.corpus).answer(question).texts
        found.append(int(flipped[pool.rows[doubted[:100]]].sum()))
        study.close()
    print(f"flipped among the first 100 of Check my coding: {found}, mean {np.mean(found):.1f}")


if __name__ == "__main__":
    sentences = pd.read_csv(Path(sys.argv[1]) / "sofc" / "sentences.csv", keep_default_na=False)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        find_more(Path(folder), sentences)
        check(Path(folder), sentences)
    wall, load = time.perf_counter() - started, os.getloadavg()[0]
    print(f"{wall:.0f} s, {time.process_time():.0f} s of CPU time, load {load:.1f}")
