import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from labcoder.domain.documents import Language
from labcoder.domain.errors import Cancelled, UserError
from labcoder.domain.progress import ignore_progress
from labcoder.domain.prompts import Prompt
from labcoder.domain.runs import Device, Precision, Switch
from labcoder.models.classifier import Examples, flatten
from labcoder.models.neural import checkpoints, steps, training
from labcoder.models.neural.adaptation import Adapter
from labcoder.models.neural.few_shot import REPLY_TOKENS
from labcoder.models.neural.network import Network
from tests.devices import DEVICES
from tests.lessons import FRESH, PROMPT, TAUGHT, fitted, lesson, new, predict, quick, truth
from tests.tiny_models import SIZES, write_decoder


@pytest.fixture
def base(tiny_bert, tiny_llama):
    return lambda kind: tiny_bert if kind == "bert" else tiny_llama


@pytest.mark.parametrize("kind", ["bert", "llama"])
def test_the_batches_that_a_model_sees_are_balanced_for_a_rare_code(kind, base, monkeypatch):
    settings, seen = quick(kind, "published", base(kind), epochs=1), []
    labels = (np.arange(4000) % 25 == 0).astype(int)[:, None]

    def note(network, course, batch):
        seen.append([course.labels[row].item() for row in batch])
        return 0.0

    monkeypatch.setattr(steps, "add_gradient", note)
    fitted(settings, replace(lesson(settings), training=Examples([["ball"] * 4000], labels)))
    assert np.shape(seen) == (250, 16)
    assert np.mean(seen) == pytest.approx(0.5, abs=0.03)


def test_the_prompt_is_there_in_prediction(tiny_llama, tmp_path):
    settings = quick("llama-prompted", "published", tiny_llama)
    fitted(settings).save(tmp_path / "saved")
    model, text = new(settings).load(tmp_path / "saved"), FRESH[0][0]
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_llama)

    def plain(whole):
        hidden = model.backbone.body.model(**tokenizer(whole, return_tensors="pt"))[0]
        return model.network.head(hidden[0, -1]).diff().item()

    (output,) = model.network.logits(model.passages([text]), ignore_progress)
    assert np.diff(output) == pytest.approx(
        plain(f"{PROMPT.instruction}\n\nSentence: {text}"), abs=1e-4
    )
    assert np.diff(output) != pytest.approx(plain(text), abs=1e-2)


@pytest.mark.parametrize("device", DEVICES)
def test_few_shot_replies_are_those_of_transformers_with_the_whole_prompt(tiny_llama, device):
    settings = quick("llama-few-shot", "published", tiny_llama, device=Device(device))
    model, texts = fitted(settings), flatten(FRESH)[:30]
    assert sorted((label, "than" in text) for text, label in model.prompt.examples) == [
        *[(0, False)] * 2,
        *[(1, True)] * 2,
    ]
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_llama)
    plain = transformers.AutoModelForCausalLM.from_pretrained(tiny_llama)
    replies = model.replies(texts, ignore_progress)
    for text, reply, output in zip(texts, replies, predict(model, [texts])[:, 0], strict=True):
        inputs = tokenizer(f"{model.prompt.before} {text}\nAnswer:", return_tensors="pt")
        ids = plain.generate(**inputs, max_new_tokens=REPLY_TOKENS, do_sample=False, pad_token_id=1)
        whole = tokenizer.decode(ids[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        assert whole.startswith(reply)
        assert model.prompt.verdict(whole) == (None if np.isnan(output) else output)
    assert len(set(replies)) > 3


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (" Yes\n\nSentence: No", 1),
        ("**no**, it does not", 0),
        ("I think yes.", 1),
        ("I would say yes", None),
        ("Nothing, not really", None),
        ("Ja.", 1),
        ("", None),
    ],
)
def test_yes_or_no_counts_within_the_first_three_words(reply, verdict):
    assert Prompt("", Language.GERMAN).verdict(reply) == verdict


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", [Precision.FP32, Precision.BF16])
@pytest.mark.parametrize(
    "which", ["bert published", "bert recommended", "llama-prompted published"]
)
def test_a_resumed_training_equals_an_unbroken_one(
    which, precision, device, base, tmp_path, monkeypatch
):
    kind, recipe = which.split()
    settings = quick(kind, recipe, base(kind), precision=precision, device=Device(device), epochs=2)
    monkeypatch.setattr(checkpoints, "EVERY_SECONDS", 0)
    path, shares = tmp_path / "state.safetensors", []

    def crash(share, loss):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        fitted(settings, on_step=crash, checkpoint=path)
    resumed = fitted(settings, on_step=lambda share, _: shares.append(share), checkpoint=path)
    assert 0.6 < shares[0] < 0.8
    np.testing.assert_array_equal(predict(resumed), predict(fitted(settings)))


