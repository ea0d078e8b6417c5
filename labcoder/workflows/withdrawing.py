"""Withdrawing documents: a student takes back her consent, or never gave it."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.domain.imports import fingerprint
from labcoder.domain.names import fold
from labcoder.domain.people import Key, Person
from labcoder.domain.phrases import count, quoted
from labcoder.domain.progress import OnProgress, ignore_progress
from labcoder.formats.document_files import identity
from labcoder.study import erasure
from labcoder.study.coders import coders
from labcoder.study.documents import documents, layout, texts
from labcoder.study.handouts import handouts
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.text.consent import Consent, forms
from labcoder.text.lexicon import is_common, is_word
from labcoder.text.name_words import WORD, is_listed_name
from labcoder.text.quotations import Quotations
from labcoder.workflows import erasing, keys
from labcoder.workflows.erasing import Erased
from labcoder.workflows.masking import NEUTRAL, digest

CAUSE = "learned from a document that was withdrawn"


def find_documents(study: Study, wanted: str) -> list[int]:
    """By its name in the study or its file's name, and all of a student's by her name.

    A document that was removed is found too, since backups may hold it.
    """
    key, gone = keys.key(study), erasure.withdrawn(study)
    files = {id_: link.source for id_, link in key.files.items() if id_ not in gone}
    one = Person(wanted, (wanted,))
    known = [person for person in key.roster if forms(person) & forms(one)]
    is_person = bool(known) or _is_name(wanted, settings(study).language)
    found = [id_ for id_, own in documents(study).items() if fold(own.name) == fold(wanted)]
    if not found:
        path = "/" + fold(wanted.replace("\\", "/"))
        found = [
            id_
            for id_, source in files.items()
            if any(f"/{fold(own)}".endswith(path) for own in (source, source.rpartition(".")[0]))
        ]
        if len(several := sorted({files[id_] for id_ in found})) > 1 and not is_person:
            raise UserError(f"“{wanted}” could be {quoted(several, 3)}. Write its folder too.")
    # A word such as “notes” is in every file's name, and is nobody's.
    if is_person or not (found or is_word(wanted, settings(study).language)):
        whose = Consent(Key(key.study, consent=(one, *known)))
        found += [id_ for id_, source in files.items() if whose.admits_file(source)]
        raw = {alias: value for value, alias in key.aliases.items()}
        for id_, own in _respondents(study, key).items():
            # The rows of a student's own table are numbered after its file.
            table = re.sub(r" \d+$", "", own[1])
            found += [id_] if whose.admits_respondent([*own, raw.get(table, table)]) else []
    if not found:
        raise UserError(f"The study has no document, file or student called “{wanted}”.")
    return list(dict.fromkeys(found))


def _is_name(text: str, language: Language) -> bool:
    """A given and a family name, and no file's or folder's."""
    words = WORD.findall(text)
    named = any(is_listed_name(word) or not is_common(word, language) for word in words)
    return len(words) > 1 and named and not re.search(r"[\d/\\]|\.\w{2,4}$", text)


def without_consent(study: Study) -> list[int]:
    """The study's documents that its consent list would not let in."""
    key = keys.key(study)
    consent, everyone = Consent(key), documents(study)
    if not consent.in_force:
        return []
    files = (id_ for id_, link in key.files.items() if not consent.admits_file(link.source))
    rows = (
        id_ for id_, own in _respondents(study, key).items() if not consent.admits_respondent(own)
    )
    return [id_ for id_ in (*files, *rows) if id_ in everyone]


def withdraw(
    study: Study, ids: Collection[int], on_progress: OnProgress = ignore_progress
) -> Erased:
    """It cannot be undone. An id that the study lacks is remembered, so that it stays out."""
    everyone, key = documents(study), keys.key(study)
    ids = set(ids) - erasure.withdrawn(study)
    if not ids:
        return Erased("Withdrew 0 documents.")
    links = {id_: key.files[id_] for id_ in ids if id_ in key.files}
    gone = {id_: links[id_].fingerprint if id_ in links else "" for id_ in ids}
    gone |= {id_: everyone[id_].fingerprint for id_ in ids if id_ in everyone}
    staying = everyone.keys() - ids
    owned = list(zip(layout(study).documents.tolist(), texts(study), strict=True))
    quotations = Quotations(
        (text for owner, text in owned if owner in ids),
        (text for owner, text in owned if owner not in ids),
    )
    # The same file may have been imported, removed and imported again.
    earlier = {id_ for id_, link in key.files.items() if link in links.values()} - staying
    marked = {model.id for model in erasing.models(study) if model.documents & (ids | earlier)}
    marks = [digest(identity(link.source), link.fingerprint) for link in links.values()]
    for document in (everyone[id_] for id_ in ids & everyone.keys()):
        marks += [digest(document.source, document.fingerprint), digest(document.source, "")]
    marks += [
        digest(everyone[owner].source, fingerprint([text]))
        for owner, text in owned
        if owner in ids and owner not in links
    ]
    files = {id_: link for id_, link in key.files.items() if id_ not in ids | earlier}

    def erase(each: Study) -> None:
        erasure.delete_documents(each, gone, staying)
        prompted = erasure.rewrite_writing(each, quotations.erase, spare_tasks=True)
        erasure.mark_runs(each, marked | prompted, CAUSE)
        if each is study and not keys.missing_key(study):
            keys.store_key(study, replace(key, files=files, withdrawn=(*key.withdrawn, *marks)))

    notices = erasing.erase_everywhere(study, "withdraw documents", erase, ids, on_progress)
    sent = {own.coder for own in handouts(study).values() if not ids.isdisjoint(own.documents)}
    if holders := [coder.name for coder in coders(study).values() if coder.id in sent]:
        notices.append(
            f"A packet or sheet with this text went to {quoted(holders)}. Ask for that file, and "
            "the study made from it, to be deleted."
        )
    if twins := [d.name for d in documents(study).values() if d.fingerprint in gone.values()]:
        notices.append(f"The same text is still in {quoted(twins, 5)}, which you did not withdraw.")
    return Erased(f"Withdrew {count(len(ids), 'document')}.", tuple(notices))


def _respondents(study: Study, key: Key) -> dict[int, list[str]]:
    """For each document whose file is not in the key, what may say whose it is."""
    raw = {alias: value for value, alias in key.aliases.items()}
    found = {}
    for id_, document in documents(study).items():
        if id_ not in key.files and not NEUTRAL.fullmatch(document.name):
            values = [raw.get(own, own) for own in document.attributes.values()]
            source = PurePosixPath(raw.get(document.source, document.source)).name
            names = (raw.get(document.name, document.name), source)
            found[id_] = [*names, *person_cells(values)]
    return found


def person_cells(values: Collection[str]) -> list[str]:
    """Of a row's attributes. A small number is more likely a lab or a grade than an id."""
    cells = [value for value in values if not value.isdigit() or len(value) > 3]
    return cells + [f"{a} {b}" for a, b in pairwise(cells)]
