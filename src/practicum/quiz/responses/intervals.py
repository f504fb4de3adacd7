"""Figures with their 95% intervals."""

import math
from typing import NamedTuple

Z = 1.959964


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def share(count: float, total: int) -> Interval:
    """Wilson's interval, which stays sound near 0 and 1 and in small classes."""
    centre = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Interval(count / total, max(0, centre - reach), min(1, centre + reach))


def correlation(r: float, students: int) -> Interval | None:
    """Fisher's interval. None for a correlation that is undefined."""
    if not math.isfinite(r):
        return None
    if students <= 3:
        return Interval(r, -1, 1)
    centre, reach = fisher_z(r), Z / math.sqrt(students - 3)
    return Interval(r, min(r, math.tanh(centre - reach)), max(r, math.tanh(centre + reach)))


def fisher_z(r: float) -> float:
    return math.atanh(max(-0.999, min(0.999, r)))


def reliability(alpha: float, students: int, questions: int) -> Interval | None:
    """Bonett's interval for Cronbach's alpha."""
    if not math.isfinite(alpha) or students < 3:
        return None
    factor = math.exp(Z * math.sqrt(2 * questions / ((questions - 1) * (students - 2))))
    return Interval(alpha, 1 - (1 - alpha) * factor, 1 - (1 - alpha) / factor)


def from_standard_error(value: float, error: float) -> Interval | None:
    return Interval(value, value - Z * error, value + Z * error) if math.isfinite(error) else None
