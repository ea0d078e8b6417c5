"""Which documents were chosen at random, and from among which others."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from labcoder.domain.names import fold
from labcoder.study import samples
from labcoder.study.codings import imported_documents
from labcoder.study.documents import documents
from labcoder.study.settings import settings
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.sampling import stratum_of, units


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
    imported = imported_documents(study) - drawn if own.imported_at_random else set()
    chances: dict[int, tuple[str | None, ...]] = dict.fromkeys(everything, ())
    before = set(imported)
    for draw in samples.draws(study):
        names = {fold(name) for name in set(draw.strata.values())}
        for id_, document in everything.items():
            # A document that was in the sample already counts where it would have been drawn.
            name = stratum_of(document, draw.by) if id_ in before else None
            name = draw.strata.get(id_, name)
            chances[id_] += (fold(name) if name and fold(name) in names else None,)
        before.update(draw.drawn)
    team = own.team_attribute or ""
    teams = {id_: fold(each.attributes.get(team, "")) or id_ for id_, each in everything.items()}
    linked = {document: number for number, unit in enumerate(units(study)) for document in unit}
    return Frames(drawn, frozenset(imported), _numbered(chances), _numbered(teams), linked)


def _numbered(keys: Mapping[int, Hashable]) -> dict[int, int]:
    numbers: dict[Hashable, int] = {}
    return {id_: numbers.setdefault(key, len(numbers)) for id_, key in keys.items()}
