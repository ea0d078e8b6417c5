"""The packed path against transformers' own forward pass on padded batches."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from labcoder.domain.runs import Device, Precision
from labcoder.models.neural.attention import dropout
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.optimiser import Optimiser
from labcoder.models.neural.packing import FILLER, in_passes, pack
from labcoder.models.neural.steps import Course, add_gradient
from labcoder.models.neural.training import paces
from labcoder.models.shape import LLAMA_FAMILY, PACKED
from tests.bodies import decoders, encoders
from tests.devices import DEVICES

RNG = np.random.default_rng(0)
TEXTS = [tuple(RNG.integers(3, 30, size).tolist()) for size in (1, 55, 2, 3, 40, 9, 17, 5)]
LABELS = np.array([0, 1, 1, 0, 1, 0, 0, 1])
CLOSE = {"atol": 2e-5, "rtol": 1e-3}


def both_ways(body, plain, spans, prompt=(), pass_tokens=70):
    """Logits, loss and gradients: labcoder's, then those of one padded batch."""
    head = torch.nn.Linear(32, 2)
    network = Network(body, copy.deepcopy(head))
    network.narrow()
    network.passes.tokens = pass_tokens
    passages = [Passage(text, (span,)) for text, span in zip(TEXTS, spans, strict=True)]
    logits = network.logits(passages, lambda _: None)
    network.eval()
    course = Course(passages, list(LABELS[:, None, None]), [2], [], 0)
    body.training = bool(prompt)  # Or the prompt's keys are kept from one pass to the next.
    loss = add_gradient(network, course, np.arange(len(TEXTS)))
    whole = [torch.tensor([*prompt, *text]) for text in TEXTS]
    ids = torch.nn.utils.rnn.pad_sequence(whole, batch_first=True, padding_value=1)
    hidden = plain(input_ids=ids, attention_mask=(ids != 1).long()).last_hidden_state
    pooled = [
        own[len(prompt) :][slice(*span)].mean(0) for own, span in zip(hidden, spans, strict=True)
    ]
    expected = head(torch.stack(pooled))
    plain_loss = torch.nn.functional.cross_entropy(expected, torch.tensor(LABELS))
    plain_loss.backward()

    def gradients(model):
        return {n: p.grad.float().cpu() for n, p in model.named_parameters() if p.grad is not None}

    ours = (torch.tensor(logits).float(), loss, gradients(body.model))
    return ours, (expected.detach(), plain_loss.item(), gradients(plain))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", [*PACKED, "distilbert"])
@pytest.mark.parametrize("whole", [False, True])
def test_an_encoder_gives_the_padded_outputs_and_gradients(kind, device, whole):
    spans = [(0, len(text) if whole else 1) for text in TEXTS]
    torch.testing.assert_close(*both_ways(*encoders(kind, device), spans), **CLOSE)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", LLAMA_FAMILY)
@pytest.mark.parametrize("prompt", [(), (0, 7, 8, 9, 4)])
def test_a_decoder_gives_the_padded_outputs_and_gradients(kind, device, prompt):
    body, plain = decoders(kind, device)
    if prompt:
        body.use_prompt(prompt)
    spans = [(len(text) - 1, len(text)) for text in TEXTS]
    ours, expected = both_ways(body, plain, spans, prompt)
    assert len(expected[2]) == 2 * 4 * 2
    torch.testing.assert_close(ours, expected, **CLOSE)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["bert", "modernbert"])
