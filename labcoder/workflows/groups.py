"""Dividing a study's segments into groups by an attribute."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from labcoder.domain.arrays import Ints
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name, fold, natural_order, one_spelling
from labcoder.domain.questions import Grouping, GroupKey, GroupLook
from labcoder.study.documents import attribute_values, layout
from labcoder.study.settings import settings, store_settings
from labcoder.study.store import Change, Study, cached
from labcoder.workflows.attributes import find_attribute
from labcoder.workflows.sampling import ALL, NOT_SET

MAX_GROUPS = 200
Names = NDArray[np.object_]


def group_of_rows(study: Study, attribute: str) -> Names:
    """For each row of the layout."""
    values, places = _values(study, attribute)
    return np.array(values, object)[places]


def looks(study: Study, attribute: str) -> list[GroupLook]:
    """Each value of an attribute, in the user's order and then the natural one."""
    values = list(_values(study, attribute)[0])
    if len(values) > MAX_GROUPS:
        raise UserError(
            f"“{attribute}” has {len(values):,} values. At most {MAX_GROUPS} groups can be "
            "compared."
        )
    set_before = {fold(look.value): look for look in settings(study).groups.get(attribute, ())}
    places = {value: place for place, value in enumerate(set_before)}
    values.sort(key=lambda v: (places.get(fold(v), len(places)), v == NOT_SET, natural_order(v)))
    return [replace(set_before.get(fold(v), GroupLook(v)), value=v) for v in values]


def arrange(study: Study, wanted: Mapping[str, Iterable[GroupLook]]) -> None:
    """For each attribute, its values in order and with their labels."""
    new = {}
    for attribute, given in wanted.items():
        own = tuple(replace(look, label=" ".join(look.label.split())) for look in given)
        if len({fold(look.label or look.value) for look in own}) < len(own):
            raise UserError(f"Two values of “{attribute}” would have the same label.")
        if list(own) != looks(study, attribute):
            new[attribute] = own
    if new:
        old = settings(study)
        with study.action("arrange the groups", Change.SETTINGS):
            store_settings(study, replace(old, groups={**old.groups, **new}))


def typed_grouping(study: Study, by: Sequence[str], only: Sequence[str] = ()) -> Grouping:
    """From names as the user spelled them; `only` holds pairs such as "term=Fall"."""
    attributes = tuple(dict.fromkeys(find_attribute(study, name) for name in by if name))
    if len(attributes) > 2:
        raise UserError("Group by one attribute or by two.")
    kept: dict[str, tuple[str, ...]] = {}
    for name, _, value in (pair.partition("=") for pair in only):
        name = find_attribute(study, name)
        value = find_name(value, _values(study, name)[0], "value", f"“{name}”")
        kept[name] = (*kept.get(name, ()), value)
    return Grouping(attributes, kept)


def grouped_rows(study: Study, grouping: Grouping) -> tuple[list[GroupKey], Ints]:
    """The groups in order, and each row's place among them; -1 where it is filtered out."""
    number = np.zeros(len(layout(study)), np.int64)
    values = [[look.value for look in looks(study, name)] for name in grouping.by]
    for name, own in zip(grouping.by, values, strict=True):
        number = number * len(own) + _places_among(study, name, own)
    for name, kept in grouping.only.items():
        number[_places_among(study, name, kept) < 0] = -1
    present = np.unique(number[number >= 0])
    if len(present) > MAX_GROUPS:
        raise UserError(
            f"These make {len(present):,} groups. At most {MAX_GROUPS} can be compared."
        )
    places = zip(*np.unravel_index(present, list(map(len, values))), strict=True) if values else ()
    keys = [tuple(own[i] for own, i in zip(values, place, strict=True)) for place in places]
    return keys or [(ALL,)], np.where(number >= 0, np.searchsorted(present, number), -1)


def shown_as(study: Study, by: Sequence[str], key: GroupKey) -> GroupKey:
    chosen = [{fold(x.value): x.label for x in settings(study).groups.get(a, ())} for a in by]
    return tuple(own.get(fold(v)) or v for own, v in zip(chosen or [{}], key, strict=True))


def _places_among(study: Study, attribute: str, among: Sequence[str]) -> Ints:
    """For each row, where its value stands among some, or -1."""
    values, places = _values(study, attribute)
    place_of = {value: place for place, value in enumerate(among)}
    return np.array([place_of.get(value, -1) for value in values], np.int64)[places]


def _values(study: Study, attribute: str) -> tuple[list[str], Ints]:
    """An attribute's values in reading order, and each row's place among them."""
    known = _known(study)
    if attribute not in known:
        spelled = one_spelling(value or NOT_SET for value in attribute_values(study, attribute))
        seen: dict[str, int] = {}
        places = np.fromiter((seen.setdefault(value, len(seen)) for value in spelled), np.int64)
        known[attribute] = list(seen), places
    return known[attribute]


@cached(Change.DOCUMENTS)
def _known(study: Study) -> dict[str, tuple[list[str], Ints]]:
    return {}
