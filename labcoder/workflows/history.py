"""The history of who did what and when."""

import itertools
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from labcoder.domain.tables import Cell, Table
from labcoder.study import history
from labcoder.study.codebook import all_codes
from labcoder.study.coders import coders
from labcoder.study.documents import documents, layout
from labcoder.study.store import Study

_PAUSE = timedelta(minutes=30)


def history_overview(study: Study) -> Table:
    """Newest first, in local time, with one row for a run of like actions."""
    people, every = {id_: own.name for id_, own in coders(study).items()}, history.deeds(study)
    times = [datetime.fromisoformat(deed.time).astimezone() for deed in every]
    breaks = (b - a > _PAUSE for a, b in zip(times[:1] + times, times, strict=False))
    keys = [
        (sitting, deed.coder, deed.name + (" (undone)" if deed.undone else ""))
        for deed, sitting in zip(every, itertools.accumulate(map(int, breaks)), strict=True)
    ]
    rows: list[list[Cell]] = []
    for (_, coder, name), run in itertools.groupby(range(len(every)), keys.__getitem__):
        own = [times[index] for index in run]
        until = f" to {own[-1]:%H:%M}" if own[-1] - own[0] >= timedelta(minutes=1) else ""
        rows.append(
            [f"{own[0]:%Y-%m-%d %H:%M}{until}", people.get(coder or 0, "–"), name, len(own)]
        )
    return Table(["When", "Who", "What", "Times"], rows[::-1])


def history_table(study: Study) -> Table:
    """Oldest first, with a row for every label. A merged label has the time when it was given."""
    people = {id_: own.name for id_, own in coders(study).items()}
    codes, rows = {id_: own.name for id_, own in all_codes(study).items()}, layout(study)
    places: dict[int | None, tuple[Cell, Cell]] = {
        segment: (own.name, position)
        for own in documents(study).values()
        for position, segment in enumerate(rows.segments[rows.spans[own.id]].tolist(), start=1)
    }
    stored = defaultdict(list)
    for detail in history.details(study):
        stored[detail.action].append(detail)
    found: list[list[Cell]] = []
    for deed in history.deeds(study):
        done: list[Cell] = [deed.time, people.get(deed.coder or 0), deed.name]
        done.append("yes" if deed.undone else "")
        found += [] if stored[deed.seq] else [[*done, *[None] * 8]]
        for own in stored[deed.seq]:
            given = own.stamp and datetime.fromtimestamp(own.stamp / 1e6, UTC)
            about: list[Cell] = [own.kind, people.get(own.coder or 0)]
            about.append(given.isoformat(timespec="milliseconds") if given else None)
            label: list[Cell] = [codes.get(own.code or 0), own.level, own.revision]
            found.append([*done, *about, *places.get(own.segment, (None, None)), *label])
    header = ["time", "who", "action", "undone", "kind", "coder", "given", "document", "position"]
    return Table([*header, "code", "label", "revision"], found)
