"""The recommended bag of words learns from validation documents without flattering them."""

from dataclasses import replace

import numpy as np

from labcoder.domain.runs import Switch, Trial, wastes_validation
from labcoder.models.classifier import Examples
from tests.lessons import CHECKED, TAUGHT, fitted, lesson, new, quick

SETTINGS = quick("bow", "recommended", "", context=Switch.OFF)


def also_checking(documents, label, refit=True):
    """The usual lesson, but validation also has these, with one label for the first code."""
    usual = lesson(SETTINGS)
    more = np.tile([label, 0], (sum(map(len, documents)), 1))
    validation = Examples([*CHECKED, *documents], np.vstack([usual.validation.labels, more]))
    return replace(usual, validation=validation, refit=refit)


def test_validation_labels_teach_new_documents_but_not_their_own(tmp_path):
    plain = [text for document in TAUGHT for text in document if "than" not in text]
    odd = [[plain[0]] * size for size in range(4, 9)]
    usual, taught = (fitted(SETTINGS, also_checking(odd, label)) for label in (0, 1))
    taught.save(tmp_path / "saved")
    for model in (taught, new(SETTINGS).load(tmp_path / "saved")):
        np.testing.assert_array_equal(model.scores(odd)[0], usual.scores(odd)[0])
        fresh = [[plain[0]] * 3]
        assert (model.scores(fresh)[0][:, 1] > usual.scores(fresh)[0][:, 1] + 1).all()


def test_trials_that_take_turns_at_validating_are_not_refitted():
    first = Trial(seed=0, training=(1, 2), validation=(3,), test=())
    assert wastes_validation([first, replace(first, training=(1, 4))])
    assert not wastes_validation([first, replace(first, training=(1, 3), validation=(2,))])
    odd = [[TAUGHT[0][0]] * size for size in range(4, 9)]
    no, yes = (fitted(SETTINGS, also_checking(odd, label, refit=False)) for label in (0, 1))
    np.testing.assert_array_equal(no.scores(TAUGHT)[0], yes.scores(TAUGHT)[0])
