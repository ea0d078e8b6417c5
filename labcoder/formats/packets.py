"""A packet's file: one JSON record, compressed with gzip. Reading it runs nothing."""

import gzip
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.codes import KEYS, PRESENCE_LEVELS, CodeKind
from labcoder.domain.codings import NoteKind
from labcoder.domain.errors import UserError, explained_file_errors
from labcoder.domain.packets import PACKET_SUFFIX, Reply, Work
from labcoder.domain.records import from_json, to_json
from labcoder.formats.writing import write_file

FORMAT = 1
MAX_BYTES = 100 * 10**6
"""Unpacked."""
_START = re.compile(rb'\{"labcoder_packet":(\d{1,9}),')
_MAX_LEVELS = 1000
_LAST_STAMP = 4 * 10**15
"""Late in this century."""


@dataclass(frozen=True)
class _File:
    labcoder_packet: int
    work: Work | None = None
    reply: Reply | None = None


def write_packet(path: Path, packet: Work | Reply) -> None:
    if path.suffix.lower() != PACKET_SUFFIX:
        raise UserError(f"The name {path.name} must end in {PACKET_SUFFIX}.")
    record = _File(FORMAT, work=packet) if isinstance(packet, Work) else _File(FORMAT, reply=packet)
    content = to_json(record).encode()
    if len(content) > MAX_BYTES:
        raise UserError(f"A packet holds up to {MAX_BYTES // 10**6} MB. Send fewer documents.")
    write_file(path, gzip.compress(content, 6))


def read_packet(path: Path) -> Work | Reply:
    damaged = UserError(
        f"{path.name} is damaged, or is not a labcoder packet. Ask for it to be sent again."
    )
    with explained_file_errors(path):
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise damaged from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path.name} holds more than a packet’s {MAX_BYTES // 10**6} MB.")
    if not (start := _START.match(content)):
        raise damaged
    if int(start[1]) > FORMAT:
        raise UserError(f"{path.name} is from a newer labcoder. Update this one.")
    try:
        record = from_json(_File, content)
    except ValueError:
        # Not chained: the parser's message quotes the text, and would carry it into a log.
        raise damaged from None
    if record.work and _is_sound_work(record.work):
        return record.work
    if record.reply and _is_sound_reply(record.reply):
        return record.reply
    raise damaged


def _are_ids(numbers: Iterable[int]) -> bool:
    listed = list(numbers)
    return len(set(listed)) == len(listed) and all(0 < number < 2**63 for number in listed)


def _is_sound_work(work: Work) -> bool:
    segments = [segment for document in work.documents for segment in document.segments]
    items = {None, *(item.id for item in work.items)}
    return (
        all(_are_ids([id_]) for id_ in (work.id, work.study, work.coder.id))
        and all(_are_ids(x.id for x in own) for own in (work.codes, work.items, work.documents))
        and _are_ids(segment.id for segment in segments)
        and bool(work.codes and work.documents and work.coder.name.strip())
        and all(document.segments for document in work.documents)
        and all(own.item in items and 0 <= own.paragraph < 2**31 for own in segments)
        and all(
            0 < len(set(code.levels)) == len(code.levels) <= _MAX_LEVELS
            and (code.kind is not CodeKind.PRESENCE or code.levels == PRESENCE_LEVELS)
            and code.key in ("", *KEYS)
            and re.fullmatch("#[0-9A-Fa-f]{6}", code.colour)
            and 0 < code.revision < 2**31
            for code in work.codes
        )
    )


def _is_sound_reply(reply: Reply) -> bool:
    coders = {coder.id for coder in reply.coders if coder.name.strip()}
    made = [(own.segment, own.coder, own.stamp) for own in reply.codings]
    made += [(own.segment, own.coder, own.stamp) for own in reply.notes]
    return (
        _are_ids(coder.id for coder in reply.coders)
        and _are_ids(reply.segments)
        and _are_ids(own.id for own in reply.codings)
        and _are_ids(own.id for own in reply.notes)
        and all(s in reply.segments and c in coders and 0 < at < _LAST_STAMP for s, c, at in made)
        and all(0 < own.revision < 2**31 for own in reply.codings)
        and all(own.kind is not NoteKind.EXAMPLE and own.code is None for own in reply.notes)
    )
