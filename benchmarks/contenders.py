"""The ways of training and predicting that `neural_speed.py` times. Each gets a process."""

import contextlib
import statistics
import tempfile
import time
from dataclasses import dataclass, field, replace
from unittest import mock

import labcoder.models.neural  # noqa: F401  (switches the Hub off before transformers loads)

# isort: split
import numpy as np
import psutil
import torch
import transformers

from labcoder.domain.documents import Language
from labcoder.domain.progress import ignore_progress
from labcoder.domain.prompts import Prompt
from labcoder.domain.runs import Device, ModelKind, TrainSettings
from labcoder.jobs.coding import classifier_type
from labcoder.models.classifier import Examples, Lesson
from labcoder.models.neural.device import choose_hardware
from labcoder.models.neural.training import balanced_batches

INSTRUCTION = (
    "Does the sentence below show “result”? The sentence reports what the study found: an outcome "
    "of its experiments or analysis, or a conclusion drawn from one.\nReply with Yes or No."
)


@dataclass(frozen=True)
class Task:
    settings: TrainSettings
    texts: list[str]
    labels: np.ndarray
    warm_up: int
    count: int
    """Steps to time in training, sentences in prediction."""

    @property
    def hardware(self):
        return choose_hardware(self.settings.device, self.settings.precision)

    def batches(self) -> list[np.ndarray]:
        """The first that labcoder draws."""
        rng, size = np.random.default_rng(0), self.settings.batch_size
        epochs = range(self.settings.epochs)
        return [batch for _ in epochs for batch in balanced_batches(self.labels, size, rng)]

    def lesson(self, prompt: Prompt | None = None) -> Lesson:
        none = Examples([], np.empty((0, 1), int))
        return Lesson(Examples([self.texts], self.labels[:, None]), none, [2], 0, prompt)


@dataclass
class Timing:
    seconds: float = 0
    tokens: int = 0
    """Of the sentences themselves, in the timed part."""
    memory: list[int] = field(default_factory=list)
    peaks: list[float] = field(default_factory=list)
    """Floating-point operations a second of a large matrix product, between the steps."""

    def note_memory(self, task: Task) -> None:
        self.memory.append(task.hardware.peak_memory or psutil.Process().memory_info().rss)


class _Enough(Exception):
    pass


def labcoder_training(task: Task) -> Timing:
    model = classifier_type(task.settings)(task.settings, Language.ENGLISH)
    timing, lengths, batches = Timing(), _lengths(task), task.batches()
    hardware, step, started = task.hardware, 0, time.perf_counter()
    side = 8192 if hardware.device is Device.CUDA else 2048

    def on_step(share: float, loss: float) -> None:
        nonlocal step, started
        hardware.wait()
        if step >= task.warm_up:
            timing.seconds += time.perf_counter() - started
            timing.tokens += lengths[batches[step]].sum()
        timing.note_memory(task)
        step += 1
        # Beside the steps, since the pace of a shared machine drifts.
        if step > task.warm_up and step % max(task.count // 20, 1) == 0:
            square = torch.randn(side, side, dtype=hardware.dtype, device=hardware.device.value)
            times = [_seconds(task, lambda: square @ square.T) for _ in range(3)]
            timing.peaks.append(2 * side**3 / statistics.median(times))
        if step == task.warm_up + task.count:
            raise _Enough
        started = time.perf_counter()

    with contextlib.suppress(_Enough):
        model.fit(task.lesson(), on_step)
    return timing


def unrecorded_training(task: Task) -> Timing:
    """labcoder on a card without its CUDA graphs."""
    with mock.patch("labcoder.models.neural.steps.recorder", return_value=None):
        return labcoder_training(task)


def paper_training(task: Task) -> Timing:
    """fp32, with every sentence padded to the longest of all."""
    tokenizer, model = _classifier(task, dtype=torch.float32)
    padded = tokenizer(task.texts, padding="longest", return_tensors="pt").to(model.device)
    truth, lengths = torch.tensor(task.labels, device=model.device), _lengths(task)
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], 5e-5)
    timing = Timing()

    def learn(batch: np.ndarray) -> None:
        model(**{k: v[batch] for k, v in padded.items()}, labels=truth[batch]).loss.backward()
        timing.note_memory(task)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()

    model.train()
    for step, batch in enumerate(task.batches()[: task.warm_up + task.count]):
        seconds = _seconds(task, lambda batch=batch: learn(batch))
        if step >= task.warm_up:
            timing.seconds += seconds
            # This way takes as long whatever the sentences, so a few steps' luck must not count.
            timing.tokens += len(batch) * lengths[np.concatenate(task.batches())].mean()
    return timing


