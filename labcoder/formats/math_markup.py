"""MathML, as in LibreOffice's formulas, as one line of text: T=2π√(L/g)."""

from labcoder.formats.word_equations import factor
from labcoder.formats.word_package import Element
from labcoder.formats.word_symbols import grouped, lowered, raised, visible_text


def math_text(node: Element) -> str:
    kind = str(node.tag).rpartition("}")[2].rpartition(":")[2]
    if not isinstance(node.tag, str) or kind.startswith("annotation"):
        return ""
    parts = [math_text(child) for child in node]
    first, second, third = (*parts, "", "", "")[:3]
    match kind:
        case "mi" | "mn" | "mo" | "ms" | "mtext":
            return visible_text(node.text or "")
        case "mfrac":
            follows = node.getnext() is not None and not str(node.getnext().tag).endswith("mo")
            return f"{grouped(first)}/{factor(second)}" + " " * follows
        case "msup":
            return first + raised(second)
        case "msub" | "munder":
            return first + lowered(second)
        case "msubsup" | "munderover":
            return first + lowered(second) + raised(third)
        case "msqrt":
            return f"√{factor(''.join(parts))}"
        case "mroot":
            return f"{raised(second)}√{factor(first)}"
        case "mfenced":
            return str(node.get("open", "(") + ",".join(parts) + node.get("close", ")"))
        case "mtable":
            return "; ".join(parts)
    return "".join(parts).strip()
