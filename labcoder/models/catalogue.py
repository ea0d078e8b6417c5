"""The pretrained models on offer, and where one lies on this computer."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.records import from_json
from labcoder.domain.runs import Family
from labcoder.models.shape import Shape, read_shape

_NEEDED = {
    "config.json": ("config.json",),
    "weights in safetensors format": ("model*.safetensors",),
    "tokenizer": ("tokenizer.json", "vocab.txt", "vocab.json", "*.model"),
}


@dataclass(frozen=True)
class Pretrained:
    name: str
    title: str
    languages: tuple[Language, ...]
    bytes: int
    licence: str
    gated: bool
    """Its makers give it only to those who have accepted the licence."""
    shape: Shape
    published: bool = False
    """The papers used it."""


@cache
def catalogue() -> list[Pretrained]:
    """Within a family, the better ones first."""
    return from_json(list[Pretrained], (files("labcoder") / "resources/models.json").read_bytes())


def listed(name: str) -> Pretrained | None:
    return next((model for model in catalogue() if model.name == hub_name(name)), None)


def suitable(family: Family, language: Language) -> list[Pretrained]:
    """What may be chosen on the user's behalf."""
    return [
        model
        for model in catalogue()
        if model.shape.family is family
        and language in model.languages
        and (not model.gated or downloaded(model.name))
    ]


def shape_of(base: str) -> Shape:
    """Also of a listed model that is yet to be downloaded."""
    model = None if Path(base).is_dir() else listed(base)
    return model.shape if model else read_shape(locate(base))


def hub_name(name: str) -> str | None:
    """The full name on the Hugging Face Hub; None for what cannot be one."""
    for model in catalogue():
        if model.name.split("/")[1] == name:
            return model.name
    part = r"[A-Za-z0-9]+(?:[._-]\w+)*"
    return name if len(name) < 97 and re.fullmatch(rf"{part}(/{part})?", name) else None


def locate(base: str) -> Path:
    """The folder of a model that is named by its folder or was downloaded. Uses no network."""
    folder = Path(base).expanduser()
    if not (base and folder.is_dir()):
        name = hub_name(base)
        if name is None:
            raise UserError(f"There is no model folder “{base}”.")
        found = downloaded(name)
        if found is None:
            raise UserError(
                f"The model {name} is not on this computer. Download it on the Train page or with "
                f"“labcoder download {name}”, or name a folder that holds it."
            )
        return found
    if lacking := missing_parts(folder):
        raise UserError(f"The folder {folder} is not a whole model: it has no {lacking[0]}.")
    return folder.resolve()


def downloaded(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache  # Slow to import.

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str) or missing_parts(Path(config).parent):
        return None
    return Path(config).parent


def missing_parts(folder: Path) -> list[str]:
    return [
        part
        for part, patterns in _NEEDED.items()
        if not any(any(folder.glob(pattern)) for pattern in patterns)
    ]


def bytes_here(name: str) -> int:
    """Of a finished download, or of one that was interrupted."""
    own = {file.resolve() for file in _cache_folder(name).glob("snapshots/*/*")}
    return sum(file.stat().st_size for file in own if file.is_file())


def delete(name: str) -> None:
    with explained_file_errors(folder := _cache_folder(name)):
        shutil.rmtree(folder)


def others_here() -> list[str]:
    """Unlisted models in the cache that could be trained."""
    found = []
    for folder in sorted(_cache_folder("any").parent.glob("models--*")):
        name = folder.name.removeprefix("models--").replace("--", "/")
        with suppress(UserError):
            if hub_name(name) == name and not listed(name):
                read_shape(locate(name))
                found.append(name)
    return found


def _cache_folder(name: str) -> Path:
    from huggingface_hub import constants  # Slow to import.

    return Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