def test_out_of_memory_is_retried_in_smaller_passes_with_the_same_batches(tiny_llama, monkeypatch):
    settings = quick("llama", "published", tiny_llama, lora_dropout=0.0, epochs=1)
    expected, forward, sizes = predict(fitted(settings)), Network.forward, []

    def cramped(network, passages):
        sizes.append(sum(len(passage.ids) for passage in passages))
        if sizes[-1] > 100:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(network, passages)

    monkeypatch.setattr(Network, "forward", cramped)
    np.testing.assert_allclose(predict(fitted(settings)), expected, atol=1e-4)
    assert sizes[0] > 100 >= sizes[-1]


def test_memory_that_never_suffices_ends_the_retries(tiny_llama, monkeypatch):
    def full(*_):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    monkeypatch.setattr(Network, "forward", full)
    with pytest.raises(MemoryError):
        fitted(quick("llama", "published", tiny_llama))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("recompute", [Switch.ON, Switch.OFF])
def test_a_model_learns_in_four_bits(recompute, device, tmp_path):
    bitsandbytes = pytest.importorskip("bitsandbytes")
    folder = write_decoder(tmp_path / "base", hidden_size=64, intermediate_size=64, head_dim=16)
    thrifty = {"four_bit": Switch.ON, "gradient_checkpointing": recompute}
    settings = quick(
        "llama", "published", folder, device=Device(device), precision=Precision.AUTO, **thrifty
    )
    model = fitted(settings)
    assert isinstance(model.backbone.body.model.layers[0].mlp.up_proj, bitsandbytes.nn.Linear4bit)
    assert ((predict(model)[:, 0] > 0.5) == truth(FRESH)[:, 0]).mean() > 0.9
    model.save(tmp_path / "saved")
    np.testing.assert_allclose(
        predict(new(settings).load(tmp_path / "saved")), predict(model), atol=0.02
    )


def test_training_stops_early_on_the_best_weights(tiny_bert, monkeypatch):
    settings, losses, kept, shares = quick("bert", "recommended", tiny_bert), [3, 1, 2, 2], [], []
    train = training.train

    def scripted(network, course, settings, on_step, checkpoint, stopping):
        def loss():
            kept.append(network.head.weight.detach().clone())
            return losses.pop(0)

        return train(
            network, course, settings, on_step, None, replace(stopping, validation_loss=loss)
        )

    monkeypatch.setattr("labcoder.models.neural.recommended.train", scripted)
    model = fitted(settings, on_step=lambda share, _: shares.append(share))
    assert (losses, shares[-1]) == ([], 0.875)
    assert [torch.equal(model.network.head.weight, own) for own in kept] == [
        False,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "which", ["bert published", "bert recommended", "llama recommended", "llama-few-shot published"]
)
def test_a_sentence_past_the_limit_is_reported(which, base):
    kind, recipe = which.split()
    model, documents = fitted(quick(kind, recipe, base(kind), epochs=1)), [["ball " * 300, "cart"]]
    assert len(predict(model, documents)) == 2
    assert "missed the end of 1 sentence." in model.facts(documents).notices[0]
    assert model.facts(FRESH).notices == ()


def test_a_prompt_that_leaves_no_room_is_refused(tiny_llama):
    settings = quick("llama-prompted", "published", tiny_llama)
    with pytest.raises(UserError, match="no room for the sentence"):
        fitted(settings, replace(lesson(settings), prompt=Prompt("ball " * 250, Language.ENGLISH)))


def test_adapters_are_not_put_on_another_base(tiny_llama, tmp_path):
    settings = quick("llama", "published", tiny_llama, epochs=1)
    fitted(settings).save(tmp_path / "saved")
    other = write_decoder(tmp_path / "other", initializer_range=0.1)
    with pytest.raises(UserError, match="no longer the model"):
        new(replace(settings, base=str(other))).load(tmp_path / "saved")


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
        fitted(quick("bert", "published", folder))


@pytest.mark.parametrize("device", DEVICES)
def test_a_modern_bert_is_adapted_trained_saved_and_read_again(device, tiny_bert, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    special = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(**SIZES | {"vocab_size": 200}, **special)
    torch.manual_seed(0)
    transformers.ModernBertForMaskedLM(config).save_pretrained(base)
    adapter = Adapter(quick("bert", "published", base, epochs=2, device=Device(device)))
    texts = [("", text) for text in flatten(TAUGHT)]
    before = adapter.loss(texts)
    adapter.learn(texts, lambda *_: None)
    assert adapter.loss(texts) < before - 0.3
    adapter.save(tmp_path / "adapted")
    settings = quick("bert", "recommended", tmp_path / "adapted", device=Device(device))
    model = fitted(settings)
    model.save(tmp_path / "saved")
    assert ((predict(model) > 0.5) == truth(FRESH)).mean() > 0.95
    np.testing.assert_allclose(predict(new(settings).load(tmp_path / "saved")), predict(model))


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU OpenMP")
def test_a_workers_waiting_threads_leave_their_cores_to_others():
    own = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    shown = subprocess.run(
        [sys.executable, "-c", "import labcoder.jobs.training, labcoder.models.neural.network"],
        env=own | {"OMP_DISPLAY_ENV": "VERBOSE"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    # scikit-learn has a copy of the library, which is loaded before torch's.
    assert re.findall(r"GOMP_SPINCOUNT = '(\d+)'", shown)[-1] == "0"