def test_bf16_stays_close_to_fp32(kind, device):
    ours, expected = both_ways(*encoders(kind, device, Precision.BF16), [(0, 1)] * len(TEXTS))
    torch.testing.assert_close(ours[0], expected[0], atol=0.05, rtol=0)
    flat = [torch.cat([each.flatten() for each in own[2].values()]) for own in (ours, expected)]
    assert torch.cosine_similarity(*flat, dim=0) > 0.999


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_gradient_checkpointing_changes_no_gradient_even_with_dropout(family):
    body = (encoders if family == "bert" else decoders)(family, "cpu")[0]
    if family == "llama":
        body.use_prompt((0, 5, 6))
    network, found = Network(body, torch.nn.Linear(32, 2)).train(), []
    course = Course(
        [Passage(text, ((0, 1),)) for text in TEXTS], list(LABELS[:, None, None]), [2], [], 0
    )
    for body.recompute in (False, True):
        torch.manual_seed(3)
        network.zero_grad()
        add_gradient(network, course, np.arange(len(TEXTS)))
        found.append([p.grad for p in network.learning_weights().values()])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("kind", [*PACKED, "distilbert"])
def test_the_rate_falls_from_the_head_to_the_word_vectors(kind):
    network = Network(encoders(kind, "cpu")[0], torch.nn.Linear(32, 2))
    with network.body.learning([3, 4]):
        found = paces(network.learning_weights(), 4)

    def of(*parts):
        return {pace for name, pace in found.items() if any(part in name for part in parts)}

    assert [of("head."), of(".1."), of(".0."), of("embeddings")] == [{4}, {1}, {0.5}, {0.25}]
    assert set(paces(found, 1).values()) == {1}


def test_the_optimiser_is_adamw_with_clipping_and_a_rate_for_each_weight():
    sizes = {"a": 2**19, "b": 7, "c": 5, "d": 3}
    ours = {name: torch.nn.Parameter(torch.randn(size)) for name, size in sizes.items()}
    theirs = copy.deepcopy(list(ours.values()))
    optimiser = Optimiser(ours, 0.01, {"a": 1, "b": 1, "c": 1, "d": 3})
    groups = [{"params": theirs[:3]}, {"params": theirs[3:], "lr": 0.3}]
    reference = torch.optim.AdamW(groups, 0.1, weight_decay=0.01)
    for scale in (1, 1e-4, 0.01):
        for mine, other in zip(ours.values(), theirs, strict=True):
            mine.grad = scale * torch.randn_like(mine)
            other.grad = mine.grad.clone()
        optimiser.step(0.1)
        torch.nn.utils.clip_grad_norm_(theirs, 1)
        reference.step()
    torch.testing.assert_close(list(ours.values()), theirs)


def test_steps_too_small_for_bf16_still_add_up():
    weights = torch.nn.Parameter(torch.ones(4))
    optimiser = Optimiser({"w": weights}, 0)
    weights.data = weights.data.bfloat16()
    for _ in range(250):
        weights.grad = torch.ones_like(weights)
        optimiser.step(1e-3)
    assert weights.tolist() == [0.75] * 4


@pytest.mark.parametrize("share", [0.05, 0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    values = dropout(torch.ones(401, 499), share)
    assert (values == 0).float().mean() == pytest.approx(share, abs=0.003)
    assert values.unique().tolist() == pytest.approx([0, 1 / (1 - share)])


@given(st.lists(st.integers(1, 300), min_size=1, max_size=40))
def test_packing_keeps_each_token_once_and_within_the_budget(lengths):
    groups = list(in_passes(lengths, 1024))
    assert sorted(row for group in groups for row in group) == list(range(len(lengths)))
    assert all(sum(lengths[row] for row in group) <= 1024 for group in groups)
    packed = pack([[owner + 1] * size for owner, size in enumerate(lengths)], Device.CPU)
    assert (packed.owners != FILLER).sum() == sum(lengths)
    for owner, (start, size) in enumerate(zip(packed.starts, lengths, strict=True)):
        row, column = divmod(start, packed.ids.shape[1])
        assert packed.ids[row, column : column + size].tolist() == [owner + 1] * size
        assert packed.positions[row, column : column + size].tolist() == list(range(size))


def test_usual_batches_waste_little_on_padding():
    batches = np.random.default_rng(0).lognormal(3.3, 0.45, (200, 16)).astype(int)
    used = sum(pack([[1] * n for n in batch], Device.CPU).ids.numel() for batch in batches)
    assert used / batches.sum() < 1.07
