"""Reading a saved bag of words' weights, without the libraries that train it."""

import json
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from labcoder.domain.errors import UserError
from labcoder.domain.runs import TrainSettings


def read_word_weights(
    folder: Path, settings: TrainSettings, code: int, level: int
) -> dict[str, float]:
    """Of the sentence's own words, for a level against the others."""
    try:
        weights = load_file(folder / "weights.safetensors")[str(code)]
        if settings.recommended:
            words = json.loads((folder / "words.json").read_bytes())["features"]["terms"]
            two = weights.shape[1] == 2
            weights = weights[:, level] - (weights[:, 1 - level] if two else 0)
        else:
            words = json.loads((folder / "vocabulary.json").read_bytes())[code]
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"The trained model in {folder} is missing or damaged.") from error
    return dict(zip(words, weights.tolist(), strict=False))
