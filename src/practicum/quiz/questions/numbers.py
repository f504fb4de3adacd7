"""Numbers as students and teachers type them."""

import math
import re
from typing import NamedTuple

from practicum.quiz.questions.text import AS_ASCII

_DIGITS = r"(?:\d[\d_]{0,30}(?:[ ,.]\d{1,30}){0,8}\.?|[.,]\d{1,30})"
_NUMBER = re.compile(
    rf"([+-]?) ?[$€£]?(?:(\d{{1,9}}) (?=\d+/))?({_DIGITS})(?:/(\d{{1,9}}))?"
    r"(?:(?:e| ?[x×*] ?10(?:\^|\*\*))([+-]?\d{1,3}))?"
    r"(?P<unit> ?[^\W\d][^\s\d]{0,12}(?:\^?-?\d)?| ?[%°$€£][a-z]?)?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_MARGIN = re.compile(r"(.+?) ?(?:±|\+/?-) ?(.+?)( ?%)?")
_SPAN = re.compile(r"\[(.+?), ?(.+)\]|(.+?) ?(?:\.\.| to ) ?(.+)")


class Accepted(NamedTuple):
    """An answer to a numeric question: as a report shows it, and its least and greatest value."""

    text: str
    low: float
    high: float


def number_readings(text: str, *, with_unit: bool = True) -> list[float]:
    """The likeliest first: 1,250 may be either of two numbers. Empty if it is no number."""
    found = _NUMBER.fullmatch(" ".join(text[:100].casefold().translate(AS_ASCII).split()))
    if not found or (found["unit"] and not with_unit):
        return []
    sign, whole, digits, below, power, _ = found.groups()
    digits = digits.replace(" ", "").replace("_", "")
    spellings = [digits.replace(",", "")] if _GROUPED.fullmatch(digits) else []
    spellings.append(digits.replace(".", "").replace(",", ".") if "," in digits else digits)
    if spellings[1:] and "." in digits:
        spellings.pop()
    values = []
    for spelling in spellings:
        try:
            value = float(f"{spelling}e{power or 0}") / int(below or 1) + int(whole or 0)
        except (ValueError, ZeroDivisionError):
            continue
        values.append(-value if sign == "-" else value)
    return [value for value in values if math.isfinite(value)]


def parse_number(text: str) -> float | None:
    return next(iter(number_readings(text, with_unit=False)), None)


def around(value: float, margin: float = 0) -> Accepted:
    text = f"{value:.12g} ± {abs(margin):.12g}" if margin else f"{value:.12g}"
    return Accepted(text, value - abs(margin), value + abs(margin))


def between(low: float, high: float) -> Accepted:
    low, high = sorted((low, high))
    return Accepted(f"{low:.12g} to {high:.12g}", low, high) if low < high else around(low)


def parse_accepted(text: str) -> Accepted | None:
    """`3`, `3.14 ± 0.01`, `50 +- 2%`, `1..5`, `1 to 5` or `[1, 5]`."""
    text = " ".join(text[:200].split())
    if (value := parse_number(text)) is not None:
        return Accepted(text, value, value)
    if found := _MARGIN.fullmatch(text):
        value, margin = parse_number(found[1]), parse_number(found[2])
        if value is not None and margin is not None:
            return around(value, margin * value / 100 if found[3] else margin)
    if found := _SPAN.fullmatch(text):
        low, high = map(parse_number, filter(None, found.groups()))
        if low is not None and high is not None:
            return between(low, high)
    return None
