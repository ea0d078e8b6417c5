"""Word's equations (OMML) as one line of text: T=2π√(L/g)."""

import re

from labcoder.formats.word_package import Element, M, W
from labcoder.formats.word_symbols import grouped, lowered, raised

_ONE_FACTOR = re.compile(r"[Δδd∂]?[^\W\d](?:_\w+|[⁰¹²³⁴-⁹₀-₉]*)|[\d.,]+|\([^()]*\)|")
_CONTROL_CHARACTERS = dict.fromkeys(range(0x2061, 0x2065))  # invisible "times" and "apply"


def equation_text(node: Element | None) -> str:
    if node is None or node.tag in {W + "del", W + "moveFrom"}:
        return ""
    if node.tag in {M + "t", W + "t"}:
        return str(node.text or "").translate(_CONTROL_CHARACTERS)
    if node.find(f"{W}rPr/{W}vanish") is not None:
        return ""
    kind = str(node.tag).removeprefix(M)
    # A deleted structure is marked on its control character; what is left of its text stays.
    if node.find(f"{M}{kind}Pr/{M}ctrlPr/{W}del") is None:
        structure = _structure(kind, node)
        if structure is not None:
            return structure
    text = ""
    for child in node:
        piece = equation_text(child)
        # Without the space, ½mv² would read as 1/2mv².
        beside_fraction = M + "f" in {child.tag, getattr(child.getprevious(), "tag", None)}
        text += " " * (beside_fraction and text[-1:].isalnum() and piece[:1].isalnum()) + piece
    return text


def _structure(kind: str, node: Element) -> str | None:
    def part(tag: str) -> str:
        return equation_text(node.find(M + tag)).strip()

    def joined(tag: str, separator: str) -> str:
        return separator.join(map(equation_text, node.iterchildren(M + tag)))

    def option(tag: str, default: str) -> str:
        element = node.find(f"{M}{kind}Pr/{M}{tag}")
        return default if element is None else str(element.get(M + "val", default))

    match kind:
        case "f":
            return f"{grouped(part('num'))}/{factor(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + lowered(part("sub")) + raised(part("sup"))
        case "sPre":
            return lowered(part("sub")) + raised(part("sup")) + part("e")
        case "rad":
            return f"{raised(part('deg'))}√{factor(part('e'))}"
        case "d":
            return (
                option("begChr", "(") + joined("e", option("sepChr", "|")) + option("endChr", ")")
            )
        case "nary":
            return f"{option('chr', '∫')}{lowered(part('sub'))}{raised(part('sup'))} {part('e')}"
        case "func":
            argument = part("e")
            return part("fName") + (argument if argument.startswith("(") else f"({argument})")
        case "limLow":
            return part("e") + lowered(part("lim"))
        case "limUpp":
            return part("e") + raised(part("lim"))
        case "acc":
            return part("e") + option("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
        case "bar":
            return factor(part("e")) + "\N{COMBINING OVERLINE}"
        case "m":
            return joined("mr", "; ")
        case "mr":
            return joined("e", ", ")
        case "eqArr":
            return joined("e", "; ").replace("&", "")
        case "oMathPara":
            return f" {joined('oMath', '; ')} "
    return None


def factor(text: str) -> str:
    """Stricter than grouped, since 1/2a and √2a would be ambiguous."""
    return text if _ONE_FACTOR.fullmatch(text) else f"({text})"
