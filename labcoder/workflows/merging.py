"""Merging a coder's packet or sheet: a preview, and then all of it or nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labcoder.domain.codings import Basis, Coder, Note, NoteKind, StoredCoding
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold, unused_name
from labcoder.domain.packets import PACKET_SUFFIX, Reply, SheetVersion
from labcoder.domain.phrases import count, quoted
from labcoder.domain.tables import Cell, Table
from labcoder.formats.grids import DELIMITED, WORKBOOKS
from labcoder.formats.packets import read_packet
from labcoder.study import codebook, coders, codings, handouts, history, notes, sightings
from labcoder.study.documents import documents, layout
from labcoder.study.settings import recall
from labcoder.study.store import Action, Change, Study
from labcoder.workflows.filled_sheet import Returned, read_filled_sheet
from labcoder.workflows.packets import rubric_checksum
from labcoder.workflows.protecting import cleaner
from labcoder.workflows.revisions import older_revisions

MERGEABLE = (PACKET_SUFFIX, *WORKBOOKS, *DELIMITED)
_ACTIONS = ("merge a packet", "merge a sheet")


@dataclass(frozen=True)
class Merge:
    """What merging a file would add."""

    coders: Sequence[Coder]
    """Those that are new to the study."""
    codings: Sequence[StoredCoding]
    notes: Sequence[Note]
    sheet: SheetVersion | None
    summary: str
    counts: Table
    """No label itself, since whoever merges may have yet to code these documents blind."""
    conflicts: Sequence[str]
    obstacle: str
    """Why it cannot be merged as it stands."""

    @property
    def is_empty(self) -> bool:
        return not self.codings and not self.notes


def preview(study: Study, path: Path, finished: bool = False) -> Merge:
    """`finished` says of a sheet that every empty yes/no cell means no."""
    is_sheet = path.suffix.lower() in (*WORKBOOKS, *DELIMITED)
    back = read_filled_sheet(study, path, finished) if is_sheet else Returned(_reply(study, path))
    reply = back.reply
    known, stored = coders.coders(study), codings.stored_codings(study)
    had = {own.id for own in stored} | {own.id for own in notes.stored_notes(study)}
    present, codes = set(layout(study).segments.tolist()), codebook.all_codes(study)
    fresh = [own for own in reply.codings if own.id not in had]
    new = [own for own in fresh if own.segment in present and own.code in codes]
    kept = handouts.owners(study, {own.segment for own in reply.notes})
    memos = [own for own in reply.notes if own.id not in had and own.segment in kept]
    clean = cleaner(study) if memos else str
    memos = [replace(n, text=clean(n.text)) if n.kind is NoteKind.MEMO else n for n in memos]
    authors = {own.coder for own in new} | {own.coder for own in memos}
    names = {own.id: known.get(own.id, own).name for own in reply.coders}
    added: list[Coder] = []
    for coder in (own for own in reply.coders if own.id in authors - known.keys()):
        taken = {fold(other.name) for other in (*known.values(), *added)}
        added.append(replace(coder, name=unused_name(coder.name, taken)))
        names[coder.id] = added[-1].name
    before, after = _latest(stored), _latest([*stored, *new])
    rows: list[list[Cell]] = []
    for code, author in dict.fromkeys((own.code, own.coder) for own in new):
        keys = {_key(own) for own in new if (own.code, own.coder) == (code, author)}
        changed = sum(before[key].level != after[key].level for key in keys & before.keys())
        rows.append([names[author], codes[code].name, len(keys - before.keys()), changed])
    written = len({own.segment for own in memos if own.kind is NoteKind.MEMO and own.text})
    owners = len({reply.segments[own.segment] for own in new})
    summary = (
        f"{path.name}: {count(_labels(new), 'label')} in {count(owners, 'document')} and "
        f"{count(written, 'memo')} from {' and '.join(sorted(names[own] for own in authors))}."
        if authors
        else f"{path.name} holds nothing that the study lacks. Merging it would change nothing."
    )
    conflicts = [*back.remarks, *_left_out(study, reply, fresh), *_changed(study, reply, new)]
    conflicts += _overruled(reply, before, new, names)
    conflicts += [
        f"“{coder.name}” is new to the study, and is added as a coder." for coder in added
    ]
    counts = Table(["Coder", "Code", "New labels", "Changed labels"], rows)
    return Merge(added, new, memos, back.version, summary, counts, conflicts, back.obstacle)


def merge(study: Study, found: Merge) -> None:
    """What came in since the preview is not stored again, and what has gone is left out."""
    if found.obstacle:
        raise UserError(found.obstacle)
    had = {own.id for own in codings.stored_codings(study)} | {
        n.id for n in notes.stored_notes(study)
    }
    kept = handouts.owners(
        study, {c.segment for c in found.codings} | {n.segment for n in found.notes}
    )
    found = replace(
        found,
        coders=[own for own in found.coders if own.id not in coders.coders(study)],
        codings=[own for own in found.codings if own.id not in had and own.segment in kept],
        notes=[own for own in found.notes if own.id not in had and own.segment in kept],
    )
    if found.is_empty:
        return
    change = Change.LABELS | Change.CODERS if found.coders else Change.LABELS
    with study.action(_ACTIONS[bool(found.sheet)], change):
        for coder in found.coders:
            coders.add_coder(study, coder.name, coder.id)
        codings.store_codings(study, found.codings)
        notes.store_notes(study, found.notes)
        if found.sheet:
            handouts.add_merged(study, found.sheet)


def take_back_merge(study: Study) -> None:
    """For the command line, which has no Undo."""
    last = next((deed for deed in reversed(history.deeds(study)) if not deed.undone), None)
    if not last or last.name not in _ACTIONS:
        raise UserError("Only a merge that is the study’s last step can be taken back.")
    if sightings.were_compared(study, last.seq):
        raise UserError("The merged labels have been compared with others’ since, so they stay.")
    study.undoable.append(Action(last.seq, last.name, Change.LABELS | Change.CODERS))
    study.undo()


def _reply(study: Study, path: Path) -> Reply:
    packet = read_packet(path)
    if not isinstance(packet, Reply):
        raise UserError(
            f"{path.name} is a packet for {packet.coder.name} to code, and holds no labels. "
            "Those come in the file that “Send my labels back…” writes on the coder’s computer."
        )
    if packet.study != recall(study, "id"):
        raise UserError(
            f"{path.name} belongs to another study than “{study.name}”. Open the study that sent "
            "the packet out, and merge it there."
        )
    names = handouts.renamed_since(study, packet.work)
    made = (replace(c, level=names.get((c.code, c.level), c.level)) for c in packet.codings)
    return replace(packet, codings=tuple(made))


def _left_out(study: Study, reply: Reply, fresh: Sequence[StoredCoding]) -> list[str]:
    present, names = set(layout(study).segments.tolist()), documents(study)
    lost = [own for own in fresh if own.segment not in present]
    recut = [own for own in lost if reply.segments[own.segment] in names]
    gone = [own for own in lost if reply.segments[own.segment] not in names]
    foreign = [c for c in fresh if c.segment in present and c.code not in codebook.all_codes(study)]
    where = quoted(dict.fromkeys(names[reply.segments[own.segment]].name for own in recut), 5)
    causes = (
        (recut, f"on sentences of {where} that were split or joined since. Send those again"),
        (gone, "on documents that were removed or withdrawn, or never were in this study"),
        (foreign, "for a code that this study does not have"),
    )
    return [f"Left out: {count(_labels(own), 'label')} {why}." for own, why in causes if own]


def _changed(study: Study, reply: Reply, new: Sequence[StoredCoding]) -> list[str]:
    """Labels that are merged, although the study has moved on."""
    said, latest, codes = [], _latest(new).values(), codebook.all_codes(study)
    for code in codes.values():
        own, older = [c for c in latest if c.code == code.id], older_revisions(study, code)
        whole = codes.get(codebook.successors(study).get(code.id) or 0)
        if outdated := sum(c.revision in older for c in own):
            said.append(
                f"The definition of “{code.name}” has changed since. Its "
                f"{count(outdated, 'label')} will be listed as coded under an older definition."
            )
        if unknown := [c.level for c in own if c.level not in code.levels]:
            said.append(
                f"“{code.name}” no longer has the level {quoted(dict.fromkeys(unknown), 5)}. "
                f"{count(len(unknown), 'sentence')} will count as unread unless you add it again."
            )
        if own and code.id not in codebook.codes(study):
            fate = f"merged into “{whole.name}”, for which they count" if whole else "retired"
            said.append(f"The labels for “{code.name}” are kept, but it has been {fate}.")
    sent, items = handouts.handouts(study).get(reply.work), codebook.items(study).values()
    then = sent.rubrics if sent and new else {}
    if edited := [i.name for i in items if then.get(i.id) not in (None, rubric_checksum(i))]:
        said.append(f"The task or rubric of {quoted(edited, 5)} has changed since it was sent.")
    seen = sightings.bases(study, (own.segment for own in latest))
    if late := sum(own.basis is Basis.BLIND and _key(own) in seen for own in latest):
        said.append(
            f"{count(late, 'label')} came after the coder could have seen another’s. They will "
            "train models, but not count for agreement."
        )
    return said


def _overruled(
    reply: Reply,
    before: Mapping[sightings.Key, StoredCoding],
    new: Sequence[StoredCoding],
    names: Mapping[int, str],
) -> list[str]:
    """Labels that differ from ones which the file does not know, as when two people shared it."""
    own = {coding.id for coding in reply.codings}
    differing = Counter(
        coding.coder
        for key, coding in _latest(new).items()
        if (old := before.get(key)) and old.id not in own and old.level != coding.level
    )
    return [
        f"The study has something else from {names[coder]} for {count(number, 'label')}; the later "
        f"one holds. If anyone but {names[coder]} filled in this file, do not merge it: each coder "
        "needs a file of her own."
        for coder, number in differing.items()
    ]


def _key(own: StoredCoding) -> sightings.Key:
    return own.segment, own.code, own.coder


def _latest(made: Iterable[StoredCoding]) -> dict[sightings.Key, StoredCoding]:
    return {_key(own): own for own in sorted(made, key=lambda own: (own.stamp, own.id))}


def _labels(made: Iterable[StoredCoding]) -> int:
    return len(set(map(_key, made)))
