"""Finding fonts on this computer for the letters that matplotlib's own lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_OWN = "DejaVu Sans"


def families_for(text: str) -> tuple[list[str], str]:
    """The families to draw a text with, and the characters that none of them has."""
    families, missing = [_OWN], set(text) - set(" \n")
    missing -= _covered(font_manager.findfont(_OWN), missing)
    for path in _system_fonts() if missing else ():
        if found := _covered(path, missing):
            # matplotlib lists the system's fonts only once, and misses those installed since.
            with suppress(RuntimeError, NotImplementedError):
                font_manager.fontManager.addfont(path)
                families.append(FT2Font(path).family_name)
                missing -= found
        if not missing:
            break
    return families, "".join(sorted(missing))


@cache
def _system_fonts() -> list[str]:
    """Upright sans-serif ones first."""

    def rank(path: str) -> tuple[bool, bool, str]:
        name = path.lower()
        return any(x in name for x in ("bold", "italic", "oblique")), "sans" not in name, name

    return sorted(font_manager.findSystemFonts(), key=rank)


def _covered(path: str, characters: set[str]) -> set[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return set()
    return {each for each in characters if font.scalable and font.get_char_index(ord(each))}
