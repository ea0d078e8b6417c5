"""Opening a file, on disk or inside a zip archive. Nothing is ever unpacked to the disk."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from labcoder.domain.errors import UserError

# zipfile reports a broken archive in many ways; lxml's parse errors are SyntaxErrors.
DAMAGE = (
    *(BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError),
    *(KeyError, ValueError, OverflowError, SyntaxError),
)
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@dataclass(frozen=True)
class Packed:
    """A member of an open archive."""

    archive: ZipFile
    member: ZipInfo
    name: str

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix


File = Path | Packed


@contextmanager
def opened(file: File, limit: int, advice: str) -> Iterator[IO[bytes]]:
    """`advice` is for a file of more than `limit` bytes."""
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.member.file_size
        if size == 0:
            raise UserError(
                f"{file.name} is empty (0 bytes). Get a new copy of it; a download may not have "
                "finished."
            )
        if size > limit:
            raise UserError(f"{file.name} is larger than {limit // 10**6:,} MB. {advice}")
        with file.open("rb") if isinstance(file, Path) else _unpacked(file) as stream:
            yield stream
    except OSError as error:
        raise UserError(
            f"{file.name} cannot be opened ({error.strerror}). "
            "Check that it is there and that no other program has it open."
        ) from error


def read_bytes(file: File, limit: int, advice: str) -> bytes:
    with opened(file, limit, advice) as stream:
        return stream.read()


def is_compound_file(stream: IO[bytes]) -> bool:
    """The container of Office's old formats, and of its new ones when they have a password."""
    stream.seek(0)
    return stream.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE


def has_office_password(stream: IO[bytes]) -> bool:
    if not is_compound_file(stream):
        return False
    # The container's directory lies near one end.
    head = stream.read(2**20)
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 2**20))
    return _ENCRYPTED in head or _ENCRYPTED in stream.read()


def read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    """No more than its stated size, whatever it would unpack to."""
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _unpacked(file: Packed) -> IO[bytes]:
    if file.member.flag_bits & 1:
        raise UserError(
            f"{file.name} is in an archive with a password. Unpack it, and import the folder."
        )
    try:
        return io.BytesIO(read_member(file.archive, file.member))
    except DAMAGE:
        raise UserError(
            f"{file.name} is damaged inside its archive, or packed in an unusual way. Download "
            "the archive again, or unpack it and import the folder."
        ) from None
