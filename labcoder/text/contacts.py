"""Finding e-mail addresses, phone numbers and ids among measurements."""

import re
from collections.abc import Iterator

from labcoder.domain.errors import UserError
from labcoder.text.placeholders import Placeholder, Span

_EMAIL = re.compile(
    r"(?<![\w.%+'-])\w[\w.%+'-]{0,63}(?:@| ?[\[(]at[\])] ?)(?:[^\W_][\w-]{0,62}\.){1,8}"
    r"(?:[a-z]{2,24}|[A-Z]{2,24}|Edu|Com|Org|Net|De)(?![a-z\d])"
)
_ALONE, _END = r"(?<![\w.,/=±+−-])", r"(?![\w%°]|[.,/-]\d)"
_PHONE = re.compile(
    rf"{_ALONE}(?:"
    r"(?P<world>(?:\+|00(?=[2-9]\d ))[2-9]\d{0,2}[ .-]?(?:\(\d{1,4}\) ?)?\d+"
    r"(?:[ /−-]{1,3}\d{2,8}){0,4}|\+1[ .-]?[2-9]\d\d[ .-]?\d{3}[ .-]?\d{4})"
    r"|(?:\+?1[ .-]?)?(?:\([2-9]\d\d\) ?\d{3}[ .–-]?|[2-9]\d\d(?P<mark>[.–-])\d{3}(?P=mark))\d{4}"
    r"|(?P<home>(?:\(0[1-9]\d{1,4}\) ?|0[1-9]\d{1,4}(?: ?[/–-] ?| ))\d{2,8}(?:[ -]\d{2,5}){0,3}"
    r"|01[567]\d{8,9}|07\d{9})"
    rf"){_END}"
)
_CALLED = re.compile(
    r"\b(?:phone|tel|telefon\w*|handy\w*|fax|whatsapp|rufnummer|anrufen|my number|meine nummer"
    r"|(?P<vague>mobile?|cell|call|text)(?! (?:me|us|her|him|number)\b)|mobile?|cell|call|text)\b"
    r"(?:[ .:#]{1,3}(?:me|us|her|him|at|on|is|ist|number|nummer|no|nr|unter|lautet)\b){0,3}"
    r"[ .:#]{1,3}(?P<number>\(?\+?\d(?:[ ()/-]{0,2}\d){6,14})" + _END,
    re.IGNORECASE,
)
_UNIT = re.compile(r" (?:[kcmµnM]?(?:[gmsVWΩ]|Hz|Pa)|[kmµ][ANJ]|°C|deg)(?![\w.'’-]\w|\w)")
_SERIES = re.compile(r"\d\d(?: \d\d){2,}|\d{3}(?: \d{3}){2,}")
_DIGITS = re.compile(r"\d\D{0,3}\d\D{0,3}\d\D{0,3}\d")
_DATE = re.compile(r"\d\d[/-]\d\d[/-]\d{2,4}")
_WILD = {"#": r"\d", "?": r"[^\W\d_]", "*": r"[^\W_]+"}


def contacts(text: str) -> Iterator[Span]:
    if "@" in text or "at]" in text or "at)" in text:
        yield from (Span(*found.span(), Placeholder.EMAIL) for found in _EMAIL.finditer(text))
    if not _DIGITS.search(text):
        return
    for found in _PHONE.finditer(text):
        if _is_phone(found[0], text[found.end() :], fewest=9 + bool(found["world"])):
            yield Span(*found.span(), Placeholder.PHONE)
    for found in _CALLED.finditer(text):
        # A cell may as well be a solar one.
        if not found["vague"] or _is_phone(found["number"], text[found.end() :], fewest=10):
            yield Span(*found.span("number"), Placeholder.PHONE)


def _is_phone(number: str, after: str, fewest: int) -> bool:
    measured = _DATE.match(number) or _SERIES.fullmatch(number) or _UNIT.match(after)
    return fewest <= sum(map(str.isdigit, number)) <= 15 and not measured


def id_expression(pattern: str) -> re.Pattern[str]:
    """In “s#######”, # is a digit, ? a letter and * any run of both.

    A pattern with a backslash or a square bracket is a regular expression.
    """
    advice = "Write # for each digit and ? for each letter, as in “s#######” or “???###”."
    source = pattern.strip()
    if not re.search(r"[\\\[]", source):
        if len(source) < 4 or not set(source) - set("?*") or not set(source) & _WILD.keys():
            raise UserError(f"“{pattern}” is no pattern for student ids. {advice}")
        source = "".join(_WILD.get(sign) or re.escape(sign) for sign in source)
    try:
        re.compile(source)
        alone = rf"(?<![^\W_])(?<!\d[.,])(?:{source.lstrip('^').rstrip('$')})(?![^\W_]|[.,]\d)"
        expression = re.compile(alone, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise UserError(f"The id pattern “{pattern}” has a fault: {error}. {advice}") from error
    if expression.search("We measured 12 of the long strings."):
        raise UserError(f"The id pattern “{pattern}” would remove ordinary text. {advice}")
    return expression
