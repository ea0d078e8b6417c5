"""Recorded steps against plain ones. Without a card, a recording is the work done again."""

import weakref
from contextlib import closing

import numpy as np
import pytest
import torch

from labcoder.domain.codes import UNREAD
from labcoder.domain.progress import ignore_progress
from labcoder.models.neural import steps
from labcoder.models.neural.network import Network, Passage
from labcoder.models.neural.optimiser import Optimiser
from labcoder.models.neural.steps import Course, Steps
from labcoder.models.shape import LLAMA_FAMILY, PACKED
from tests.bodies import decoders, encoders
from tests.devices import DEVICES

RNG = np.random.default_rng(0)
PASSAGES = [
    Passage(tuple(RNG.integers(3, 30, size).tolist()), ((0, 1), (1, size)))
    for size in RNG.integers(23, 25, 120)
]
LABELS = [np.array([[row % 2, row % 3], [UNREAD, row // 2 % 3]]) for row in range(120)]
COURSE = Course(PASSAGES, LABELS, [2, 3], [], 0)
# Two shapes in turn, and between them a batch that is too large to record.
BATCHES = [RNG.choice(120, size, replace=False) for size in (1, 6, 1, 120, 6, 1, 6, 1)]


@pytest.fixture
def replayed(monkeypatch):
    """For each step that was replayed, the number of its recording."""
    real, recordings, numbers = steps.recorder, [], []

    def recorder(device):
        record = real(device) or (lambda trial, work: trial() or work)

        def counting(trial, work):
            recordings.append(number := len(recordings))
            replay = record(trial, work)
            return replay and (lambda: numbers.append(number) or replay())

        return counting

    monkeypatch.setattr(steps, "recorder", recorder)
    return numbers


def network_of(kind, device):
    if kind in PACKED:
        body = encoders(kind, device)[0]
    else:
        body = decoders(kind.removesuffix(" prompted"), device)[0]
    if kind.endswith("prompted"):
        body.use_prompt((0, 7, 8))
    body.hardware.prepare()
    network = Network(body, torch.nn.Linear(32, 5))
    body.training = kind.endswith("prompted")  # Or its keys are kept from one step to the next.
    return network


def steps_of(network):
    return Steps(network, Optimiser(network.learning_weights(), 0.01), COURSE)


def learnt(network, recorded):
    """The losses on the way, and the outputs at the end."""
    with closing(steps_of(network)) as own:
        if not recorded:
            own.close()
        losses = [own.take(batch, 3e-3 / (1 + step), 0) for step, batch in enumerate(BATCHES)]
    return np.append(losses, network.logits(PASSAGES[:4], ignore_progress))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", [*PACKED, *LLAMA_FAMILY, "llama prompted"])
def test_recorded_steps_learn_what_plain_ones_do(kind, device, replayed):
    expected = learnt(network_of(kind, device), recorded=False)
    assert not replayed
    np.testing.assert_allclose(learnt(network_of(kind, device), recorded=True), expected, atol=2e-3)
    assert replayed == [0, 1, 0, 1, 0, 1, 0]


@pytest.mark.parametrize("device", DEVICES)
def test_a_step_that_waits_for_the_card_is_not_recorded(device, replayed):
    expected, network = learnt(network_of("bert", device), False), network_of("bert", device)
    network.head.register_forward_hook(lambda _, given, output: output + 0 * output.sum().item())
    np.testing.assert_allclose(learnt(network, recorded=True), expected, atol=2e-3)
    assert bool(replayed) == (device != "cuda")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["bert", "llama"])
def test_a_recorded_step_draws_its_dropout_from_the_seed(kind, device, replayed):
    with closing(steps_of(network_of(kind, device).train())) as own:
        first, other, again = (own.take(BATCHES[1], 0, seed) for seed in (1, 2, 1))
    assert first == again != other
    assert replayed == [0, 0, 0]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["bert", "llama", "llama prompted"])
def test_a_recording_that_recomputes_its_layers_draws_the_same_dropout(kind, device, replayed):
    def weights(recompute, seed):
        network = network_of(kind, device).train()
        network.body.recompute = recompute
        with closing(steps_of(network)) as own:
            for step, batch in enumerate(BATCHES[:3]):
                own.take(batch, 3e-3, seed + step)
        return torch.cat([each.detach().flatten() for each in network.learning_weights().values()])

    expected = weights(False, 0)
    torch.testing.assert_close(weights(True, 0), expected, atol=1e-4, rtol=0)
    assert (weights(True, 7) - expected).abs().max() > 1e-3
    assert len(replayed) == 9


@pytest.mark.parametrize("device", DEVICES)
def test_recordings_are_given_up_when_memory_runs_out(device, replayed, monkeypatch):
    expected, network = learnt(network_of("bert", device), False), network_of("bert", device)
    of_means, failures = network.of_means, ["CUDA out of memory"]

    def cramped(packed, spans):
        logits = of_means(packed, spans)
        recording = device != "cuda" or torch.cuda.is_current_stream_capturing()
        if failures and recording and packed.ids.numel() > 64:
            raise torch.OutOfMemoryError(failures.pop())
        return logits

    monkeypatch.setattr(network, "of_means", cramped)
    np.testing.assert_allclose(learnt(network, recorded=True), expected, atol=2e-3)
    assert replayed == [0]


def test_a_trained_network_does_not_hold_its_optimiser():
    network = network_of("bert", "cpu")
    with closing(steps_of(network)) as own:
        left = weakref.ref(own)
    del own
    assert left() is None
