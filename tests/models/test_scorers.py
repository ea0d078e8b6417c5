"""What every scorer must do, and what the neural ones do with long answers."""

import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.documents import Language
from labcoder.domain.progress import ignore_progress
from labcoder.domain.runs import Device, ModelKind, Precision, Recipe, Switch, preset
from labcoder.domain.scoring import Question
from labcoder.jobs.scoring import new_scorer
from labcoder.models.scoring.letters import Regression
from labcoder.models.scoring.scorer import Marked, ScoringLesson
from labcoder.models.shape import read_shape
from tests.answers import KEYS, answer
from tests.devices import DEVICES

KINDS = [(kind, recipe) for kind in ("bow", "bert", "llama") for recipe in Recipe]


def marked(items, size, seed):
    rng = random.Random(seed)
    pairs = {number: [answer(f"Q{number}", rng) for _ in range(size)] for number in items}
    return Marked(
        {item: [text for text, _ in own] for item, own in pairs.items()},
        {item: np.array([score for _, score in own], int) for item, own in pairs.items()},
    )


def lesson(items, validation=30):
    levels = {item: tuple(map(str, range(len(KEYS[f"Q{item}"]) + 1))) for item in items}
    questions = {i: Question(f"Q{i}", "Our timer hit", "", own, ()) for i, own in levels.items()}
    return ScoringLesson(questions, marked(items, 100, 0), marked(items, validation, 1), 1)


def settings(kind, recipe, base, **changes):
    usual = {"precision": Precision.FP32, "device": Device.CPU, "spelling": Switch.OFF}
    usual |= {"epochs": 14, "learning_rate": 0.004, "batch_size": 16}
    return replace(preset(ModelKind(kind), recipe, str(base), scorer=True), **usual | changes)


def fitted(own, given):
    scorer = new_scorer(own, Language.ENGLISH)
    scorer.fit(given, lambda *_: None)
    return scorer


def chances(scorer, texts, item=1):
    return scorer.score({item: texts}, ignore_progress)[item].chances


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("kind", "recipe"), KINDS)
def test_a_scorer_learns_and_is_the_same_after_loading(kind, recipe, device, request, tmp_path):
    base = "" if kind == "bow" else request.getfixturevalue(f"tiny_{kind}")
    own = settings(kind, recipe, base, device=Device(device))
    items = [1, 2] if own.recommended else [1]
    scorer, fresh = fitted(own, lesson(items)), marked(items, 60, 2)
    found = scorer.score(fresh.answers, ignore_progress)
    for item in items:
        assert (
            cohen_kappa_score(fresh.levels[item], found[item].decisions, weights="quadratic") > 0.6
        )
        assert found[item].chances.shape == (60, len(KEYS[f"Q{item}"]) + 1)
        assert found[item].chances.sum(axis=1) == pytest.approx(1)
    scorer.save(tmp_path / "saved")
    loaded = new_scorer(own, Language.ENGLISH).load(tmp_path / "saved")
    backwards = chances(loaded, [*fresh.answers[1][::-1], ""])
    assert backwards[-2::-1] == pytest.approx(found[1].chances, abs=1e-4)
    assert np.isfinite(backwards[-1]).all()
    assert chances(loaded, []).shape == (0, 4)


@pytest.mark.parametrize("recipe", Recipe)
def test_a_scorer_needs_no_validation_answers_and_repeats_itself(recipe, tiny_bert):
    own, texts = settings("bert", recipe, tiny_bert, epochs=1), marked([1], 9, 2).answers[1]
    first, second = (chances(fitted(own, lesson([1], validation=0)), texts) for _ in range(2))
    assert np.array_equal(first, second)


@pytest.fixture(scope="module")
def bert_512(tiny_bert, tmp_path_factory):
    import torch
    from transformers import AutoConfig, AutoTokenizer, BertModel

    folder = tmp_path_factory.mktemp("bert-512")
    torch.manual_seed(0)
    # With larger weights, the first token of even an untrained network tells what follows.
    changes = {"max_position_embeddings": 512, "initializer_range": 0.3}
    changes |= {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    BertModel(AutoConfig.from_pretrained(tiny_bert, **changes)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("recipe", Recipe)
def test_words_past_token_512_can_change_a_score(recipe, bert_512, tmp_path):
    texts = ["the " * 520 + ending * 4000 for ending in ("ruler ", "spring ")]
    taught = Marked({1: texts * 2}, {1: np.array([0, 1] * 2)})
    given = ScoringLesson({1: Question("", "", "", ("0", "1"), ())}, taught, taught, 1)
    own = settings(
        "bert",
        recipe,
        bert_512,
        epochs=30 if recipe is Recipe.PUBLISHED else 1,
        learning_rate=0.003,
    )
    fitted(own, given).save(tmp_path / "saved")
    loaded = new_scorer(own, Language.ENGLISH).load(tmp_path / "saved")
    assert loaded.score({1: texts}, ignore_progress)[1].decisions.tolist() == [0, 1]
    assert not loaded.facts({1: texts}).notices


def test_task_and_examples_enter_the_input_only_on_request(tiny_bert):
    def reads_the_task(switch):
        own = settings("bert", Recipe.PUBLISHED, tiny_bert, epochs=1, task_in_input=switch)
        first, texts = lesson([1]), ["We tied the spring."]
        second = replace(first, questions={1: replace(first.questions[1], task="A heavier ball")})
        return not np.array_equal(*(chances(fitted(own, each), texts) for each in (first, second)))

    assert reads_the_task(Switch.ON)
    assert not reads_the_task(Switch.OFF)


def test_spelling_is_corrected_as_published_and_else_only_if_it_helps():
    def scorer(recipe):
        return fitted(preset(ModelKind.BAG_OF_WORDS, recipe, scorer=True), lesson([1]))

    right, wrong = chances(scorer(Recipe.PUBLISHED), ["the filter", "the filtre", "the fliter"])[
        ::2
    ]
    assert np.array_equal(right, wrong)
    assert not scorer(Recipe.RECOMMENDED).facts({}).corrects_spelling


def test_copies_do_not_flatter_the_scores_that_count_as_unseen():
    texts = marked([1], 80, 0).answers[1]
    levels = np.random.default_rng(0).integers(0, 4, 80)
    unseen = Regression.learn(np.repeat(texts, 2).tolist(), levels.repeat(2), 3, 1)[1]
    assert np.corrcoef(unseen, levels.repeat(2))[0, 1] < 0.25


def test_an_early_bert_without_a_model_type_is_read(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "early")
    config = json.loads((folder / "config.json").read_text()) | {
        "architectures": ["BertForMaskedLM"]
    }
    del config["model_type"]
    (folder / "config.json").write_text(json.dumps(config))
    assert read_shape(folder).width == 32
    early, usual = (
        settings("bert", Recipe.PUBLISHED, own, epochs=1) for own in (folder, tiny_bert)
    )
    assert np.array_equal(
        *(chances(fitted(own, lesson([1])), ["a ball"]) for own in (early, usual))
    )
