"""The pretrained models on offer, and where one lies on this computer."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.records import from_json

_NEEDED = {
    "config.json": ("config.json",),
    "weights in safetensors format": ("model*.safetensors",),
    "tokenizer": ("tokenizer.json", "vocab.txt", "vocab.json", "*.model"),
}


@dataclass(frozen=True)
class Pretrained:
    name: str
    title: str
    language: Language
    bytes: int
    licence: str


@cache
def catalogue() -> list[Pretrained]:
    return from_json(list[Pretrained], (files("labcoder") / "resources/models.json").read_bytes())


def default_base(language: Language) -> str:
    return next(model.name for model in catalogue() if model.language is language)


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


def weight_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("model*.safetensors"))
