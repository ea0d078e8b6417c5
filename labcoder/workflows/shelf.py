"""The catalogue of pretrained models, as it stands on this computer."""

from collections.abc import Sequence
from dataclasses import dataclass

from labcoder.domain.documents import Language
from labcoder.domain.phrases import size
from labcoder.domain.runs import ModelKind, Recipe, Switch, preset
from labcoder.domain.tables import Cell, Table
from labcoder.models import catalogue, footprint
from labcoder.models.catalogue import Pretrained
from labcoder.models.computer import Computer


@dataclass(frozen=True)
class Shelved:
    model: Pretrained
    downloaded: bool
    bytes_here: int
    fits: str

    @property
    def state(self) -> str:
        if self.downloaded:
            return "downloaded"
        if self.bytes_here:
            return f"{min(self.bytes_here / max(self.model.bytes, 1), 0.99):.0%} downloaded"
        return "needs access" if self.model.gated else ""


def shelf(computer: Computer | None) -> list[Shelved]:
    """The listed models, then any others that were downloaded."""
    others = [
        Pretrained(name, name, (), catalogue.bytes_here(name), "", False, catalogue.shape_of(name))
        for name in catalogue.others_here()
    ]
    return [
        Shelved(
            model,
            bool(catalogue.downloaded(model.name)),
            catalogue.bytes_here(model.name),
            _fits(model, computer) if computer else "…",
        )
        for model in (*catalogue.catalogue(), *others)
    ]


def shelf_table(models: Sequence[Shelved], names: bool = False) -> Table:
    rows: list[list[Cell]] = [
        [
            each.model.name if names else each.model.title,
            ModelKind(each.model.shape.family).label,
            size(each.model.bytes),
            ", ".join(Language(own).name.capitalize() for own in each.model.languages) or None,
            each.model.licence or None,
            each.fits,
            each.state,
        ]
        for each in models
    ]
    return Table(["Model", "For", "Size", "Language", "Licence", "Fits here", "State"], rows)


def _fits(model: Pretrained, computer: Computer) -> str:
    settings = preset(ModelKind(model.shape.family), Recipe.PUBLISHED)
    fitted = footprint.fitted(model.shape, settings, computer, four_bit_at_hand=True)
    if not fitted:
        return "no"
    if fitted.four_bit is Switch.OFF:
        return "yes"
    return "in 4 bits" if footprint.has_four_bit() else "with the 4-bit extra"