def trainer_training(task: Task) -> Timing:
    """transformers' Trainer with its defaults, the checkpoint's precision, and dynamic padding."""
    tokenizer, model = _classifier(task)
    rows = np.concatenate(task.batches()[: task.warm_up + task.count])
    data = [{**tokenizer(task.texts[row]), "labels": int(task.labels[row])} for row in rows]
    timing, ends, tokens = Timing(), [], []

    class Timed(transformers.Trainer):
        def training_step(self, model, inputs, *rest, **options):
            tokens.append(int(inputs["attention_mask"].sum()))
            loss = super().training_step(model, inputs, *rest, **options)
            timing.note_memory(task)
            return loss

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *arguments: object, **options: object) -> None:
            task.hardware.wait()
            ends.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(None):
        arguments = transformers.TrainingArguments(
            folder,
            max_steps=task.warm_up + task.count,
            save_strategy="no",
            disable_tqdm=True,
            use_cpu=task.hardware.device is Device.CPU,
        )
        collator = transformers.DataCollatorWithPadding(tokenizer)
        Timed(model, arguments, collator, data, callbacks=[Clock()]).train()
    timing.seconds, timing.tokens = ends[-1] - ends[task.warm_up - 1], sum(tokens[task.warm_up :])
    return timing


def labcoder_prediction(task: Task) -> Timing:
    settings = replace(task.settings, epochs=1)
    model, few = classifier_type(settings)(settings, Language.ENGLISH), _few(task)
    model.fit(few.lesson(_prompt(task)), lambda *_: None)
    model.predict([task.texts[-task.warm_up :]], ignore_progress)
    texts = task.texts[: task.count]
    seconds = _seconds(task, lambda: model.predict([texts], ignore_progress))
    timing = Timing(seconds, _lengths(task)[: task.count].sum())
    timing.note_memory(task)
    return timing


@torch.no_grad()
def whole_prompt_prediction(task: Task) -> Timing:
    """One sentence at a time, each with the whole prompt. A reply gets three tokens."""
    prompt, dtype = _prompt(task), task.hardware.dtype
    tokenizer, model = _classifier(task, dtype=dtype)
    writes = task.settings.model is ModelKind.FEW_SHOT
    if writes:
        kind, device = transformers.AutoModelForCausalLM, model.device
        del model
        model = kind.from_pretrained(task.settings.base, dtype=dtype).to(device)
    model.eval()

    def ask(texts: list[str]) -> None:
        for text in texts:
            whole = f"{prompt.before} {text}{prompt.after if writes else ''}"
            inputs = tokenizer(whole, return_tensors="pt").to(model.device)
            model.generate(**inputs, max_new_tokens=3, do_sample=False) if writes else model(
                **inputs
            )

    ask(task.texts[-task.warm_up :])
    seconds = _seconds(task, lambda: ask(task.texts[: task.count]))
    # The prompt is most of the work, so these sentences count as ones of the usual length.
    timing = Timing(seconds, task.count * _lengths(task).mean())
    timing.note_memory(task)
    return timing


def _few(task: Task) -> Task:
    rows = [row for label in (1, 0) for row in np.flatnonzero(task.labels == label)[:2]]
    return replace(task, texts=[task.texts[row] for row in rows], labels=task.labels[rows])


def _prompt(task: Task) -> Prompt:
    few = _few(task)
    examples = tuple(zip(few.texts, few.labels.tolist(), strict=True))
    shown = examples if task.settings.model is ModelKind.FEW_SHOT else ()
    return Prompt(INSTRUCTION, Language.ENGLISH, shown)


def _classifier(task: Task, **options: object) -> tuple:
    transformers.logging.set_verbosity_error()
    settings = task.settings
    tokenizer = transformers.AutoTokenizer.from_pretrained(settings.base)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        settings.base, pad_token_id=tokenizer.pad_token_id, **options
    )
    if settings.model is not ModelKind.BERT:
        import peft

        config = peft.LoraConfig(
            task_type="SEQ_CLS",
            r=settings.lora_rank,
            lora_alpha=settings.lora_alpha,
            lora_dropout=settings.lora_dropout,
            target_modules=["q_proj", "k_proj", "v_proj", "o_proj"],
        )
        model = peft.get_peft_model(model, config)
    return tokenizer, model.to(task.hardware.device.value)


def _lengths(task: Task) -> np.ndarray:
    tokenizer = transformers.AutoTokenizer.from_pretrained(task.settings.base)
    return np.array([len(ids) for ids in tokenizer(task.texts)["input_ids"]])


def mean_length(task: Task) -> float:
    return float(_lengths(task).mean())


def _seconds(task: Task, work: object) -> float:
    task.hardware.wait()
    started = time.perf_counter()
    work()
    task.hardware.wait()
    return time.perf_counter() - started
