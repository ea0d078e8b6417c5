"""Fetching a pretrained model: the only code that uses the network."""

import hashlib
import io
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, list_repo_files
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from huggingface_hub.file_download import HfFileMetadata, http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import size
from labcoder.domain.progress import OnProgress

_SMALL_FILES = (".json", ".txt", ".model")


def download(name: str, on_progress: OnProgress) -> None:
    """Into the Hugging Face cache. Code and pickled weights are never fetched."""
    try:
        top_level = [file for file in list_repo_files(name) if "/" not in file]
        weights = [f for f in top_level if f.startswith("model") and f.endswith(".safetensors")]
        small = [f for f in top_level if f.endswith(_SMALL_FILES) and f != "config.json"]
        if not (weights and small and "config.json" in top_level):
            raise UserError(
                f"{name} has no tokenizer, or no weights in safetensors format. Choose another."
            )
        folder = [Path(hf_hub_download(name, file)).parent for file in small][-1]
        with FileLock(folder.parents[1] / "labcoder.lock"):
            _fetch_weights(name, weights, folder, on_progress)
        # Last, since a model counts as downloaded once this file is there.
        hf_hub_download(name, "config.json")
    except UserError:
        raise
    except GatedRepoError as error:
        raise UserError(
            f"{name} is only given to those who accept its licence. Sign in at "
            f"https://huggingface.co/{name}, ask for access there, and wait for it to be granted. "
            "Then give a token with read access from https://huggingface.co/settings/tokens: in "
            "the model catalogue, or on the command line in the variable HF_TOKEN."
        ) from error
    except RepositoryNotFoundError as error:
        raise UserError(f"huggingface.co has no public model called {name}.") from error
    # The Hub's HTTP library raises its own errors, which share no base with OSError.
    except Exception as error:
        raise UserError(
            f"{name} could not be downloaded from huggingface.co ({type(error).__name__}). Check "
            "the internet connection and the free disk space, or use a model in a folder. "
            "Another try goes on where this one stopped."
        ) from error


def _fetch_weights(name: str, files: list[str], folder: Path, on_progress: OnProgress) -> None:
    """The Hub's own client starts again from nothing after an interruption."""
    urls = {file: hf_hub_url(name, file, revision=folder.name) for file in files}
    about = {file: get_hf_file_metadata(url) for file, url in urls.items()}
    total = sum(each.size or 0 for each in about.values())
    missing = total - sum(path.stat().st_size for path in folder.glob("model*.safetensors*"))
    if missing > (free := shutil.disk_usage(folder).free):
        raise UserError(f"{name} needs {size(missing)} more, and the disk has {size(free)} free.")
    done = 0
    for file in files:
        if not (folder / file).exists():
            bar = _bar(lambda got, done=done: on_progress(min((done + got) / total, 1)))  # type: ignore[misc]
            _fetch(urls[file], about[file], folder / file, bar)
        done += about[file].size or 0
        on_progress(done / total)


def _fetch(url: str, about: HfFileMetadata, target: Path, bar: Any) -> None:
    part = target.with_name(f"{target.name}.part")
    with part.open("ab") as file:
        options = {"resume_size": file.tell(), "expected_size": about.size}
        http_get(url, file, headers=build_hf_headers(), tqdm_class=bar, **options)  # type: ignore[arg-type]
    with part.open("rb") as whole:
        digest = hashlib.file_digest(whole, "sha256").hexdigest()
    # For a large file the Hub's tag is its SHA-256.
    if about.etag and len(about.etag) == len(digest) and about.etag != digest:
        part.unlink()
        raise UserError(f"{target.name} arrived damaged. Download the model again.")
    part.replace(target)


def _bar(on_bytes: Callable[[int], None]) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *arguments: Any, **options: Any) -> None:
            on_bytes(self.n)

    return Bar
