"""Scales as people declare them: “0 to 3”, “0 to 1 in quarters”, or “poor, fair, good”."""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.domain.phrases import quoted

MAX_LEVELS = 101
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d{0,15})?|[.,]\d{1,15})(e[+-]\d\d)?")
_STEPS = {"quarter": "0.25", "viertel": "0.25", "hal": "0.5", "tenth": "0.1", "zehntel": "0.1"}
_VALUE = r"-?\d{1,9}(?:[.,]\d{1,9})?"
_RANGE = re.compile(
    rf"(?:from |von )?({_VALUE}) ?(?:to|bis|\.{{2,3}}|…|[-–—]) ?({_VALUE})"
    r"(?: ?(?:points?|punkte?n?|pts?|p)\b)?([ ,;(].*)?"
)


def is_number(level: str) -> bool:
    return bool(_NUMBER.fullmatch(level))


def level_key(cell: str) -> str:
    """Equal for “1”, “1.0” and “1,00”, and for “Yes” and “yes”."""
    text = fold(cell).replace("−", "-")
    return _spelled(Fraction(text.replace(",", "."))) if is_number(text) else text


def parse_scale(typed: str) -> tuple[str, ...]:
    """The levels, lowest first. A range has whole steps unless it names others."""
    text = fold(typed).replace("−", "-")
    found = _RANGE.fullmatch(text)
    if found and (step := _step(found[3] or "")):
        return scale_range(found[1], found[2], step)
    if text in ("quarters", "viertel"):
        return scale_range("0", "1", "0.25")
    # The first separator that is there, so that “0; 0,5; 1” keeps its decimal commas.
    spaced = r",\s+" if re.search(r"\d,\s", typed) else ","
    separators = (r"[;|\n<]", spaced, "/", r"(?<=\d)\s+(?=\d)")
    separator = next((each for each in separators if re.search(each, typed)), ",")
    names = [" ".join(part.split()) for part in re.split(separator, typed) if part.strip()]
    keys = list(map(level_key, names))
    if len(names) == 1 or len(set(keys)) < len(keys) or len(keys) > MAX_LEVELS:
        raise UserError(
            f"“{typed[:60]}” is not a scale. Write a range such as “0 to 3” or “0 to 1 in "
            f"quarters”, or 2 to {MAX_LEVELS} different levels such as “poor, fair, good”."
        )
    if all(map(is_number, keys)):
        return tuple(sorted(keys, key=Fraction))
    return tuple(key if is_number(key) else name for key, name in zip(keys, names, strict=True))


def scale_range(lowest: str, highest: str, step: str) -> tuple[str, ...]:
    keys = [level_key(each) for each in (lowest, highest, step)]
    if all(map(is_number, keys)):
        low, high, pace = map(Fraction, keys)
        steps = (high - low) / pace if pace > 0 else Fraction(0)
        if steps.denominator == 1 and 0 < steps < MAX_LEVELS:
            return tuple(_spelled(low + index * pace) for index in range(int(steps) + 1))
    raise UserError(
        f"Steps of {step} from {lowest} to {highest} do not make a scale of 2 to {MAX_LEVELS} "
        "levels. Name the step, as in “0 to 2.5 by 0.5”, or list the levels."
    )


def even_scale(numbers: Iterable[str]) -> tuple[str, ...]:
    """The coarsest evenly spaced levels that hold every number, unused ones included."""
    values = sorted(set(map(Fraction, numbers)))
    if len(values) < 2:
        return tuple(_spelled(value) for value in values)
    unit = math.lcm(*(value.denominator for value in values))
    step = Fraction(math.gcd(*(int((value - values[0]) * unit) for value in values)), unit)
    steps = int((values[-1] - values[0]) / step)
    if steps >= MAX_LEVELS:
        raise UserError(
            f"The scores {quoted(map(_spelled, values))} fit no evenly spaced scale of up to "
            f"{MAX_LEVELS} levels. List the scale's levels in order."
        )
    return tuple(_spelled(values[0] + index * step) for index in range(steps + 1))


def joint_scale(scales: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """One list that holds the levels of all the scales, each in its order where they agree."""
    joint: list[str] = []
    for scale in scales:
        place = len(joint)
        for level in reversed(scale):
            keys = list(map(level_key, joint))
            if level_key(level) in keys:
                place = keys.index(level_key(level))
            else:
                joint.insert(place, level)
    return tuple(sorted(joint, key=Fraction) if all(map(is_number, joint)) else joint)


def _step(rest: str) -> str | None:
    if not rest.strip(" ,;"):
        return "1"
    if named := next((step for word, step in _STEPS.items() if word in rest), None):
        return named
    number = re.search(_VALUE, rest)
    return number[0] if number and re.search(r"step|schritt|\bby\b", rest) else None


def _spelled(number: Fraction) -> str:
    return f"{float(number):.15g}"
