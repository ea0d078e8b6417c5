"""The formatting that changes what a reader sees, looked up through Word's styles."""

from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from labcoder.formats.word_package import Element, W

_Properties: TypeAlias = dict[str, Element]
_HEADING_LEVELS = {str(level) for level in range(9)}  # level 9 is body text


@dataclass(frozen=True)
class Look:
    hidden: bool
    alignment: str
    """superscript, subscript or baseline"""
    font: str


def setting(parent: Element | None, tag: str) -> str | None:
    """The value of a child element: None where it is absent, "" where it has no value."""
    child = None if parent is None else parent.find(W + tag)
    return None if child is None else str(child.get(W + "val", ""))


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles = () if part is None else part.iterchildren(W + "style")
        self._styles = {style.get(W + "styleId", ""): style for style in styles}
        self._inherited = cache(self._inherit)

    def is_heading(self, properties: Element | None) -> bool:
        style = setting(properties, "pStyle")
        level = (self._inherited(style, "pPr") | _by_tag(properties)).get(W + "outlineLvl")
        if level is not None:
            return level.get(W + "val") in _HEADING_LEVELS
        # Ids are translated ("berschrift1"), but the names of built-in styles are not.
        name = (setting(self._styles.get(style), "name") or style or "").lower()
        return name.rstrip("123456789 ") in {"heading", "title", "subtitle"}

    def look(self, run: Element, paragraph_style: str | None) -> Look:
        own = run.find(W + "rPr")
        properties = (
            self._inherited(paragraph_style, "rPr")
            | self._inherited(setting(own, "rStyle"), "rPr")
            | _by_tag(own)
        )

        def value(tag: str, attribute: str, default: str) -> str:
            element = properties.get(W + tag)
            return "" if element is None else str(element.get(W + attribute, default))

        return Look(
            hidden=value("vanish", "val", "on") in {"1", "true", "on"},
            alignment=value("vertAlign", "val", "") or "baseline",
            font=value("rFonts", "ascii", ""),
        )

    def _inherit(self, name: str | None, kind: str) -> _Properties:
        properties: _Properties = {}
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            properties = _by_tag(self._styles[name].find(W + kind)) | properties
            name = setting(self._styles[name], "basedOn")
        return properties


def _by_tag(properties: Element | None) -> _Properties:
    return {} if properties is None else {child.tag: child for child in properties}
