"""Finding Word and text files, and reading each as a document of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import Batch, NewDocument, NewSegment
from labcoder.domain.names import natural_order
from labcoder.domain.progress import OnProgress
from labcoder.formats import plain_text, word
from labcoder.formats.sheets import DELIMITED, WORKBOOKS
from labcoder.text.sentences import split_sentences

_READERS = {
    ".docx": word.read_paragraphs,
    ".txt": plain_text.read_paragraphs,
    ".md": plain_text.read_paragraphs,
}
SUFFIXES = (*_READERS, *DELIMITED, *WORKBOOKS)


@dataclass(frozen=True)
class Found:
    path: Path
    source: str
    """The path from the chosen folder on; for a file chosen itself, from its own folder on."""

    def failure(self, error: UserError) -> str:
        """Names the folder too, as many students' files have the same name."""
        return str(error).replace(self.path.name, self.source, 1)

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() in (*DELIMITED, *WORKBOOKS)


def find_files(paths: Sequence[Path]) -> list[Found]:
    found: dict[Path, Found] = {}
    for chosen in paths:
        path = chosen.resolve()
        if path.is_file():
            found.setdefault(path, Found(path, f"{path.parent.name}/{path.name}"))
        elif path.is_dir():
            for file in sorted(path.rglob("*"), key=lambda file: natural_order(file.as_posix())):
                if file.is_file() and not _is_litter(file.relative_to(path)):
                    found.setdefault(file, Found(file, file.relative_to(path.parent).as_posix()))
        else:
            raise UserError(f"There is no file or folder {chosen}.")
    if not found:
        raise UserError(f"There are no files in {', '.join(map(str, paths))}.")
    return list(found.values())


def read_documents(files: Sequence[Found], language: Language, on_progress: OnProgress) -> Batch:
    """A file that cannot be read is reported and does not stop the others."""
    documents, failures = [], []
    for done, file in enumerate(files):
        on_progress(done / len(files))
        try:
            documents.append(_read_document(file, language))
        except UserError as error:
            failures.append(file.failure(error))
    return Batch(tuple(documents), failures=tuple(failures))


def _read_document(file: Found, language: Language) -> NewDocument:
    reader = _READERS.get(file.path.suffix.lower())
    if reader is None:
        raise UserError(
            f"{file.path.name} is a kind of file that labcoder does not read. "
            "Save it as a Word (.docx) or text file, or as an xlsx or CSV table."
        )
    segments = tuple(
        NewSegment(sentence, number, paragraph.origin)
        for number, paragraph in enumerate(reader(file.path))
        for sentence in split_sentences(paragraph.text, language)
    )
    if not segments:
        raise UserError(f"{file.path.name} holds no text.")
    return NewDocument(file.path.stem, file.source, segments)


def _is_litter(path: Path) -> bool:
    """Hidden files, Word's lock files, and what Windows and macOS leave in folders."""
    return path.name.lower() in ("thumbs.db", "desktop.ini") or any(
        part.startswith((".", "~$", "__MACOSX")) for part in path.parts
    )
