"""The key file: JSON that links one study's documents to people."""

from pathlib import Path

from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.people import Key
from labcoder.domain.records import from_json, to_json
from labcoder.formats.writing import write_file

KEY_SUFFIX = ".key.json"


def belongs_to(path: Path, study: int) -> bool:
    """The study's id comes first, so that even a damaged file is known as its key."""
    with explained_file_errors(path), path.open("rb") as file:
        return str(study).encode() in file.read(100)


def read_key(path: Path) -> Key:
    with explained_file_errors(path):
        content = path.read_bytes()
    try:
        return from_json(Key, content)
    except ValueError:
        raise UserError(
            f"The key file {path} is damaged. Put a good copy in its place, or move it away."
        ) from None


def write_key(path: Path, key: Key) -> None:
    write_file(path, to_json(key).encode(), private=True)
