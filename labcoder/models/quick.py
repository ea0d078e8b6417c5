"""A model that retrains in a moment, to help with coding. No result is ever taken from it."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from labcoder.domain.arrays import Floats, Ints
from labcoder.domain.assistance import MIN_EXAMPLES, Aim, Answer, Corpus, Question
from labcoder.domain.codes import UNREAD
from labcoder.models.word_features import WordFeatures

FOLDS = 5
MOST = {Aim.TEACH: 100, Aim.CHECK: 200, Aim.SUGGEST: None}


class QuickModel:
    """Logistic regression on words in their context, whose features are computed once."""

    def __init__(self, corpus: Corpus) -> None:
        self.features = WordFeatures.of_words(corpus.documents, corpus.language)
        self._matrix, self._corpus = self.features.matrix(corpus.documents), corpus
        first: dict[tuple[int, str], int] = {}
        texts = (text.casefold() for document in corpus.documents for text in document)
        keys = zip(corpus.items.tolist(), texts, strict=True)
        self._copies = np.array([first.setdefault(key, row) for row, key in enumerate(keys)])

    def answer(self, question: Question) -> Answer:
        rank, chances = np.full(len(self._copies), np.nan), np.zeros(len(self._copies))
        levels = np.full(len(self._copies), UNREAD)
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            for rows, known in self._lessons(question):
                own = self._ask(question, rows, known)
                rank[rows], levels[rows], chances[rows] = own
        order = np.flatnonzero(~np.isnan(rank))
        order = order[np.argsort(rank[order], kind="stable")]
        if question.aim is Aim.TEACH:
            # A sentence from the handout teaches once, however many students copied it.
            order = order[~np.isin(self._copies[order], self._copies[question.labels != UNREAD])]
            order = order[np.sort(np.unique(self._copies[order], return_index=True)[1])]
        order = order[: MOST[question.aim]]
        return Answer(order, levels[order], chances[order])

    def scores(self, known: Ints, labels: Ints, levels: int, matrix: sparse.csr_matrix) -> Floats:
        """Each level against the rest, with classes weighted alike; of two, the first scores 0."""
        scores, taught = np.zeros((matrix.shape[0], levels)), self._matrix[known]
        for level in range(1 if levels == 2 else 0, levels):
            has = labels[known] == level
            if has.all() or not has.any():
                scores[:, level] = 5 if has.any() else -5
                continue
            fitted = LogisticRegression(
                class_weight="balanced", solver="liblinear", dual=True, tol=0.01, random_state=0
            ).fit(taught, has)
            scores[:, level] = matrix @ fitted.coef_[0] + fitted.intercept_[0]
        return scores

    def _lessons(self, question: Question) -> Iterator[tuple[Ints, Ints]]:
        """For each item with enough examples: the rows to answer for, and those to learn from."""
        for item in np.unique(self._corpus.items):
            own = self._corpus.items == item
            known = np.flatnonzero(own & (question.labels != UNREAD))
            enough = (np.bincount(question.labels[known]) >= MIN_EXAMPLES).sum() > 1
            if enough and (own & question.among).any():
                yield np.flatnonzero(own & question.among), known

    def _ask(self, question: Question, rows: Ints, known: Ints) -> tuple[Floats, Ints, Floats]:
        """For each row: its rank, lowest first, and the likeliest level with its chance."""
        labels, levels = question.labels, question.levels
        if question.aim is Aim.TEACH:
            scores = self.scores(known, labels, levels, self._matrix[rows])
            best = np.sort(scores, axis=1)
            return best[:, -1] - best[:, -2], scores.argmax(axis=1), np.zeros(len(rows))
        folds, unseen = self._folds(known), np.zeros((len(labels), levels))
        wanted = known if question.aim is Aim.SUGGEST else np.union1d(known, rows)
        for fold in range(FOLDS):
            left_out, rest = wanted[folds[wanted] == fold], known[folds[known] != fold]
            if len(left_out):
                unseen[left_out] = self.scores(rest, labels, levels, self._matrix[left_out])
        # Balanced weights make a rare code look common. Unseen scores tell its true chances.
        calibration = LogisticRegression(C=100).fit(unseen[known], labels[known])
        if question.aim is Aim.SUGGEST:
            unseen[rows] = self.scores(known, labels, levels, self._matrix[rows])
        chances = np.zeros((len(rows), levels))
        chances[:, calibration.classes_] = calibration.predict_proba(unseen[rows])
        likeliest, rank = chances.argmax(axis=1), np.zeros(len(rows))
        if question.checked is not None:
            given = question.checked[rows]
            rank = np.where(given == likeliest, np.nan, chances[np.arange(len(rows)), given])
        return rank, likeliest, chances.max(axis=1)

    def _folds(self, known: Ints) -> Ints:
        """By unit; with only a few of those, by text, so that copies stay together."""
        units = self._corpus.units
        groups = units if len(np.unique(units[known])) >= FOLDS else self._copies
        return np.asarray(np.unique(groups[known]).searchsorted(groups) % FOLDS)
