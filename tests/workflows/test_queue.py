from dataclasses import replace

import numpy as np
import psutil
import pytest

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, Family, ModelKind, Precision, Recipe, Switch, preset
from labcoder.models import catalogue, footprint
from labcoder.models.computer import known_computer
from labcoder.study.documents import documents
from labcoder.study.folder import open_study
from labcoder.study.runs import queue_folder, runs, working_folder
from labcoder.workflows.forecast import TooLarge, default_base
from labcoder.workflows.importing import remove_documents
from labcoder.workflows.orders import plan
from labcoder.workflows.outputs import outputs
from labcoder.workflows.queue import Queue
from labcoder.workflows.tasks import start_measuring
from tests.notes import coded_rows, finish, import_rows, only_code, planned, train

LARGE = "meta-llama/Meta-Llama-3-8B"


def test_a_run_that_is_killed_and_resumed_after_closing_equals_an_unbroken_one(study, tiny_llama):
    import_rows(study, coded_rows())
    recipe = (study, "llama", "published", tiny_llama)
    unbroken, queue = train(*recipe, trials=3), Queue(study)
    entry = queue.add(planned(*recipe, trials=3))
    while not any(news.step and news.step.trial == 2 for news in queue.poll(1)):
        assert not queue.done
    psutil.Process(queue.training.worker.pid).kill()
    finish(queue)
    assert "stopped unexpectedly" in entry.problem
    study.close()
    files = [file for file in queue_folder(study).rglob("*") if file.is_file()]
    assert not any(b"We tied the" in file.read_bytes() for file in files)
    with open_study(study.folder) as again:
        queue, trials = Queue(again), set()
        assert (len(queue.entries), queue.done) == (1, True)
        queue.resume()
        while not queue.done:
            trials |= {news.step.trial for news in queue.poll(1) if news.step}
        assert trials == {2, 3}
        both = [
            outputs(again, run, only_code(again)).by_trial for run in (unbroken, *queue.finished)
        ]
        np.testing.assert_array_equal(*both)
        assert not [*queue_folder(again).iterdir(), *working_folder(again).iterdir()]


def test_a_failure_does_not_hold_up_the_rest_of_the_queue(study):
    import_rows(study, [*coded_rows(), *(row | {"more": ""} for row in coded_rows(1, 25))])
    queue, (coded, *_, uncoded) = Queue(study), documents(study)
    first = queue.add(planned(study, trials=1))
    remove_documents(study, [coded])
    queue.add(planned(study, trials=1))
    remove_documents(study, [uncoded])
    finish(queue)
    assert "have been removed" in first.problem
    assert (queue.entries, len(runs(study))) == ([first], 1)
    queue.remove(first)
    assert Queue(study).entries == []


@pytest.mark.parametrize(
    ("gigabytes", "four_bit", "checkpointing"),
    [(80, "off", "off"), (20, "off", "on"), (12, "on", "off"), (8, "on", "on")],
)
def test_savings_come_in_as_memory_asks(computer, gigabytes, four_bit, checkpointing):
    card = replace(computer, device=Device.CUDA, precision=Precision.BF16, memory=gigabytes * 10**9)
    settings = preset(ModelKind.LLAMA, Recipe.PUBLISHED)
    fitted = footprint.fitted(catalogue.shape_of(LARGE), settings, card, four_bit_at_hand=True)
    assert (fitted.four_bit, fitted.gradient_checkpointing) == (four_bit, checkpointing)


def test_a_model_that_cannot_fit_is_refused_with_one_that_can(study, computer):
    import_rows(study, coded_rows())
    small, settings = (
        replace(computer, memory=8 * 10**9),
        preset(ModelKind.LLAMA, Recipe.PUBLISHED, LARGE),
    )
    with pytest.raises(TooLarge, match=r"this computer can give it 6\.0 GB") as refusal:
        plan(study, settings, (), small)
    offered = plan(study, replace(settings, base=refusal.value.instead), (), small)
    assert offered.order.forecast.memory < 6e9
    assert offered.order.settings.four_bit is not Switch.AUTO


def test_a_full_disk_is_refused_before_anything_starts(study, monkeypatch):
    import_rows(study, coded_rows())
    monkeypatch.setattr("shutil.disk_usage", lambda _: psutil.disk_usage("/")._replace(free=10))
    with pytest.raises(UserError, match="Make room"):
        Queue(study).add(planned(study))
    assert not queue_folder(study).exists()


def test_the_default_base_suits_the_language_and_the_computer(computer):
    def chosen(model, language, **changes):
        own = replace(computer, **changes)
        return default_base(ModelKind(model), Recipe.RECOMMENDED, language, own).split("/")[1]

    english, german = Language
    assert (chosen("bert", english), chosen("bert", german)) == (
        "ModernBERT-base",
        "gbert-base",
    )
    papers = default_base(ModelKind.BERT, Recipe.PUBLISHED, german, computer)
    assert papers == "google-bert/bert-base-german-cased"
    assert chosen("bert", english, memory=3 * 10**9) == "all-MiniLM-L6-v2"
    assert chosen("llama", english) == "Qwen2.5-0.5B-Instruct"
    assert chosen("llama", german, device=Device.CUDA) == "Qwen2.5-1.5B-Instruct"


@pytest.mark.parametrize("model", catalogue.catalogue(), ids=lambda model: model.name)
def test_a_listed_models_shape_accounts_for_its_download(model):
    """Weights take four bytes in BERT's files and two in Llama's; Llama 3 has a second table."""
    shape = model.shape
    weights = shape.parameters + shape.word_parameters * (model.name == LARGE)
    assert weights * (4 if shape.family is Family.BERT else 2) == pytest.approx(
        model.bytes, rel=0.04
    )


def test_measuring_this_computer_gives_a_pace_for_each_family():
    finish(start_measuring(Device.CPU, Precision.FP32)).stop()
    measured = known_computer(Device.CPU, Precision.FP32)
    assert (measured.description, measured.memory) == ("cpu, fp32", psutil.virtual_memory().total)
    assert all(own.read > 0 for family in Family for own in measured.speeds[family])
