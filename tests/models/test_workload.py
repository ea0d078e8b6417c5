"""The expected time on a card, from a made-up measurement."""

import json
from dataclasses import replace

import pytest

from labcoder.domain.runs import Device, Family, ModelKind, Recipe, preset
from labcoder.models.computer import Speed
from labcoder.models.shape import read_shape
from labcoder.models.workload import Amount, Workload, loading_seconds, neural_seconds

SIZES = {"num_hidden_layers": 10, "num_attention_heads": 4, "vocab_size": 100}


@pytest.mark.parametrize("width", [128, 768])
@pytest.mark.parametrize(
    ("kind", "batch_size", "steps"),
    [("bert", 16, 0), ("bert", 100, 16), ("distilbert", 16, 100)],
    ids=["recorded", "too many tokens", "padded"],
)
def test_a_step_that_is_not_recorded_takes_as_long_as_asking_for_it(
    kind, batch_size, steps, width, computer, tmp_path
):
    config = SIZES | {"model_type": kind, "hidden_size": width, "intermediate_size": 4 * width}
    (tmp_path / "config.json").write_text(json.dumps(config))
    # The card itself takes no time, and asking takes a twentieth of a second for ten layers.
    speeds = tuple(Speed(size, 0, 0, 0, 0.005) for size in (7_000_000, 100_000_000))
    card = replace(computer, device=Device.CUDA, speeds=dict.fromkeys(Family, speeds))
    settings = replace(preset(ModelKind.BERT, Recipe.PUBLISHED), epochs=1, batch_size=batch_size)
    shape, text = read_shape(tmp_path), Amount(1600, 1600 * 120)
    fitting, _ = neural_seconds(shape, settings, card, Workload(text, text, text))
    assert fitting - loading_seconds(shape) == pytest.approx(steps / 20)
