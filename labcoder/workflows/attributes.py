"""Giving documents attributes such as semester and lab."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name, find_name, fold, unnumbered
from labcoder.domain.phrases import quoted
from labcoder.formats.sheets import Sheet
from labcoder.study import guesses
from labcoder.study.documents import (
    all_attributes,
    document_attributes,
    documents,
    layout,
    store_attributes,
)
from labcoder.study.store import Change, Study
from labcoder.workflows import keys
from labcoder.workflows.masking import NEUTRAL, Masks

SEPARATORS = {"_": "underscores", "-": "hyphens", " ": "spaces", ".": "dots"}
_MOST_PARTS = 8

Values = Mapping[int, str]


@dataclass(frozen=True)
class TableMatch:
    values: Mapping[int, Mapping[str, str]]
    unknown: list[str]
    """Names in the table that are no document's."""


def find_attribute(study: Study, name: str) -> str:
    return find_name(name, all_attributes(study), "attribute")


def find_document(study: Study, name: str) -> int:
    """By its name in the study, or by its file's."""
    ids = {document.name: id_ for id_, document in documents(study).items()}
    if name in ids:
        return ids[name]
    found = _documents_by_name(study).get(_key(name), set())
    if len(found) > 1:
        paths = sorted(sources(study)[id_] for id_ in found)
        raise UserError(f"“{name}” could be {quoted(paths, 3)}. Write its folder too, or its id.")
    return next(iter(found), None) or ids[find_name(name, ids, "document")]


def sources(study: Study) -> dict[int, str]:
    """Each document's file, as far as the key file tells it, or else its name in its table."""
    key = keys.key(study)
    raw = {alias: value for value, alias in key.aliases.items()}
    return {
        id_: key.files[id_].source if id_ in key.files else raw.get(own.source, own.source)
        for id_, own in documents(study).items()
    }


def from_folder(study: Study, level: int) -> Values:
    """Level 1 is the folder that holds a file, 2 the one above."""
    parts = {id_: source.split("/")[:-1] for id_, source in sources(study).items()}
    return {id_: folders[-level] for id_, folders in parts.items() if 0 < level <= len(folders)}


def from_name(study: Study, part: int, separator: str) -> Values:
    """Part 1 is the first piece of a name, and -1 the last."""
    if not separator:
        raise UserError("Name the character that stands between the parts of a name.")
    values, files = {}, keys.key(study).files
    for document in documents(study).values():
        link = files.get(document.id)
        name = PurePosixPath(link.source).stem if link else unnumbered(document.name)
        pieces = [piece.strip() for piece in name.split(separator) if piece.strip()]
        if len(pieces) > 1 and 0 < abs(part) <= len(pieces):
            values[document.id] = pieces[part - 1 if part > 0 else part]
    return values


def name_sources(study: Study) -> dict[str, Values]:
    """Every folder level and name part that has values, by its description."""
    found = {}
    for level in range(1, _MOST_PARTS):
        where = "The file’s folder" if level == 1 else f"The folder {level - 1} above the file’s"
        found[where] = from_folder(study, level)
    for separator, called in SEPARATORS.items():
        for part in range(1, _MOST_PARTS):
            if not (values := from_name(study, part, separator)):
                break
            found[f"Part {part} of the name, between {called}"] = values
    return {description: values for description, values in found.items() if values}


def suggested_name(values: Values) -> str:
    """“lab” for the values “Lab 1” and “Lab 2”."""
    words = {re.sub(r"(?<=[^\W\d_])[ _-]?\d+[a-z]?$", "#", fold(own)) for own in values.values()}
    word = words.pop() if len(words) == 1 else ""
    return word[:-1] if re.fullmatch(r"[^\W\d_]{3,}#", word) else ""


def lacking_names(study: Study) -> str:
    """Says so if the names of files cannot be used."""
    if keys.key_path(study) or not any(
        NEUTRAL.fullmatch(d.name) for d in documents(study).values()
    ):
        return ""
    return f"The files’ names are in the study’s key file, which is not in {study.folder.parent}."


def match_table(study: Study, sheet: Sheet, key: str) -> TableMatch:
    """`key` names documents by name, file name or path; the other columns are attributes."""
    by_name = _documents_by_name(study)
    column = sheet.find(key)
    values: dict[int, dict[str, str]] = defaultdict(dict)
    unknown = []
    for row in sheet.rows:
        name = row.cells[column]
        found = by_name.get(_key(name), set())
        if len(found) > 1:
            paths = sorted(sources(study)[id_] for id_ in found)
            raise sheet.error(row, f"“{name}” could be {quoted(paths, 3)}. Write its folder too.")
        unknown += [name] if name and not found else []
        for id_ in found:
            for index, (title, cell) in enumerate(zip(sheet.columns, row.cells, strict=True)):
                if index != column and cell and values[id_].setdefault(title, cell) != cell:
                    raise sheet.error(row, f"“{name}” has two different values for “{title}”.")
    if not values:
        raise UserError(
            f"{sheet.path.name}: no row gives values for a document of this study. The column "
            f"“{key}” must hold the documents’ names or file names."
        )
    return TableMatch(values, unknown)


def likely_key(study: Study, sheet: Sheet) -> str:
    """The column that names the most documents."""
    known = _documents_by_name(study).keys()
    return max(sheet.columns, key=lambda name: len(known & map(_key, sheet.cells(name))))


def likely_grouping(study: Study) -> str | None:
    """The first attribute with few enough values to make a readable chart."""
    everyone = documents(study).values()
    sizes = {n: len({d.attributes.get(n) for d in everyone}) for n in document_attributes(study)}
    return next((name for name, size in sizes.items() if 1 < size <= 12), None)


def set_attribute(study: Study, name: str, values: Values) -> None:
    name = checked_name(name, (), "attribute")
    set_attributes(study, {id_: {name: value} for id_, value in values.items()})


def set_attributes(study: Study, values: Mapping[int, Mapping[str, str]]) -> None:
    if not values:
        problem = "No document has a value there, so no attribute was set."
        raise UserError(f"{problem} {lacking_names(study)}".strip())
    masks = Masks(study, keys.required_key(study))
    known = {fold(name): name for name in document_attributes(study)}
    spelled = {
        id_: {
            known.get(fold(name), name): masks.label(value.strip()) for name, value in own.items()
        }
        for id_, own in values.items()
    }
    with study.action("set attributes", Change.ATTRIBUTES):
        rows, kept = layout(study), guesses.kept_words(study)
        store_attributes(study, spelled)
        doubts = [
            (int(rows.segments[rows.spans[id_].start]), word, ground, word in kept)
            for id_, own in spelled.items()
            for word, ground in masks.in_labels(own).items()
        ]
        guesses.add_guesses(study, doubts)
        masks.store()


def _documents_by_name(study: Study) -> dict[str, set[int]]:
    by_name: dict[str, set[int]] = defaultdict(set)
    files = sources(study)
    for document in documents(study).values():
        path = PurePosixPath(files[document.id])
        tails = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
        bare = [tail.removesuffix(path.suffix) for tail in tails] if len(tails) > 1 else []
        for name in (document.name, *tails, *bare):
            by_name[_key(name)].add(document.id)
    return by_name


def _key(name: str) -> str:
    return fold(name.replace("\\", "/"))
