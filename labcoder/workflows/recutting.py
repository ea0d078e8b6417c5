"""Splitting and joining sentences by hand. Labels that this puts in doubt become unread."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from labcoder.domain.codes import NO, PRESENCE_LEVELS, YES, Code, CodeKind
from labcoder.domain.codings import Basis, StoredCoding
from labcoder.domain.documents import Segment
from labcoder.domain.errors import UserError
from labcoder.study import codebook, codings, guesses, recuts, sightings
from labcoder.study.documents import segments
from labcoder.study.handouts import home_study
from labcoder.study.recuts import Cut
from labcoder.study.store import Change, Study, new_id
from labcoder.text.placeholders import PLACEHOLDER


def split(study: Study, segment: int, offset: int) -> list[int]:
    """Before the character at `offset`. Returns the two new segments."""
    old = _with_next(study, segment)[0]
    parts = split_parts(old.text, offset)
    with study.action("split a sentence", Change.DOCUMENTS | Change.LABELS):
        return _recut(study, Cut.SPLIT, [old.id], parts)


def split_parts(text: str, offset: int) -> list[str]:
    parts = [text[: max(offset, 0)].strip(), text[max(offset, 0) :].strip()]
    if not all(parts):
        raise UserError("Choose a place inside the sentence.")
    in_word = text[offset - 1 : offset + 1].isalpha() and not text[offset].isupper()
    if in_word or any(own.start() < offset < own.end() for own in PLACEHOLDER.finditer(text)):
        raise UserError("Choose a place between two words.")
    return parts


def join(study: Study, segment: int) -> int:
    """With the next one. Returns the new segment."""
    old = _with_next(study, segment)
    if len(old) < 2:
        raise UserError("This is the document’s last sentence, so there is none to join it with.")
    if (old[0].origin, old[0].attributes, None) != (old[1].origin, old[1].attributes, old[1].item):
        raise UserError(
            "The next sentence is in another part of the document, such as a heading, a table "
            "or another answer, so the two cannot be joined."
        )
    with study.action("join two sentences", Change.DOCUMENTS | Change.LABELS):
        return _recut(study, Cut.JOIN, [s.id for s in old], [" ".join(s.text for s in old)])[0]


def _with_next(study: Study, segment: int) -> list[Segment]:
    if home_study(study) is not None:
        raise UserError(
            "This study came in a packet, so its sentences must stay as they are in the study "
            "that sent it. Flag the sentence instead."
        )
    document = recuts.find_segment(study, segment)
    if document is None:
        raise UserError("That sentence is no longer in the study.")
    own = segments(study, document)
    place = [each.id for each in own].index(segment)
    if own[place].item:
        raise UserError("An answer is scored as a whole, so it cannot be split or joined.")
    return own[place : place + 2]


def _recut(study: Study, kind: Cut, old: Sequence[int], texts: Sequence[str]) -> list[int]:
    codes = codebook.all_codes(study)
    settled = [recuts.settlements(study, segment) for segment in old]
    new = recuts.replace_segments(study, kind, old, texts)
    doubted = set()
    for code in codes.keys() & set().union(*settled):
        decided = [own[code] for own in settled if code in own]
        level = _carried(codes[code], [own[code][0] if code in own else None for own in settled])
        for segment in new if level else ():
            codings.add_settlement(study, segment, code, level or "", decided[0][1])
        # Or a coder's “no” would stand, although it was settled as “yes”.
        doubted |= {code} if not level and kind is Cut.SPLIT else set()
    history: dict[tuple[int, int], list[StoredCoding]] = defaultdict(list)
    for coding in (own for segment in old for own in codings.stored_codings(study, segment)):
        if coding.code in codes.keys() - doubted:
            history[coding.code, coding.coder].append(coding)
    kept = [own for (code, _), past in history.items() for own in _kept(codes[code], old, past)]
    codings.store_codings(study, [replace(c, id=new_id(), segment=s) for s in new for c in kept])
    # After the copies, which were blind when they were made.
    for (_, code, coder), basis in sightings.bases(study, old).items():
        sightings.add_sightings(study, [(segment, code, coder) for segment in new], basis)
    for before in old:
        for after in new:
            guesses.pass_on(study, before, after)
    return new


def _kept(code: Code, old: Sequence[int], past: Sequence[StoredCoding]) -> list[StoredCoding]:
    """Of one coder's labels: her blind and her latest one, as far as they are still sure."""

    def combined(among: Sequence[StoredCoding]) -> StoredCoding | None:
        last = {coding.segment: coding for coding in among}
        level = _carried(code, [last[s].level if s in last else None for s in old])
        agreeing = [coding for coding in last.values() if coding.level == level]
        return max(agreeing, key=lambda c: (c.basis is not Basis.BLIND, c.stamp), default=None)

    latest, blind = combined(past), combined([c for c in past if c.basis is Basis.BLIND])
    if not latest or not blind or blind == latest:
        return [latest] if latest else []
    return [blind, replace(latest, stamp=max(latest.stamp, blind.stamp + 1))]


def _carried(code: Code, levels: Sequence[str | None]) -> str | None:
    """From one level for a split, or from two for a join."""
    presence = code.kind is CodeKind.PRESENCE
    if len(levels) == 1:
        return levels[0] if presence and levels[0] == PRESENCE_LEVELS[NO] else None
    if presence and PRESENCE_LEVELS[YES] in levels:
        return PRESENCE_LEVELS[YES]
    return levels[0] if levels[0] == levels[1] else None
