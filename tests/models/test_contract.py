"""What every kind of classifier must do."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, ModelKind, Recipe
from labcoder.models.classifier import Examples, flatten
from tests.devices import DEVICES
from tests.lessons import FRESH, fitted, lesson, new, predict, quick, truth

KINDS = [
    f"{kind} {recipe}"
    for kind in ModelKind
    for recipe in Recipe
    if recipe is Recipe.PUBLISHED or not kind.has_prompt
]


@pytest.fixture(scope="module", params=DEVICES)
def device(request):
    return Device(request.param)


@pytest.fixture(scope="module", params=KINDS)
def settings(request, device, tiny_bert, tiny_llama):
    kind, recipe = request.param.split()
    return quick(kind, recipe, tiny_bert if kind == "bert" else tiny_llama, device=device)


@pytest.fixture(scope="module")
def model(settings):
    return fitted(settings)


def learning(settings):
    if settings.model is ModelKind.FEW_SHOT:
        pytest.skip("it is not trained")


def test_it_learns_each_code(model, settings):
    learning(settings)
    outputs = predict(model)
    assert outputs.shape[1] == (2 if settings.recommended else 1)
    for code, own in enumerate(outputs.T):
        assert roc_auc_score(truth(FRESH)[:, code], own) > 0.95
    assert 0 <= outputs.min() <= outputs.max() <= 1


def test_a_saved_model_predicts_as_it_did_and_holds_no_pickle(model, settings, tmp_path):
    model.save(tmp_path / "saved")
    np.testing.assert_array_equal(predict(new(settings).load(tmp_path / "saved")), predict(model))
    assert {file.suffix for file in tmp_path.rglob("*.*")} <= {".json", ".safetensors", ".txt"}


def test_the_same_seed_gives_the_same_model(model, settings):
    np.testing.assert_array_equal(predict(fitted(settings)), predict(model))


def test_outputs_depend_on_neither_order_nor_batch(model):
    together = predict(model).reshape(len(FRESH), len(FRESH[0]), -1)
    np.testing.assert_array_equal(predict(model, FRESH[::-1]), np.concatenate(together[::-1]))
    np.testing.assert_allclose([predict(model, [one]) for one in FRESH], together, atol=1e-4)


def test_unread_sentences_are_not_taken_as_no(settings):
    learning(settings)
    usual = lesson(settings)
    labels = usual.training.labels.copy()
    labels[np.flatnonzero(labels[:, 0])[12:], 0] = -1
    model = fitted(settings, replace(usual, training=Examples(usual.training.documents, labels)))
    assert np.median(predict(model)[truth(FRESH)[:, 0] == 1, 0]) > 0.7


def test_one_class_is_refused_in_words(settings):
    usual = lesson(settings)
    none = Examples(usual.training.documents, 0 * usual.training.labels)
    with pytest.raises(UserError, match="with and without the code"):
        fitted(settings, replace(usual, training=none))


def test_empty_and_unknown_text_get_an_output(model, settings):
    outputs = predict(model, [["", "世界 😀"], []])
    assert len(outputs) == 2
    assert settings.model is ModelKind.FEW_SHOT or np.isfinite(outputs).all()


def test_a_recommended_model_learns_a_category_beside_a_yes_no_code(settings):
    if not settings.recommended:
        pytest.skip("published recipes learn yes/no codes")

    def labelled(documents):
        kinds = [1 if "than" in text else 2 * ("tied" in text) for text in flatten(documents)]
        return Examples(documents, np.column_stack([kinds, truth(documents)[:, 0]]))

    usual = lesson(settings)
    training, validation = (labelled(own.documents) for own in (usual.training, usual.validation))
    # The fourth level never occurs.
    outputs = predict(
        fitted(settings, replace(usual, training=training, validation=validation, levels=[4, 2]))
    )
    assert outputs[:, :4].sum(axis=1) == pytest.approx(1)
    assert (outputs[:, :4].argmax(axis=1) == labelled(FRESH).labels[:, 0]).all()
    assert ((outputs[:, 4] > 0.5) == truth(FRESH)[:, 0]).all()
