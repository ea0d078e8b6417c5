import os
from pathlib import Path

# Before Qt, whose import hook breaks pydantic's lazy imports; the program itself has this order.
import pydantic.fields  # noqa: F401
import pytest
from hypothesis import settings

from labcoder.domain.documents import Language
from labcoder.domain.runs import Device, Family, Precision
from labcoder.models.computer import Computer, Speed, remember_computer
from labcoder.workflows.studies import create_study
from tests.notes import VOCABULARY
from tests.tiny_models import write_decoder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test reads or writes the real user's studies, settings, logs or models."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "HF_HOME"):
            patch.setenv(name, str(home))
        for kind in ("CONFIG", "STATE", "CACHE"):
            patch.setenv(f"XDG_{kind}_HOME", str(home))
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "hub"))
        yield home


@pytest.fixture(scope="session")
def real_data():
    """The folder of real coded data, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("LABCODER_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real data: set LABCODER_TEST_DATA to its folder")
    return folder


@pytest.fixture
def study(tmp_path):
    with create_study(tmp_path / "study", Language.ENGLISH, "First") as opened:
        yield opened


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with a one-layer BERT that has random weights."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *VOCABULARY]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=60,
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    """A folder with a two-layer Llama that has random weights."""
    return write_decoder(tmp_path_factory.mktemp("tiny-llama"))


@pytest.fixture(scope="session", autouse=True)
def computer(own_home):
    """A made-up measurement, which spares every test a real one."""
    speeds = (Speed(2_000_000, 0.002, 4e-5, 1e-5, 0), Speed(8_000_000, 0.008, 1.6e-4, 4e-5, 0))
    made = Computer(
        Device.CPU, Precision.FP32, "cpu, fp32", 16 * 10**9, dict.fromkeys(Family, speeds)
    )
    remember_computer(Device.AUTO, Precision.AUTO, made)
    return made
