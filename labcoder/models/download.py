"""Fetching a pretrained model: the only code that uses the network."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, list_repo_files
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from tqdm import tqdm

from labcoder.domain.errors import UserError
from labcoder.domain.progress import OnProgress

_SMALL_FILES = (".json", ".txt", ".model")


def download(name: str, on_progress: OnProgress) -> Path:
    """Into the Hugging Face cache. Code and pickled weights are never fetched."""
    try:
        top_level = [file for file in list_repo_files(name) if "/" not in file]
        weights = [f for f in top_level if f.startswith("model") and f.endswith(".safetensors")]
        if not weights or "config.json" not in top_level:
            raise UserError(f"{name} has no weights in safetensors format. Choose another model.")
        for file in top_level:
            if file.endswith(_SMALL_FILES) and file != "config.json":
                hf_hub_download(name, file)
        for done, file in enumerate(weights):
            hf_hub_download(name, file, tqdm_class=_bar(on_progress, done, len(weights)))
        # Last, since a model counts as downloaded once this file is there.
        return Path(hf_hub_download(name, "config.json")).parent
    except UserError:
        raise
    except GatedRepoError as error:
        raise UserError(f"{name} is only given to those who accept its licence.") from error
    except RepositoryNotFoundError as error:
        raise UserError(f"huggingface.co has no public model called {name}.") from error
    # The Hub's HTTP library raises its own errors, which share no base with OSError.
    except Exception as error:
        raise UserError(
            f"{name} could not be downloaded from huggingface.co ({type(error).__name__}). Check "
            "the internet connection and the free disk space, or use a model in a folder."
        ) from error


def _bar(on_progress: OnProgress, done: int, files: int) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *arguments: Any, **options: Any) -> None:
            if self.total:
                on_progress((done + min(self.n / self.total, 1)) / files)

    return Bar
