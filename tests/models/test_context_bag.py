"""The recommended bag of words learns from validation documents without flattering them."""

from dataclasses import replace

import numpy as np

from labcoder.domain.runs import Switch
from labcoder.models.classifier import Examples
from tests.lessons import CHECKED, TAUGHT, fitted, lesson, new, quick

SETTINGS = quick("bow", "recommended", "", context=Switch.OFF)


def also_checking(documents, label):
    """The usual lesson, but validation also has these, with one label for the first code."""
    usual = lesson(SETTINGS)
    more = np.tile([label, 0], (sum(map(len, documents)), 1))
    validation = Examples([*CHECKED, *documents], np.vstack([usual.validation.labels, more]))
    return replace(usual, validation=validation)


def test_validation_labels_teach_new_documents_but_not_their_own(tmp_path):
    plain = [text for document in TAUGHT for text in document if "than" not in text]
    odd = [[plain[0]] * size for size in range(4, 9)]
    usual, taught = (fitted(SETTINGS, also_checking(odd, label)) for label in (0, 1))
    taught.save(tmp_path / "saved")
    for model in (taught, new(SETTINGS).load(tmp_path / "saved")):
        np.testing.assert_array_equal(model.scores(odd)[0], usual.scores(odd)[0])
        fresh = [[plain[0]] * 3]
        assert (model.scores(fresh)[0][:, 1] > usual.scores(fresh)[0][:, 1] + 1).all()
