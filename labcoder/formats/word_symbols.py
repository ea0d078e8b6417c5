"""Plain text for characters in symbol fonts, and for raised and lowered text."""

import re

# Word stores a symbol font's character either at its code or this far above it.
_PRIVATE_USE = 0xF000

# Adobe's Symbol encoding, in rows from their first code. The pieces of tall brackets are left out.
_SYMBOL_ROWS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑",
    0xF1: "⟩∫",
}
# What AutoCorrect makes of :) and -->, and bullets, ticks and boxes.
_WINGDINGS_ROWS = {
    0x20: " ",
    0x4A: "☺😐☹",
    0x6C: "●",
    0x9F: "•",
    0xA7: "▪☐",
    0xDF: "←→↑↓",
    0xE7: "⇐⇒",
    0xEF: "⇦⇨⇧⇩⇔",
    0xFB: "✗✓☒☑",
}


def _font_table(rows: dict[int, str]) -> dict[int, str]:
    known = {code: glyph for first, row in rows.items() for code, glyph in enumerate(row, first)}
    return {
        base + code: known.get(code, "") for base in (0, _PRIVATE_USE) for code in range(32, 256)
    }


_FONTS = {"symbol": _font_table(_SYMBOL_ROWS), "wingdings": _font_table(_WINGDINGS_ROWS)}
_PICTURES = _font_table({0x20: " "})
# In an ordinary font, such a character was nearly always pasted from Symbol.
_STRAYS = {code: glyph for code, glyph in _FONTS["symbol"].items() if code > _PRIVATE_USE}

_SCRIPT_CHARACTERS = "0123456789+-−–=()"
_RAISED = dict(zip(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", strict=True))
_LOWERED = dict(zip(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_INVISIBLE = re.compile("[\xad\u200b\ufeff\u2061-\u2064]")
_ONE_TERM = re.compile(r"[\w′']+|\d+[.,]\d+|\([^()]*\)|.")


def in_font(text: str, font: str) -> str:
    """The characters that a font shows for this text, less pictures that have no equivalent."""
    font = font.lower()
    is_pictures = font.startswith(("webdings", "wingdings"))
    return text.translate(_FONTS.get(font, _PICTURES if is_pictures else _STRAYS))


def visible_text(text: str) -> str:
    return _INVISIBLE.sub("", text)


def grouped(text: str) -> str:
    """In brackets, unless it is a single number or name."""
    return text if not text or _ONE_TERM.fullmatch(text) else f"({text})"


def raised(text: str) -> str:
    """10⁻⁴ where Unicode has the characters, otherwise e^(-t/RC)."""
    if text.strip() in {"st", "nd", "rd", "th", "°", "′", "'", "*", "®", "™", ".", ","}:
        return text
    return text.replace("o", "°") if text.strip() == "o" else _script(text, _RAISED, "^")


def lowered(text: str) -> str:
    """H₂O where Unicode has the characters, otherwise v_max."""
    return text if text.strip() in {".", ","} else _script(text, _LOWERED, "_")


SCRIPTS = {"superscript": raised, "subscript": lowered}


def _script(text: str, characters: dict[str, str], sign: str) -> str:
    # The space or full stop after an exponent is often formatted along with it.
    core = text.strip().rstrip(".,")
    if all(character in characters for character in core):
        return text.replace(core, "".join(characters[character] for character in core), 1)
    return text.replace(core, sign + grouped(core), 1)
