"""Times labcoder's neural models beside the paper's way and transformers' Trainer.

python -m benchmarks.neural_speed SENTENCES.csv [--random] [--whole] [--only bert|lora|prompts]

The table needs the columns split, text and result, as CSAbstruct has them.
"""

import argparse
import multiprocessing
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import contenders
from benchmarks.contenders import Task, Timing
from benchmarks.random_models import write_random_model
from labcoder.domain.runs import Device, ModelKind, Precision, Recipe, Switch, preset
from labcoder.models import catalogue, footprint
from labcoder.models.shape import Shape, read_shape

SENTENCES = 5000


def read_sentences(path: Path) -> tuple[list[str], np.ndarray]:
    table = pd.read_csv(path).query("split == 'train'")[:SENTENCES]
    return table["text"].tolist(), table["result"].to_numpy()


def apart(function: Callable, *arguments: object) -> object:
    """In a fresh process, so that each contender's memory and settings are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def race(title: str, task: Task, entrants: dict[str, tuple[Callable, Task]]) -> dict[str, Timing]:
    """labcoder comes last."""
    print(f"\n{title} ({task.hardware.description})", flush=True)
    timings = {}
    for name, (function, own) in entrants.items():
        try:
            timings[name] = apart(function, own)
        except (MemoryError, RuntimeError) as error:
            print(f"  {name}: failed ({str(error)[:80]})")
    length, ours = contenders.mean_length(task), timings["labcoder"]
    for name, timing in timings.items():
        rate = timing.tokens / timing.seconds
        print(
            f"  {name:42} {rate / length:8.1f} sentences/s   {max(timing.memory) / 1e9:5.1f} GB   "
            f"labcoder is {ours.tokens / ours.seconds / rate:4.1f}x",
            flush=True,
        )
    return timings


def training(title: str, task: Task, scale: float) -> None:
    def sized(warm_up: int, steps: int, **changes: object) -> Task:
        counts = {"warm_up": max(round(warm_up * scale), 1), "count": max(round(steps * scale), 1)}
        return replace(task, settings=replace(task.settings, **changes), **counts)

    entrants = {
        "the paper's way": (contenders.paper_training, sized(1, 2)),
        "Trainer": (contenders.trainer_training, sized(3, 16)),
    }
    if task.hardware.device is Device.CPU and task.settings.model is ModelKind.BERT:
        plain = sized(4, 10, precision=Precision.FP32)
        entrants["labcoder without bf16"] = (contenders.labcoder_training, plain)
    entrants["labcoder"] = (contenders.labcoder_training, sized(25, 40))
    ours = race(title, task, entrants)["labcoder"]
    rate = ours.tokens * operations(read_shape(Path(task.settings.base)), task) / ours.seconds
    usual, best = statistics.median(ours.peaks), max(ours.peaks)
    half = len(ours.memory) // 2
    print(
        f"  {rate / 1e9:,.0f} GFLOP/s on real tokens: {rate / usual:.0%} of the matrix-multiply "
        f"peak ({usual / 1e9:,.0f}, median), {rate / best:.0%} of its best ({best / 1e9:,.0f})\n"
        f"  memory at step {half}: {ours.memory[half] / 1e9:.2f} GB, "
        f"at step {len(ours.memory)}: {ours.memory[-1] / 1e9:.2f} GB"
    )


def operations(shape: Shape, task: Task) -> float:
    """For each token, in the linear layers. What labcoder skips of the last does not count."""
    is_bert = task.settings.model is ModelKind.BERT
    return (6 if is_bert else 4) * shape.layer_parameters * (shape.layers - 0.75)


def prediction(title: str, task: Task, scale: float) -> None:
    few = replace(task, warm_up=2, count=max(round(24 * scale), 2))
    plain = replace(few, settings=replace(task.settings, precision=Precision.FP32))
    many = replace(task, warm_up=max(round(100 * scale), 2), count=round(500 * min(scale, 10)))
    entrants = {
        "a full prompt for each sentence, fp32": (contenders.whole_prompt_prediction, plain),
        "the same in labcoder's precision": (contenders.whole_prompt_prediction, few),
        "labcoder": (contenders.labcoder_prediction, many),
    }
    race(title, task, entrants)


def whole(title: str, task: Task) -> None:
    def project(name: str, contender: Callable, steps: int, **changes: object) -> None:
        timed = replace(task, settings=replace(task.settings, **changes), warm_up=1, count=steps)
        timing = apart(contender, timed)
        seconds = timing.seconds * len(task.batches()) / steps
        print(f"{name}: {seconds:.1f} s, {max(timing.memory) / 1e9:.1f} GB", flush=True)

    ways: dict[str, dict] = {title: {}}
    if task.settings.model is ModelKind.LLAMA and footprint.has_four_bit():
        ways["in 4 bits"] = {"four_bit": Switch.ON, "gradient_checkpointing": Switch.ON}
    for name, changes in ways.items():
        project(name, contenders.labcoder_training, len(task.batches()) - 1, **changes)
        if task.hardware.device is Device.CUDA:
            project("  unrecorded, from 40 steps", contenders.unrecorded_training, 40, **changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--bert", default="bert-base-uncased")
    parser.add_argument("--llama", default="SmolLM2-135M-Instruct", help="or Meta-Llama-3-8B")
    parser.add_argument("--random", action="store_true", help="random weights; no download needed")
    parser.add_argument("--whole", action="store_true", help="time labcoder's whole trainings")
    parser.add_argument("--only", choices=["bert", "lora", "prompts"], action="append")
    parser.add_argument("--scale", type=float, default=1, help="of the number of timed steps")
    options = parser.parse_args()
    parts = options.only or ["bert", "lora", "prompts"]
    texts, labels = read_sentences(options.table)
    with tempfile.TemporaryDirectory() as scratch:

        def task(model: ModelKind) -> Task:
            name = options.bert if model is ModelKind.BERT else options.llama
            folder = Path(scratch, model.family) if options.random else catalogue.locate(name)
            if not folder.exists():
                apart(write_random_model, folder, catalogue.shape_of(name), texts)
            return Task(preset(model, Recipe.PUBLISHED, str(folder)), texts, labels, 0, 0)

        if "bert" in parts and options.whole:
            whole("BERT, 3 epochs", task(ModelKind.BERT))
        elif "bert" in parts:
            training("BERT training", task(ModelKind.BERT), options.scale)
        if "lora" in parts and options.whole:
            whole("LoRA, 5 epochs", task(ModelKind.LLAMA))
        elif "lora" in parts:
            training("LoRA training", task(ModelKind.LLAMA), options.scale)
        if "prompts" in parts and not options.whole:
            prediction("Prompted prediction", task(ModelKind.PROMPTED), options.scale)
            prediction("Few-shot prediction", task(ModelKind.FEW_SHOT), options.scale)


if __name__ == "__main__":
    main()
