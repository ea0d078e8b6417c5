"""What the recommended bag of words reads, and how it learns from validation documents."""

from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from labcoder.domain.documents import Language
from labcoder.domain.runs import Switch, Trial, wastes_validation
from labcoder.models import context_bag
from labcoder.models.classifier import Examples, flatten
from labcoder.models.word_features import WordFeatures
from tests.lessons import CHECKED, FRESH, TAUGHT, fitted, lesson, new, quick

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


def test_the_letters_are_scikit_learns_character_4_grams():
    taught, fresh = ["Die Größe, die Größen", "der größere Ball", "die Bälle der"], ["GRÖSSE  der?"]
    features = WordFeatures.learn([taught], Language.GERMAN)
    reference = TfidfVectorizer(
        analyzer="char_wb",
        ngram_range=(4, 4),
        min_df=2,
        sublinear_tf=True,
        preprocessor=str.casefold,
    ).fit(taught)
    assert sorted(features.letters.terms) == list(reference.get_feature_names_out())
    columns = [reference.vocabulary_[term] for term in features.letters.terms]
    ours = features.matrix([taught, fresh])[:, features.alone - len(columns) : features.alone]
    expected = 0.75 * reference.transform(taught + fresh)[:, columns]
    np.testing.assert_allclose(ours.toarray(), expected.toarray())


def test_a_misspelled_word_counts_like_the_word():
    scores = fitted(SETTINGS).scores([["we thann"], ["we tiedd"], ["we zzzzz"]])
    compares, ties = (own[:, 1] for own in scores)
    assert compares[0] > compares[1:].max() + 0.5
    assert ties[1] > ties[::2].max() + 0.5


def test_scoring_in_pieces_changes_no_score(monkeypatch):
    settings = replace(SETTINGS, context=Switch.ON)
    model = fitted(settings, replace(lesson(settings), refit=True))
    documents = [*FRESH, [], *CHECKED]
    whole = model.scores(documents)
    monkeypatch.setattr(context_bag, "_SEGMENTS_AT_ONCE", 7)
    np.testing.assert_array_equal(model.scores(documents), whole)
    assert np.shape(whole) == (2, len(flatten(documents)), 2)
    assert np.shape(model.scores([])) == (2, 0, 2)
