"""Which documents were chosen at random, and from among which others."""

from collections import Counter
from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass

from labcoder.domain.documents import Document
from labcoder.domain.names import fold
from labcoder.domain.sampling import Draw
from labcoder.study import samples
from labcoder.study.codings import imported_documents
from labcoder.study.documents import document_attributes, documents
from labcoder.study.samples import arrivals
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.sampling import makes_groups, stratum_of, units


@dataclass(frozen=True)
class Frames:
    drawn: frozenset[int]
    imported: frozenset[int]
    """Coded before they came, and taken for a random sample of each reported group."""
    strata: Mapping[int, int]
    """Equal for documents that had the same chance in every draw."""
    teams: Mapping[int, int]
    """Equal for one team's documents."""
    units: Mapping[int, int]
    """Equal for documents that stay on one side of a split."""


@cached(Change.ALL & ~Change.RUNS)
def frames(study: Study) -> Frames:
    everything, own = documents(study), settings(study)
    drawn = frozenset(samples.sample(study))
    imported = imported_documents(study) & everything.keys() if own.imported_at_random else set()
    imported -= drawn
    arrived, novel = arrivals(study), _of_a_new_kind(study, imported)
    chances: dict[int, tuple[Hashable, ...]] = {id_: (id_ in novel,) for id_ in everything}
    sampled = set(imported)
    for draw in samples.draws(study):
        # A document that was in the sample already counts where it would have been drawn.
        names = _names_then(draw, everything)
        for id_, document in everything.items():
            name = draw.strata.get(id_)
            if name is None and id_ in sampled and arrived[id_] < arrived[draw.id]:
                name = names.get(fold(stratum_of(document, draw.by)))
            chances[id_] += (name,)
        sampled.update(draw.drawn)
    team = own.team_attribute or ""
    teams = {id_: fold(each.attributes.get(team, "")) or id_ for id_, each in everything.items()}
    linked = {document: number for number, unit in enumerate(units(study)) for document in unit}
    return Frames(drawn, frozenset(imported), _numbered(chances), _numbered(teams), linked)


def _names_then(draw: Draw, everything: Mapping[int, Document]) -> dict[str, str]:
    """The draw's name for each of today's strata, whose values may have been edited since."""
    pairs = Counter(
        (fold(stratum_of(everything[id_], draw.by)), name)
        for id_, name in draw.strata.items()
        if id_ in everything
    )
    return dict(pair for pair, _ in reversed(pairs.most_common()))


def _of_a_new_kind(study: Study, imported: Set[int]) -> set[int]:
    """Documents that came after the imported labels, from a term or place that those lack."""
    everything, arrived, novel = documents(study), arrivals(study), set()
    last = max((arrived[id_] for id_ in imported), default=0)
    for name in set(document_attributes(study)) - {settings(study).team_attribute}:
        values = {id_: fold(own.attributes.get(name, "")) for id_, own in everything.items()}
        known = {values[id_] for id_ in imported} - {""}
        if known and makes_groups(known, len(imported)):
            novel |= {d for d, x in values.items() if arrived[d] > last and x and x not in known}
    return novel


def _numbered(keys: Mapping[int, Hashable]) -> dict[int, int]:
    numbers: dict[Hashable, int] = {}
    return {id_: numbers.setdefault(key, len(numbers)) for id_, key in keys.items()}
