"""Finding a study's key file, which lies beside its folder."""

import itertools
from functools import lru_cache
from pathlib import Path

from labcoder.domain.errors import UserError
from labcoder.domain.people import Key
from labcoder.formats.key_file import KEY_SUFFIX, belongs_to, read_key, write_key
from labcoder.study.settings import recall, remember
from labcoder.study.store import Study

_NAMES, _CONSENT = "the key has a roster", "the key has a consent list"


def key_path(study: Study) -> Path | None:
    """Known by the study's id inside it, so that either can be renamed."""
    usual = study.folder.with_name(study.name + KEY_SUFFIX)
    others = sorted(study.folder.parent.glob(f"*{KEY_SUFFIX}"))
    files = (path for path in (usual, *others) if path.is_file())
    return next((path for path in files if belongs_to(path, _id(study))), None)


def key(study: Study) -> Key:
    """An empty one where the file is not there."""
    path = key_path(study)
    if path is None:
        return Key(_id(study))
    state = path.stat()
    return _read(path, state.st_mtime_ns, state.st_size)


def missing_key(study: Study) -> str:
    """Says so if the study has a roster, consent list or id pattern that is not at hand."""
    if not (recall(study, _NAMES) or recall(study, _CONSENT)) or key_path(study):
        return ""
    return (
        f"The study’s key file, with its roster or consent list, is not in {study.folder.parent}. "
        f"Put the file whose name ends in {KEY_SUFFIX} beside the study’s folder, or give the "
        "lists again."
    )


def required_key(study: Study) -> Key:
    """For work that would otherwise let names in, or documents without consent."""
    if problem := missing_key(study):
        raise UserError(problem)
    return key(study)


def check_replaces_lost(study: Study, new: Key, without_consent: bool) -> None:
    """A new key for a study whose own is missing must have each kind of list that it had."""
    lacks_names = recall(study, _NAMES) and not (new.roster or new.id_pattern)
    lacks_consent = recall(study, _CONSENT) and new.consent is None and not without_consent
    if (lacks_names or lacks_consent) and (problem := missing_key(study)):
        raise UserError(f"{problem} The {'roster' if lacks_names else 'consent list'} is needed.")


def store_key(study: Study, new: Key) -> None:
    if new == key(study) and not missing_key(study):
        return
    numbered = (f"{study.name} ({number})" for number in itertools.count(2))
    names = itertools.chain([study.name], numbered)
    free = (study.folder.with_name(name + KEY_SUFFIX) for name in names)
    write_key(key_path(study) or next(path for path in free if not path.exists()), new)
    _read.cache_clear()
    remember(study, _NAMES, bool(new.roster or new.id_pattern))
    remember(study, _CONSENT, new.consent is not None)


@lru_cache(maxsize=2)
def _read(path: Path, changed: int, size: int) -> Key:
    return read_key(path)


def _id(study: Study) -> int:
    return recall(study, "id") or 0
