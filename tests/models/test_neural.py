import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import Device, ModelKind, Precision, TrainSettings
from labcoder.models.classifier import Examples
from labcoder.models.neural.batching import balanced_batches, by_length
from labcoder.models.neural.bert import Bert
from labcoder.models.neural.device import Hardware
from labcoder.models.neural.encoder import EncoderNetwork
from labcoder.models.neural.training import accumulate_gradients

CPU = Hardware(Device.CPU, Precision.FP32)


def test_batches_are_balanced_for_a_rare_code():
    labels = (np.arange(4000) % 25 == 0).astype(int)
    batches = balanced_batches(labels, 16, np.random.default_rng(0))
    assert [len(batch) for batch in batches] == [16] * 250
    assert labels[np.concatenate(batches)].mean() == pytest.approx(0.5, abs=0.03)


@given(st.lists(st.integers(1, 512), max_size=40))
def test_grouping_by_length_keeps_each_sentence_once_and_within_the_budget(lengths):
    groups = list(by_length(lengths, 1024, 128))
    assert sorted(row for group in groups for row in group) == list(range(len(lengths)))
    assert all(len(group) * max(lengths[row] for row in group) <= 1024 for group in groups)


def test_a_batch_run_in_parts_has_the_gradient_of_the_padded_batch(tiny_bert):
    network = EncoderNetwork(tiny_bert, CPU)
    texts, labels = ["ball " * n for n in (1, 55, 2, 3, 40, 1, 2, 5)], np.array([0, 1] * 4)
    sentences, _ = network.tokenise(texts)
    assert len(list(network.passes(sentences))) > 1
    loss = accumulate_gradients(network.passes, sentences, labels)
    in_parts = [weights.grad for weights in network.parameters()]
    network.zero_grad()
    padded = network.tokenizer(texts, padding=True, return_tensors="pt")
    logits = network.head(network.encoder(**padded).last_hidden_state[:, 0])
    plain = torch.nn.functional.cross_entropy(logits, torch.tensor(labels))
    plain.backward()
    assert loss == pytest.approx(plain.item())
    torch.testing.assert_close(in_parts, [weights.grad for weights in network.parameters()])


def test_a_sentence_past_the_limit_is_reported(tiny_bert):
    model = Bert(TrainSettings(ModelKind.BERT, base=str(tiny_bert), epochs=1), Language.ENGLISH)
    documents = [["ball " * 100, "cart"]]
    model.fit(Examples(documents, np.array([[1], [0]])), 0, lambda *_: None)
    model.predict(documents, ignore_progress)
    assert "missed the end of 1 sentence." in model.facts().notices[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "gpt2"}, "Choose a BERT-like one"),
        ({"num_hidden_layers": 2}, "lacks some"),
        (None, "could not be read"),
    ],
)
def test_an_unfit_model_folder_is_explained(tiny_bert, tmp_path, change, message):
    folder = shutil.copytree(tiny_bert, tmp_path / "model")
    if change:
        config = json.loads((folder / "config.json").read_bytes())
        (folder / "config.json").write_text(json.dumps(config | change))
    else:
        (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match=message):
        EncoderNetwork(folder, CPU)
