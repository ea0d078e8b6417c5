import os
from pathlib import Path

# Before Qt, whose import hook breaks pydantic's lazy imports; the program itself has this order.
import pydantic.fields  # noqa: F401
import pytest
from hypothesis import settings

from labcoder.domain.documents import Language
from labcoder.workflows.studies import create_study
from tests.notes import VOCABULARY

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test reads or writes the real user's studies, settings, logs or models."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "HF_HOME"):
            patch.setenv(name, str(home))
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
