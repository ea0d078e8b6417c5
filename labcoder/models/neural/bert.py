"""The published BERT classifier: one fully fine-tuned network for each code."""

from pathlib import Path
from typing import Self

import numpy as np
import torch

from labcoder.domain.arrays import Floats
from labcoder.domain.documents import Language
from labcoder.domain.phrases import count
from labcoder.domain.progress import OnProgress
from labcoder.domain.runs import Device, TrainSettings
from labcoder.models.classifier import Documents, Examples, ModelFacts, OnStep, flatten
from labcoder.models.neural.device import choose_hardware
from labcoder.models.neural.encoder import EncoderNetwork
from labcoder.models.neural.training import train


class Bert:
    """`settings.base` is the folder of the pretrained model."""

    def __init__(self, settings: TrainSettings, language: Language) -> None:
        self._settings = settings
        self._hardware = choose_hardware(settings.device, settings.precision)
        self._networks: list[EncoderNetwork] = []
        self._too_long = 0

    def fit(self, examples: Examples, seed: int, on_step: OnStep) -> None:
        if self._hardware.device is Device.CUDA:
            torch.use_deterministic_algorithms(True)
        codes = examples.labels.shape[1]

        def report(share: float, loss: float) -> None:
            on_step((len(self._networks) + share) / codes, loss)

        self._networks = []
        for code in range(codes):
            texts, labels = examples.judged(code)
            torch.manual_seed(seed)
            network = EncoderNetwork(Path(self._settings.base), self._hardware)
            sentences, _ = network.tokenise(texts)
            train(network, network.passes, sentences, labels, self._settings, seed, report)
            self._networks.append(network)

    @torch.inference_mode()
    def predict(self, documents: Documents, on_progress: OnProgress) -> Floats:
        sentences, self._too_long = self._networks[0].tokenise(flatten(documents))
        # Sorted, so that the passes and their rounding do not depend on the documents' order.
        distinct = sorted(set(map(tuple, sentences)))
        outputs = np.empty((len(distinct), len(self._networks)))
        done, total = 0, sum(map(len, distinct)) * len(self._networks)
        for code, network in enumerate(self._networks):
            for rows, logits in network.passes(distinct):
                outputs[rows, code] = logits.softmax(dim=1)[:, 1].cpu().numpy()
                done += sum(len(distinct[row]) for row in rows)
                on_progress(done / total)
        row_of = {sentence: row for row, sentence in enumerate(distinct)}
        return outputs[[row_of[tuple(sentence)] for sentence in sentences]]

    def facts(self) -> ModelFacts:
        weights = sum(part.numel() for network in self._networks for part in network.parameters())
        notice = (
            f"The model reads the first {self._networks[0].limit} tokens of a sentence, "
            f"so it missed the end of {count(self._too_long, 'sentence')}."
        )
        notices = (notice,) if self._too_long else ()
        return ModelFacts(weights, self._hardware.description, self._hardware.peak_memory, notices)

    def save(self, folder: Path) -> None:
        for code, network in enumerate(self._networks):
            network.save(folder / f"{code:03}")

    def load(self, folder: Path) -> Self:
        self._networks = []
        for part in sorted(folder.glob("[0-9][0-9][0-9]")):
            network = EncoderNetwork(part, self._hardware)
            network.load_head(part)
            self._networks.append(network)
        return self
