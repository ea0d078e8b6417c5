"""What every kind of classifier must do."""

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import Device, ModelKind, Precision, TrainSettings
from labcoder.jobs.training import classifier_type
from labcoder.models.classifier import Examples, flatten
from tests.notes import sentences

TAUGHT, FRESH = [sentences(n) for n in range(20)], [sentences(n) for n in range(50, 56)]
PRESENT = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}


def truth(documents):
    return np.array([["than" in text, "tied" in text] for text in flatten(documents)], int)


def fitted(new, labels=None, seed=1):
    model = new()
    model.fit(Examples(TAUGHT, truth(TAUGHT) if labels is None else labels), seed, lambda *_: None)
    return model


@pytest.fixture(scope="module", params=["bow cpu", "bert cpu", "bert cuda", "bert mps"])
def new(request, tiny_bert):
    kind, device = request.param.split()
    if not PRESENT[device]:
        pytest.skip(f"no {device} device")
    settings = TrainSettings(
        ModelKind(kind),
        base=str(tiny_bert),
        device=Device(device),
        precision=Precision.FP32,
        learning_rate=0.005,
    )
    return lambda: classifier_type(settings.model)(settings, Language.ENGLISH)


@pytest.fixture(scope="module")
def model(new):
    return fitted(new)


def predict(model, documents=FRESH):
    return model.predict(documents, ignore_progress)


def test_it_learns_each_code(model):
    for code in range(2):
        assert roc_auc_score(truth(FRESH)[:, code], predict(model)[:, code]) > 0.95
    assert 0 <= predict(model).min() <= predict(model).max() <= 1


def test_a_saved_model_predicts_as_it_did_and_holds_no_pickle(model, new, tmp_path):
    model.save(tmp_path / "saved")
    np.testing.assert_array_equal(predict(new().load(tmp_path / "saved")), predict(model))
    assert {file.suffix for file in tmp_path.rglob("*.*")} <= {".json", ".safetensors", ".txt"}


def test_the_same_seed_gives_the_same_model(model, new):
    np.testing.assert_array_equal(predict(fitted(new)), predict(model))


def test_outputs_depend_on_neither_order_nor_batch(model):
    together = predict(model).reshape(len(FRESH), -1, 2)
    np.testing.assert_array_equal(predict(model, FRESH[::-1]), together[::-1].reshape(-1, 2))
    np.testing.assert_allclose([predict(model, [one]) for one in FRESH], together, atol=1e-5)


def test_unread_sentences_are_not_taken_as_no(new):
    labels = truth(TAUGHT)
    labels[np.flatnonzero(labels[:, 0])[8:], 0] = -1
    outputs = predict(fitted(new, labels))[:, 0]
    assert np.median(outputs[truth(FRESH)[:, 0] == 1]) > 0.7


def test_one_class_is_refused_in_words(new):
    with pytest.raises(UserError, match="with and without the code"):
        fitted(new, np.zeros_like(truth(TAUGHT)))


def test_empty_and_unknown_text_get_an_output(model):
    assert np.isfinite(predict(model, [["", "世界 😀"], []])).tolist() == [[True, True]] * 2
