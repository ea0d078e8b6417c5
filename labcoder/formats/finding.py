"""Finding the files in the folders and zip archives that the user chose."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from zipfile import ZipFile, ZipInfo

from labcoder.domain.errors import UserError
from labcoder.domain.imports import Failure
from labcoder.domain.names import natural_order
from labcoder.formats.files import DAMAGE, File, Packed, read_bytes
from labcoder.formats.grids import DELIMITED, WORKBOOKS
from labcoder.formats.key_file import KEY_SUFFIX

MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 20_000_000_000
MAX_INNER_BYTES = 1_000_000_000
"""For all the archives inside an archive, which are held in memory."""
MAX_NESTING = 3
_UTF8_NAMES = 0x800
_MOODLE = re.compile(r"(.+?)_\d+_assignsubmission_")


@dataclass(frozen=True)
class Found:
    path: File
    source: str
    """The path from the chosen folder on; for a file chosen itself, from its own folder on."""

    def failure(self, error: UserError) -> Failure:
        """Names the folder too, as many students' files have the same name."""
        return Failure(self.source, str(error).replace(self.path.name, self.source, 1))

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() in (*DELIMITED, *WORKBOOKS)


def submitter(source: str) -> str:
    """Moodle puts each student's name in front of her folder or file."""
    found = (_MOODLE.match(part) for part in PurePosixPath(source).parts)
    return next((match[1] for match in found if match), "")


def find_files(paths: Sequence[Path]) -> tuple[list[Found], list[Failure]]:
    on_disk: dict[Path, Found] = {}
    for chosen in paths:
        path = chosen.resolve()
        if path.is_file() and not path.name.startswith("~$"):
            on_disk.setdefault(path, Found(path, _legible(f"{path.parent.name}/{path.name}")))
        elif path.is_dir():
            studies = [database.parent for database in path.rglob("study.sqlite")]
            for file in sorted(path.rglob("*"), key=lambda file: natural_order(file.as_posix())):
                if _is_litter(file.relative_to(path)) or any(map(file.is_relative_to, studies)):
                    continue
                if file.is_file():
                    source = _legible(file.relative_to(path.parent).as_posix())
                    on_disk.setdefault(file, Found(file, source))
        elif not path.exists():
            raise UserError(f"There is no file or folder {chosen}.")
    found, failures = list[Found](), list[Failure]()
    for each in on_disk.values():
        try:
            found += list(_Archives(failures).opened(each))
        except UserError as error:
            failures.append(each.failure(error))
    if not (found or failures):
        raise UserError(f"There are no files in {', '.join(map(str, paths))}.")
    return found, failures


class _Archives:
    """One archive and those inside it, which share the limits."""

    def __init__(self, failures: list[Failure]) -> None:
        self._failures = failures
        self._members = self._unpacked = self._inner = 0

    def opened(self, found: Found, depth: int = 1) -> Iterator[Found]:
        if found.path.suffix.lower() != ".zip":
            yield found
            return
        archive = self._open(found.path, depth)
        folder = found.source[: -len(".zip")]
        if depth == 1 and folder.count("/") == 1:
            folder = folder.partition("/")[2]
        members = [(_member_path(m), m) for m in archive.infolist() if not m.filename.endswith("/")]
        for path, member in sorted(members, key=lambda entry: natural_order(str(entry[0]))):
            if not _is_litter(path):
                inner = Found(Packed(archive, member, path.name), f"{folder}/{path}")
                try:
                    yield from self.opened(inner, depth + 1)
                except UserError as error:
                    self._failures.append(inner.failure(error))

    def _open(self, file: File, depth: int) -> ZipFile:
        advice = "Unpack it, and import the folders that you need."
        if depth > MAX_NESTING:
            raise UserError(f"{file.name} lies inside {MAX_NESTING} other archives. {advice}")
        source: Path | io.BytesIO
        if isinstance(file, Packed):
            source = io.BytesIO(read_bytes(file, MAX_INNER_BYTES - self._inner, advice))
            self._inner += file.member.file_size
        else:
            source = file
        try:
            archive = ZipFile(source)
        except DAMAGE:
            raise UserError(
                f"{file.name} is damaged or is not a zip archive. Download it again."
            ) from None
        self._members += len(archive.infolist())
        self._unpacked += sum(member.file_size for member in archive.infolist())
        if self._members > MAX_MEMBERS or self._unpacked > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{file.name} holds more than {MAX_MEMBERS:,} files or "
                f"{MAX_UNPACKED_BYTES // 10**9} GB. {advice}"
            )
        return archive


def _member_path(member: ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(*(part for part in re.split(r"[/\\]", name) if part.strip(".")))


def _legible(source: str) -> str:
    return source.encode(errors="replace").decode()


def _is_litter(path: PurePath) -> bool:
    """Hidden files, Word's lock files, key files, and what Windows and macOS leave in folders."""
    return (
        path.name.lower() in ("", "thumbs.db", "desktop.ini")
        or path.name.endswith(KEY_SUFFIX)
        or any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    )
